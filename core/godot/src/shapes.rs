//! The colliders of Godot's shapes and meshes.

use std::{
    cell::{Cell, OnceCell},
    collections::HashMap,
    rc::{Rc, Weak},
    sync::Arc,
};

use gardariki_core::{
    collision::{Collider, Convex, Layers, Mesh, Piece, PlacedMesh},
    glam::{Affine3A, Mat3A, Quat, Vec2, Vec3},
    math::{Bounds, Gaze, Pose},
};
use gardariki_motion::math::sin_cos;
use godot::{
    classes::{
        CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, PhysicsServer3D, Shape3D,
        physics_server_3d::ShapeType,
    },
    prelude::*,
};

use crate::convert::{affine, ours};

const CYLINDER_SIDES: u16 = 32;
/// Metres that a `WorldBoundaryShape3D` reaches to each side.
const BOUNDARY: f32 = 2000.0;
/// Metres by which a hull that is flat, or has too many sides, is grown when it is simplified.
const SKIN: f32 = 0.002;
/// Godot Physics copies a shape's faces for whoever asks, so it is asked for no more corners a round than this, on average.
const CORNERS_PER_ROUND: usize = 1500;

/// Names a body or a shape of the physics server, or else a node or a resource that is only drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// By the number of its RID.
    Physical(u64),
    Drawn(InstanceId),
}

impl Key {
    pub const FIRST: Self = Self::Physical(0);

    pub fn of(rid: Rid) -> Self {
        Self::Physical(rid.to_u64())
    }

    pub fn rid(self) -> Rid {
        if let Self::Physical(number) = self { Rid::new(number) } else { Rid::Invalid }
    }
}

/// What the engine says that a shape is.
pub enum Data {
    /// Its half size.
    Box(Vec3),
    /// The radius, and half the height. A sphere is one too.
    Capsule(f32, f32),
    Cylinder(f32, f32),
    Hull(PackedVector3Array),
    Boundary(Plane),
    Faces(PackedVector3Array),
    /// The length of a row, and the heights.
    Heights(usize, PackedFloat32Array),
    /// A separation ray's length. It holds its own body up, and stops no other.
    Ray(f32),
    /// A mesh resource.
    Drawn(Gd<Resource>),
    Unknown,
}

fn field<T: FromGodot + Default>(data: &Variant, name: &str) -> T {
    let value = data.try_to::<VarDictionary>().ok().and_then(|fields| fields.get(name));
    value.and_then(|value| value.try_to().ok()).unwrap_or_default()
}

/// The engine copies an array before it changes one that we hold, so the same address means the same contents.
fn is_same<T, B: PartialEq>(one: &[T], other: &[T], bits: impl Fn(&T) -> B) -> bool {
    std::ptr::eq(one, other) || one.iter().map(&bits).eq(other.iter().map(&bits))
}

impl Data {
    pub fn of(shape: Rid, resource: Option<&Gd<Shape3D>>) -> Self {
        let server = PhysicsServer3D::singleton();
        let kind = server.shape_get_type(shape);
        if kind == ShapeType::CONCAVE_POLYGON
            && let Some(Ok(resource)) = resource.map(|it| it.clone().try_cast::<ConcavePolygonShape3D>())
        {
            return Self::Faces(resource.get_faces());
        }
        // The server would make a dictionary.
        if kind == ShapeType::CAPSULE
            && let Some(Ok(resource)) = resource.map(|it| it.clone().try_cast::<CapsuleShape3D>())
        {
            return Self::Capsule(resource.get_radius(), resource.get_height() / 2.0);
        }
        let data = &server.shape_get_data(shape);
        match kind {
            ShapeType::BOX => Self::Box(ours(data.try_to().unwrap_or_default())),
            ShapeType::SPHERE => Self::Capsule(data.try_to().unwrap_or_default(), 0.0),
            ShapeType::CAPSULE => Self::Capsule(field(data, "radius"), field::<f32>(data, "height") / 2.0),
            ShapeType::CYLINDER => Self::Cylinder(field(data, "radius"), field::<f32>(data, "height") / 2.0),
            ShapeType::CONVEX_POLYGON => Self::Hull(data.try_to().unwrap_or_default()),
            ShapeType::WORLD_BOUNDARY => data.try_to().map_or(Self::Unknown, Self::Boundary),
            ShapeType::CONCAVE_POLYGON => Self::Faces(field(data, "faces")),
            ShapeType::HEIGHTMAP => Self::Heights(field::<u32>(data, "width") as usize, field(data, "heights")),
            ShapeType::SEPARATION_RAY => Self::Ray(field(data, "length")),
            _ => Self::Unknown,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Box(one), Self::Box(other)) => one == other,
            (Self::Capsule(a, b), Self::Capsule(c, d)) | (Self::Cylinder(a, b), Self::Cylinder(c, d)) => {
                (a, b) == (c, d)
            }
            (Self::Hull(one), Self::Hull(other)) | (Self::Faces(one), Self::Faces(other)) => {
                is_same(one.as_slice(), other.as_slice(), |&corner| ours(corner).to_array().map(f32::to_bits))
            }
            (Self::Boundary(one), Self::Boundary(other)) => one == other,
            (Self::Heights(columns, one), Self::Heights(others, other)) => {
                columns == others && is_same(one.as_slice(), other.as_slice(), |height| height.to_bits())
            }
            (Self::Ray(_), Self::Ray(_)) | (Self::Unknown, Self::Unknown) => true,
            _ => false,
        }
    }

    /// The box round a convex shape that is placed so.
    pub fn bounds(&self, place: Affine3A) -> Bounds {
        let round = |half: Vec3| Bounds::around(place.translation.into(), place.matrix3.abs() * half);
        match *self {
            Self::Box(half) => round(half),
            Self::Capsule(radius, top) | Self::Cylinder(radius, top) => {
                let is_capsule = matches!(self, Self::Capsule(..));
                round(Vec3::new(radius, if is_capsule { top.max(radius) } else { top }, radius))
            }
            Self::Hull(ref corners) => {
                Bounds::of(corners.as_slice().iter().map(|&it| place.transform_point3(ours(it))))
            }
            Self::Ray(length) => Bounds::of([0.0, length].map(|far| place.transform_point3(Vec3::Z * far))),
            _ => Bounds::EMPTY,
        }
    }
}

