//! Levels of triangles, and where a surface is touched and what it is made of.

use std::{
    ffi::{c_char, c_void},
    mem::MaybeUninit,
};

use gardariki_core::{
    bodies::{Character, Floor},
    collision::{Hit, Material, Sweep},
    formats::GameFiles,
    glam::Vec3,
    level::{Form, Solid},
    scene::{Scene, Stage},
};

use crate::{
    GkCharacter, GkHit, GkSimulation, GkStatus, GkSweep, GkVec3,
    boundary::{array, copy_out, fill, given},
    entities::component,
    handles::Handle,
    simulation::create,
    status::{bad_file, guarded},
};

/// The triangle of a surface that is no mesh.
pub const GK_NO_TRIANGLE: u32 = 0xFFFF_FFFF;

/// Where a surface is touched, and what it is made of there.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkTouch {
    /// Set by the function that fills it.
    pub size: usize,
    /// Whether anything is touched. If not, the rest is zero, and GK_NO_TRIANGLE.
    pub touches: bool,
    /// Metres. Of a box that lies flat on the surface, this is one point of many.
    pub point: GkVec3,
    /// The surface's unit normal.
    pub normal: GkVec3,
    /// Which triangle of a mesh it is, counting from zero as you gave them, or GK_NO_TRIANGLE.
    pub triangle: u32,
    /// Zero, or a number for gk_simulation_material_name.
    pub material: u32,
}

impl GkTouch {
    fn of(found: Option<(Vec3, Vec3, Option<u32>, Material)>, size: usize) -> Self {
        let (point, normal, triangle, Material(material)) = found.unwrap_or_default();
        let (point, normal, triangle) = (point.into(), normal.into(), triangle.unwrap_or(GK_NO_TRIANGLE));
        Self { size, touches: found.is_some(), point, normal, triangle, material }
    }

    fn of_floor(character: &Character, size: usize) -> Self {
        let parts = |Floor { point, normal, triangle, material, .. }| (point, normal, triangle, material);
        Self::of(character.floor.map(parts), size)
    }
}

/// Starts a simulation from the bytes of a .glb, or of a .gltf or an .obj that needs no other file. `scale` is the
/// metres in one of its units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_from_file(
    bytes: *const c_void,
    length: usize,
    scale: f32,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    create(simulation, || {
        // SAFETY: the caller vouches for the array.
        let files = GameFiles::in_memory([("bytes", unsafe { array(bytes.cast::<u8>(), length, "bytes") }?)]);
        let (mut scene, mut solid) = (Scene::default(), Solid::new(Form::File("bytes".to_owned()), Vec3::ZERO));
        solid.scale = Vec3::splat(scale);
        scene.solids.push(solid);
        Stage::from_scene("level", scene, files).map_err(bad_file)
    })
}

/// The same as gk_simulation_sweep, and it also fills `touch`, which has `size` bytes, for GK_SWEEP_HIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_sweep_touch(
    simulation: GkSimulation,
    sweep: Option<&GkSweep>,
    hit: Option<&mut MaybeUninit<GkHit>>,
    touch: *mut GkTouch,
    size: usize,
) -> GkStatus {
    guarded(|| {
        let (sweep, hit) = (given(sweep, "sweep")?, given(hit, "hit")?);
        let met = simulation.with(|hosted| sweep.cast(&hosted.simulation.space()))?;
        let found = match met {
            Sweep::Hit(Hit { point, normal, triangle, material, .. }) => Some((point, normal, triangle, material)),
            _ => None,
        };
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(touch, size, GkTouch::of(found, size)) }?;
        hit.write(met.into());
        Ok(())
    })
}

/// Fills `floor`, which has `size` bytes, with what a character stands on. Footsteps go by its material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_floor(
    simulation: GkSimulation,
    id: u32,
    floor: *mut GkTouch,
    size: usize,
) -> GkStatus {
    guarded(|| {
        let character = simulation.with(|hosted| component(&hosted.simulation, id))?;
        // SAFETY: the caller vouches for the pointer.
        unsafe { fill(floor, size, GkTouch::of_floor(&character, size)) }
    })
}

/// The same for a character that is in no simulation. On a GkWorld, only the point and the normal are known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_character_floor(character: GkCharacter, floor: *mut GkTouch, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| character.with(|walker| unsafe { fill(floor, size, GkTouch::of_floor(&walker.character, size)) }))
}

/// Writes a material's name, and a zero after it, into `room` bytes: that of a file's material, a solid's, or a map's
/// shader. It is empty if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_material_name(
    simulation: GkSimulation,
    material: u32,
    name: *mut c_char,
    room: usize,
) -> GkStatus {
    guarded(|| {
        simulation.with(|hosted| {
            let found = hosted.simulation.stage().level().material_name(Material(material)).unwrap_or_default();
            // SAFETY: the caller vouches for the array.
            unsafe { copy_out(&[found.as_bytes(), b"\0"].concat(), name.cast(), room) }
        })
    })
}
