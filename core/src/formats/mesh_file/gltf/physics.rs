//! Colliders and triggers, from `OMI_physics_body` and `KHR_physics_rigid_bodies`.

use glam::{DAffine3, Vec2, Vec3, vec2, vec3};
use serde::Deserialize;
use serde_json::Value;

use super::{buffers::Buffers, entry, extension, recipes::Recipes};
use crate::{
    formats::mesh_file::{Collision, Primitive},
    math::turn,
};

/// Metres across a plane that has no end.
const ENDLESS: f32 = 2000.0;

/// The file's own lists of shapes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Shapes {
    #[serde(rename = "OMI_physics_shape")]
    omi: Value,
    #[serde(rename = "KHR_implicit_shapes")]
    khr: Value,
}

/// What one of the extensions says of a node.
#[derive(Clone, Copy)]
pub(super) struct Physics<'a> {
    said: &'a Value,
    is_omi: bool,
}

/// A collider's or a trigger's shape, in its place.
pub(super) struct Geometry {
    pub mesh: usize,
    pub collision: Collision,
    pub transform: DAffine3,
}

impl<'a> Physics<'a> {
    pub fn of(node: &'a gltf_json::Node) -> Option<Self> {
        let khr = extension(node, "KHR_physics_rigid_bodies").map(|said| Self { said, is_omi: false });
        khr.or_else(|| Some(Self { said: extension(node, "OMI_physics_body")?, is_omi: true }))
    }

    /// Whether the shapes below it are its own.
    pub fn is_body(self) -> bool {
        self.said["motion"].is_object() || self.is_compound_trigger()
    }

    pub fn is_compound_trigger(self) -> bool {
        self.said["trigger"]["nodes"].is_array()
    }

    /// The shape of its `"collider"` or `"trigger"`, if it has one. `transform` is the node's.
    pub fn geometry(
        self,
        role: &str,
        mut transform: DAffine3,
        buffers: &Buffers,
        recipes: &mut Recipes,
    ) -> Result<Option<Geometry>, String> {
        let Some(given) = self.said.get(role) else { return Ok(None) };
        if given.is_null() {
            return Err("the exporter left out its shape".to_owned());
        }
        let given = if self.is_omi { given } else { &given["geometry"] };
        let index = |of: &Value, key: &str| of[key].as_u64().map(|index| usize::try_from(index).unwrap_or(usize::MAX));
        let (mesh, is_convex) = if let Some(node) = index(given, "node") {
            (recipes.of_branch(node, buffers)?, given["convexHull"] == true)
        } else if let Some(mesh) = index(given, "mesh") {
            (recipes.mesh(mesh)?, given["convexHull"] == true)
        } else if let Some(number) = index(given, "shape") {
            let lists = buffers.root.extensions.as_ref();
            let list = lists.and_then(|lists| if self.is_omi { &lists.omi } else { &lists.khr }["shapes"].as_array());
            let shape = entry(list.map_or(&[][..], Vec::as_slice), "shape", number)?;
            let kind = shape["type"].as_str().unwrap_or_default();
            let sizes = &shape[kind];
            for (axis, key) in [(0, "sizeX"), (2, "sizeZ")] {
                if kind == "plane" && sizes[key].is_null() {
                    *transform.matrix3.col_mut(axis) = transform.matrix3.col(axis).normalize_or_zero();
                }
            }
            let mesh = match kind {
                "convex" | "trimesh" => recipes.mesh(index(sizes, "mesh").ok_or("its shape names no mesh")?)?,
                _ => recipes.shape(2 * number + usize::from(self.is_omi), || self.implicit(kind, sizes))?,
            };
            (mesh, !matches!(kind, "trimesh" | "plane"))
        } else {
            return Ok(None);
        };
        Ok(Some(Geometry {
            mesh,
            collision: if is_convex { Collision::Hull } else { Collision::Triangles },
            transform,
        }))
    }