/// Visits the shapes of a body or an area that are not disabled, each with its place, but for those of the owner
/// `left_out`. Says whether it has any others, though they may be disabled.
pub fn each_shape(
    node: &mut CollisionObject3D,
    left_out: Option<u32>,
    mut visit: impl FnMut(Gd<Shape3D>, Transform3D),
) -> bool {
    let (owners, mut has_any) = (node.get_shape_owners(), false);
    for owner in owners.as_slice().iter().map(|&owner| owner as u32).filter(|&owner| Some(owner) != left_out) {
        let count = node.shape_owner_get_shape_count(owner);
        has_any |= count > 0;
        if !node.is_shape_owner_disabled(owner) {
            let place = node.shape_owner_get_transform(owner);
            let shapes = (0..count).filter_map(|index| node.shape_owner_get_shape(owner, index));
            shapes.for_each(|shape| visit(shape, place));
        }
    }
    has_any
}

/// A shape as it was at some time. All that have it share this, and a change makes a new one.
pub struct Form {
    data: Data,
    /// The mirror's round in which the engine is next asked about it.
    due: Cell<u64>,
    mesh: OnceCell<Result<Arc<Mesh>, String>>,
}

/// A form in its body.
#[derive(Clone)]
pub struct Part(pub Rc<Form>, pub Transform3D);

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

/// The forms that are in use.
#[derive(Default)]
pub struct Forms(HashMap<Key, Weak<Form>>);

impl Forms {
    pub fn of_shape(&mut self, shape: Rid, resource: Option<&Gd<Shape3D>>, round: u64) -> Rc<Form> {
        let known = self.0.get(&Key::of(shape)).and_then(Weak::upgrade);
        if let Some(known) = known.as_ref().filter(|known| round < known.due.get()) {
            return known.clone();
        }
        let data = Data::of(shape, resource);
        let Some(known) = known.filter(|known| known.data.is_same(&data)) else {
            return self.add(Key::of(shape), data, round + 1);
        };
        let copied = match (&known.data, &data) {
            (Data::Faces(old), Data::Faces(new)) if !std::ptr::eq(old.as_slice(), new.as_slice()) => new.len(),
            _ => 0,
        };
        known.due.set(round + 1 + (copied / CORNERS_PER_ROUND) as u64);
        known
    }

    /// A mesh is read only once.
    pub fn of_mesh(&mut self, mesh: Gd<Resource>) -> Rc<Form> {
        let key = Key::Drawn(mesh.instance_id());
        self.0.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| self.add(key, Data::Drawn(mesh), u64::MAX))
    }

    pub fn forget_meshes(&mut self) {
        self.0.retain(|key, _| matches!(key, Key::Physical(_)));
    }

    fn add(&mut self, key: Key, data: Data, due: u64) -> Rc<Form> {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, form| form.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        let form = Rc::new(Form { data, due: Cell::new(due), mesh: OnceCell::new() });
        self.0.insert(key, Rc::downgrade(&form));
        form
    }
}

/// One body's collider, as it is gathered.
#[derive(Default)]
struct Gathered {
    pieces: Vec<Piece>,
    meshes: Vec<(PlacedMesh, Layers)>,
}

/// The collider of some parts if they have anything, and why the last that is left out of it is. `stretch` is their
/// body's scale, which a pose cannot hold.
pub fn collider_of(parts: &[Part], stretch: Mat3A) -> (Option<Collider>, Option<String>) {
    let (mut gathered, mut problem) = (Gathered::default(), None);
    for Part(form, place) in parts {
        let place = Affine3A { matrix3: stretch, ..Affine3A::IDENTITY } * affine(*place);
        problem = gathered.add(form, place).err().or(problem);
    }
    let Gathered { pieces, meshes } = gathered;
    ((!pieces.is_empty() || !meshes.is_empty()).then(|| Collider::new(pieces).with_meshes(meshes)), problem)
}

