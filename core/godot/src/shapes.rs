//! The colliders of Godot's shapes and meshes.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use gardariki_core::{
    collision::{Collider, Convex, Layers, Mesh, Piece, PlacedMesh},
    glam::{Affine3A, Mat3A, Quat, Vec2, Vec3},
    math::{Bounds, Pose},
};
use gardariki_motion::math::sin_cos;
use godot::prelude::*;

use crate::convert::{affine, ours, property};

const CYLINDER_SIDES: u16 = 32;
/// Metres that a `WorldBoundaryShape3D` reaches to each side.
const BOUNDARY: f32 = 2000.0;

/// The meshes that are in use, by the resource that each was made from, so that copies share one.
#[derive(Default)]
pub struct Meshes(HashMap<InstanceId, Weak<Mesh>>);

/// One node's collider, as it is gathered.
pub struct Parts<'a> {
    shared: &'a mut Meshes,
    /// The node's scale, which a pose cannot hold.
    stretch: Mat3A,
    pieces: Vec<Piece>,
    meshes: Vec<(PlacedMesh, Layers)>,
}

impl<'a> Parts<'a> {
    /// The collider of a `CollisionShape3D`, a `MeshInstance3D`, a CSG root or a `GridMap`, if it has anything.
    pub fn of(node: &Gd<Node3D>, stretch: Mat3A, shared: &'a mut Meshes) -> Result<Option<Collider>, String> {
        let mut parts = Self { shared, stretch, pieces: Vec::new(), meshes: Vec::new() };
        let resource = |name| property::<Option<Gd<Resource>>>(node, name);
        if node.is_class("CollisionShape3D") {
            resource("shape").map_or(Ok(()), |shape| parts.add_shape(shape))?;
        } else if node.is_class("MeshInstance3D") {
            resource("mesh").map_or(Ok(()), |mesh| parts.add_faces(mesh, Affine3A::IDENTITY))?;
        } else if node.has_method("get_meshes") {
            let list: Vec<Variant> = node.clone().call("get_meshes", &[]).to::<VarArray>().iter_shared().collect();
            for [transform, mesh] in list.as_chunks().0 {
                if let (Ok(transform), Ok(mesh)) = (transform.try_to(), mesh.try_to()) {
                    parts.add_faces(mesh, affine(transform))?;
                }
            }
        } else {
            return Err(format!("a {} is not supported; use a CollisionShape3D", node.get_class()));
        }
        let Self { pieces, meshes, .. } = parts;
        Ok((!pieces.is_empty() || !meshes.is_empty()).then(|| Collider::new(pieces).with_meshes(meshes)))
    }

    fn add_shape(&mut self, shape: Gd<Resource>) -> Result<(), String> {
        let number = |name| property::<f32>(&shape, name);
        match &*shape.get_class().to_string() {
            "BoxShape3D" => self.add_hull(Bounds::around(Vec3::ZERO, ours(property(&shape, "size")) / 2.0).corners()),
            "SphereShape3D" => self.add_round(number("radius"), 0.0),
            "CapsuleShape3D" => self.add_round(number("radius"), number("height") / 2.0 - number("radius")),
            "CylinderShape3D" => {
                let (radius, top) = (number("radius"), number("height") / 2.0);
                let around =
                    (0..CYLINDER_SIDES).map(|side| sin_cos(f32::from(side) * 360.0 / f32::from(CYLINDER_SIDES)));
                self.add_hull(
                    around.flat_map(|(sin, cos)| [-top, top].map(|y| Vec3::new(sin * radius, y, cos * radius))),
                )
            }
            "ConvexPolygonShape3D" => {
                self.add_hull(property::<PackedVector3Array>(&shape, "points").as_slice().iter().copied().map(ours))
            }
            "WorldBoundaryShape3D" => {
                let plane: Plane = shape.get("plane").to();
                let up = ours(plane.normal).try_normalize().ok_or("its plane has no normal")?;
                let top = Pose { position: up * plane.d, rotation: Quat::from_rotation_arc(Vec3::Y, up) };
                let under = Bounds::around(Vec3::NEG_Y * 10.0, Vec3::new(BOUNDARY, 10.0, BOUNDARY));
                self.add_hull(under.corners().map(|corner| top.to_world(corner)))
            }
            "ConcavePolygonShape3D" => self.add_faces(shape, Affine3A::IDENTITY),
            "HeightMapShape3D" => {
                let (columns, rows) = (property::<i32>(&shape, "map_width"), property::<i32>(&shape, "map_depth"));
                let heights = || property::<PackedFloat32Array>(&shape, "map_data").to_vec();
                let corner = Affine3A::from_translation(Vec3::new((1 - columns) as f32, 0.0, (1 - rows) as f32) / 2.0);
                self.add_mesh(shape.instance_id(), corner, || {
                    Mesh::height_field(columns as usize, heights(), Vec2::ONE)
                })
            }
            other => Err(format!("a {other} is not supported")),
        }
    }

    fn add_hull(&mut self, corners: impl IntoIterator<Item = Vec3>) -> Result<(), String> {
        let corners: Vec<_> = corners.into_iter().map(|corner| self.stretch * corner).collect();
        let hull = Convex::hull(&corners).ok_or("its shape is flat, too large, or has over 1,024 sides")?;
        self.pieces.push(Piece::Convex(hull));
        Ok(())
    }

    fn add_round(&mut self, radius: f32, top: f32) -> Result<(), String> {
        let (end, radius) = (self.stretch * Vec3::Y * top.max(0.0), radius * self.stretch.x_axis.length());
        if !(radius > 0.0 && radius.is_finite()) {
            return Err(format!("its radius is {radius}"));
        }
        self.pieces.push(Piece::Round { ends: [-end, end], radius });
        Ok(())
    }

    fn add_faces(&mut self, mut source: Gd<Resource>, transform: Affine3A) -> Result<(), String> {
        self.add_mesh(source.instance_id(), transform, || {
            let faces: PackedVector3Array = source.call("get_faces", &[]).try_to().unwrap_or_default();
            let corners: Vec<_> = faces.as_slice().iter().copied().map(ours).collect();
            Mesh::new(&corners, (0..corners.len() as u32).collect::<Vec<_>>().as_chunks().0)
        })
    }

    fn add_mesh<E: ToString>(
        &mut self,
        source: InstanceId,
        transform: Affine3A,
        make: impl FnOnce() -> Result<Mesh, E>,
    ) -> Result<(), String> {
        let known = self.shared.0.get(&source).and_then(Weak::upgrade);
        let mesh = known.map_or_else(|| make().map(Arc::new), Ok).map_err(|error| error.to_string())?;
        if self.shared.0.len() == self.shared.0.capacity() {
            self.shared.0.retain(|_, mesh| mesh.strong_count() > 0);
        }
        self.shared.0.insert(source, Arc::downgrade(&mesh));
        if !mesh.bounds().is_empty() {
            let stretch = Affine3A { matrix3: self.stretch, ..Affine3A::IDENTITY };
            let placed = PlacedMesh::new(mesh, stretch * transform).ok_or("its mesh is flattened, or too large")?;
            self.meshes.push((placed, Layers::NONE));
        }
        Ok(())
    }
}