    /// Triangles whose hull is the shape. Round ones get flat sides.
    fn implicit(self, kind: &str, sizes: &Value) -> Result<Primitive, String> {
        let length = |given: &Value, usual: f32| match given.as_f64().map(|length| length as f32) {
            None if given.is_null() => Ok(usual),
            Some(length) if length.is_finite() && length >= 0.0 => Ok(length),
            _ => Err(format!("its {kind} has a size of {:.40}", given.to_string())),
        };
        let radius = length(&sizes["radius"], if self.is_omi || kind == "sphere" { 0.5 } else { 0.25 })?;
        let (bottom, top) = (length(&sizes["radiusBottom"], radius)?, length(&sizes["radiusTop"], radius)?);
        let height = |omi: f32| length(&sizes["height"], if self.is_omi { omi } else { 0.5 });
        let level = |half: Vec3, y: f32| {
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| half * vec3(x, y, z))
        };
        Ok(match kind {
            "box" => {
                let [x, y, z] = [0, 1, 2].map(|axis| length(&sizes["size"][axis], 1.0));
                let half = vec3(x?, y?, z?) / 2.0;
                lofted([level(half, -1.0), level(half, 1.0)].concat(), 4)
            }
            "plane" => {
                let half = vec3(length(&sizes["sizeX"], ENDLESS)?, 0.0, length(&sizes["sizeZ"], ENDLESS)?) / 2.0;
                lofted(level(half, 0.0).to_vec(), 4)
            }
            "cylinder" => lathed(&[vec2(bottom, height(2.0)? / -2.0), vec2(top, height(2.0)? / 2.0)], 32),
            "sphere" => capsule(0.0, [radius; 2]),
            // Godot writes an earlier draft's, which has one radius and counts the round ends in its height.
            "capsule" if !sizes["radius"].is_null() => capsule((height(2.0)? - 2.0 * radius).max(0.0), [radius; 2]),
            "capsule" => capsule(height(1.0)?, [bottom, top]),
            _ => return Err(format!("its shape is of the unknown type \"{kind:.40}\"")),
        })
    }
}

/// Two spheres, a lower and an upper, whose centres are `apart`.
fn capsule(apart: f32, radii: [f32; 2]) -> Primitive {
    let sides = if radii[0].max(radii[1]) < 1.0 { 16 } else { 24 };
    let mut profile = Vec::new();
    for (radius, centre) in radii.into_iter().zip([-apart / 2.0, apart / 2.0]) {
        let meridian = (1..sides / 2).map(|row| turn(Vec3::Z, 360.0 * row as f32 / sides as f32) * Vec3::NEG_Y);
        let meridian = [Vec3::NEG_Y].into_iter().chain(meridian).chain([Vec3::Y]);
        profile.extend(meridian.map(|point| point.truncate() * radius + Vec2::Y * centre));
    }
    lathed(&profile, sides)
}

/// Turns radii at heights about Y.
fn lathed(profile: &[Vec2], sides: u32) -> Primitive {
    let spokes: Vec<Vec3> =
        (0..sides).map(|side| turn(Vec3::Y, 360.0 * side as f32 / sides as f32) * Vec3::X).collect();
    lofted(profile.iter().flat_map(|ring| spokes.iter().map(|spoke| (spoke * ring.x).with_y(ring.y))).collect(), sides)
}

/// Joins rings of so many corners, and closes the ends.
fn lofted(positions: Vec<Vec3>, sides: u32) -> Primitive {
    let last = positions.len() as u32 - sides;
    let walls = (0..last).flat_map(|at| {
        let next = at - at % sides + (at + 1) % sides;
        [[at, next, next + sides], [at, next + sides, at + sides]]
    });
    let top = (2..sides).map(|corner| [last, last + corner - 1, last + corner]);
    let base = (2..sides).map(|corner| [0, corner, corner - 1]).filter(|_| last > 0);
    Primitive { triangles: walls.chain(top).chain(base).collect(), positions, ..Primitive::default() }
}