fn mesh_of(faces: &PackedVector3Array) -> Result<Mesh, String> {
    let corners: Vec<_> = faces.as_slice().iter().copied().map(ours).collect();
    Mesh::new(&corners, (0..corners.len() as u32).collect::<Vec<_>>().as_chunks().0).map_err(|error| error.to_string())
}

/// The furthest of some points in each of 256 directions, spread as a sunflower's seeds are, and moved out by [`SKIN`].
fn simplified(points: &[Vec3]) -> Vec<Vec3> {
    let directions = (0..256_u16).map(f32::from).map(|index| {
        let y = 1.0 - (index + 0.5) / 128.0;
        Gaze { yaw: index * 137.508 % 360.0, pitch: 0.0 }.forward() * (1.0 - y * y).sqrt() + Vec3::Y * y
    });
    let furthest = |way: Vec3| points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))).copied();
    directions.filter_map(|way| Some(furthest(way)? + way.signum() * SKIN)).collect()
}

impl Gathered {
    fn add(&mut self, form: &Form, place: Affine3A) -> Result<(), String> {
        match form.data {
            Data::Box(half) => self.add_hull(Bounds::around(Vec3::ZERO, half).corners(), place),
            Data::Capsule(radius, top) => {
                let ends = [-1.0, 1.0].map(|side| place.transform_point3(Vec3::Y * side * (top - radius).max(0.0)));
                let radius = radius * place.matrix3.x_axis.length();
                if !(radius > 0.0 && radius.is_finite()) {
                    return Err(format!("its radius is {radius}"));
                }
                self.pieces.push(Piece::Round { ends, radius });
                Ok(())
            }
            Data::Cylinder(radius, top) => {
                let around =
                    (0..CYLINDER_SIDES).map(|side| sin_cos(f32::from(side) * 360.0 / f32::from(CYLINDER_SIDES)));
                let rims = |(sin, cos): (f32, f32)| [-top, top].map(|y| Vec3::new(sin * radius, y, cos * radius));
                self.add_hull(around.flat_map(rims), place)
            }
            Data::Hull(ref corners) if corners.len() < 3 => Ok(()),
            Data::Hull(ref corners) => self.add_hull(corners.as_slice().iter().copied().map(ours), place),
            Data::Boundary(plane) => {
                let up = ours(plane.normal).try_normalize().ok_or("its plane has no normal")?;
                let top = Pose { position: up * plane.d, rotation: Quat::from_rotation_arc(Vec3::Y, up) };
                let under = Bounds::around(Vec3::NEG_Y * 10.0, Vec3::new(BOUNDARY, 10.0, BOUNDARY));
                self.add_hull(under.corners().map(|corner| top.to_world(corner)), place)
            }
            Data::Faces(ref faces) => self.add_mesh(form, place, || mesh_of(faces)),
            Data::Drawn(ref mesh) => self
                .add_mesh(form, place, || mesh_of(&mesh.clone().call("get_faces", &[]).try_to().unwrap_or_default())),
            Data::Heights(columns, ref heights) => {
                let cells = Vec3::new(columns as f32 - 1.0, 0.0, (heights.len() / columns.max(1)) as f32 - 1.0);
                // Jolt takes the largest number for a hole too.
                let heights =
                    heights.as_slice().iter().map(|&height| if height == f32::MAX { f32::NAN } else { height });
                self.add_mesh(form, place * Affine3A::from_translation(cells / -2.0), || {
                    Mesh::height_field(columns, heights.collect(), Vec2::ONE).map_err(|error| error.to_string())
                })
            }
            Data::Ray(_) => Ok(()),
            Data::Unknown => Err("its shape is of an unknown kind".to_owned()),
        }
    }

    fn add_hull(&mut self, corners: impl IntoIterator<Item = Vec3>, place: Affine3A) -> Result<(), String> {
        let corners: Vec<_> = corners.into_iter().map(|corner| place.transform_point3(corner)).collect();
        let hull = Convex::hull(&corners).or_else(|| Convex::hull(&simplified(&corners)));
        self.pieces.push(Piece::Convex(hull.ok_or("its shape is too large")?));
        Ok(())
    }

    fn add_mesh(
        &mut self,
        form: &Form,
        place: Affine3A,
        make: impl FnOnce() -> Result<Mesh, String>,
    ) -> Result<(), String> {
        let mesh = form.mesh.get_or_init(|| make().map(Arc::new)).clone()?;
        if !mesh.bounds().is_empty() {
            self.meshes
                .push((PlacedMesh::new(mesh, place).ok_or("its mesh is flattened, or too large")?, Layers::NONE));
        }
        Ok(())
    }
}
