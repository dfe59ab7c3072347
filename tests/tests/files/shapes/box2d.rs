//! The real Box2D 3, whose asserts are on.
#![allow(unsafe_code, reason = "calls into a C library")]

use std::sync::Mutex;

use boxdd_sys::ffi;
use gardariki_core::glam::Vec2;

/// The hull of a piece, if Box2D gives the same vertices back in the same order, and its validator passes them.
pub fn hull(piece: &[Vec2]) -> Option<ffi::b2Hull> {
    let points: Vec<ffi::b2Vec2> = piece.iter().map(|point| ffi::b2Vec2 { x: point.x, y: point.y }).collect();
    // SAFETY: the pointer and count describe `points`; a count out of range gives an empty hull.
    let hull = unsafe { ffi::b2ComputeHull(points.as_ptr(), points.len() as i32) };
    let mut returned: Vec<Vec2> = hull.points[..hull.count as usize].iter().map(|at| Vec2::new(at.x, at.y)).collect();
    let first = returned.iter().position(|&point| point == piece[0])?;
    returned.rotate_left(first);
    // SAFETY: it only reads the hull.
    (returned == piece && unsafe { ffi::b2ValidateHull(&hull) }).then_some(hull)
}

/// Makes one dynamic body of the hulls, at unit density.
pub fn mass(hulls: &[ffi::b2Hull]) -> ffi::b2MassData {
    static WORLDS: Mutex<()> = Mutex::new(());
    let _only_user = WORLDS.lock();
    // SAFETY: each definition outlives its call, no id outlives the world, and the lock guards Box2D's list of worlds.
    unsafe {
        let world = ffi::b2CreateWorld(&ffi::b2DefaultWorldDef());
        let definition = ffi::b2BodyDef { type_: ffi::b2BodyType_b2_dynamicBody, ..ffi::b2DefaultBodyDef() };
        let body = ffi::b2CreateBody(world, &definition);
        let shape = ffi::b2ShapeDef { density: 1.0, updateBodyMass: false, ..ffi::b2DefaultShapeDef() };
        for hull in hulls {
            ffi::b2CreatePolygonShape(body, &shape, &ffi::b2MakePolygon(hull, 0.0));
        }
        ffi::b2Body_ApplyMassFromShapes(body);
        ffi::b2World_Step(world, 1.0 / 60.0, 1);
        let mass = ffi::b2Body_GetMassData(body);
        ffi::b2DestroyWorld(world);
        mass
    }
}
