//! Godot's values to ours and back. The axes and the metre are the same.

use gardariki_core::{
    collision::Id,
    glam::{Affine3A, Mat3A, Quat, Vec3},
    math::Pose,
    simulation::{Refusal, Simulation},
};
use godot::{classes::Engine, prelude::*};

/// Seconds. With less than this, time has been stopped.
pub const LEAST_SECONDS: f32 = 1e-6;

/// A failure is told to the user in a warning.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[inline]
pub fn component<T: Clone + Send + Sync + 'static>(simulation: &Simulation, id: Id) -> Result<T, Refusal> {
    simulation.get(id).ok_or(Refusal::NoSuchEntity(id))
}

#[inline]
pub fn ours(Vector3 { x, y, z }: Vector3) -> Vec3 {
    Vec3::new(x, y, z)
}

#[inline]
pub fn theirs(Vec3 { x, y, z }: Vec3) -> Vector3 {
    Vector3 { x, y, z }
}

#[inline]
pub fn basis_of(rotation: Quat) -> Basis {
    let rows = Mat3A::from_quat(rotation.conjugate());
    Basis { rows: [rows.x_axis, rows.y_axis, rows.z_axis].map(|row| theirs(row.into())) }
}

pub fn affine(Transform3D { basis, origin }: Transform3D) -> Affine3A {
    let [x, y, z] = basis.rows.map(|row| ours(row).into());
    Affine3A { matrix3: Mat3A::from_cols(x, y, z).transpose(), translation: ours(origin).into() }
}

/// A transform as a pose, and the scale, shear and mirroring that come before it. `None` if it flattens things.
pub fn split(transform: Transform3D) -> Option<(Pose, Mat3A)> {
    let Affine3A { matrix3, translation } = affine(transform);
    let x = matrix3.x_axis.try_normalize()?;
    let z = x.cross(matrix3.y_axis).try_normalize()?;
    let turn = Mat3A::from_cols(x, z.cross(x), z);
    let pose = Pose { position: translation.into(), rotation: Quat::from_mat3a(&turn).normalize() };
    Some((pose, turn.transpose() * matrix3)).filter(|_| matrix3.determinant() != 0.0)
}

/// A property of a class that has no binding in this build.
pub fn property<T: FromGodot + Default>(object: &Object, name: &str) -> T {
    object.get(name).try_to().unwrap_or_default()
}

pub fn ancestors(node: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}

/// Seconds by which a node is to move now: those of the tick, or outside one, of the frame.
pub fn seconds_for(node: &Node) -> f32 {
    let is_tick = Engine::singleton().is_in_physics_frame();
    (if is_tick { node.get_physics_process_delta_time() } else { node.get_process_delta_time() }) as f32
}

/// A node and all under it, in the order of the tree.
pub fn subtree(root: Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    let mut waiting = vec![root];
    std::iter::from_fn(move || {
        let (node, count) = (waiting.pop()?, waiting.len());
        waiting.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        waiting[count..].reverse();
        Some(node)
    })
}

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> PackedStringArray {
    texts.into_iter().map(|text| GString::from(text.as_ref())).collect()
}

/// Tells of a node's trouble once, however many ticks it lasts.
#[derive(Default)]
pub struct Complaint(String);

impl Complaint {
    /// Notes a trouble, and says whether it is a new one.
    pub fn replace(&mut self, trouble: impl ToString) -> bool {
        std::mem::replace(&mut self.0, trouble.to_string()) != self.0
    }

    #[cold]
    pub fn make(&mut self, node: &Node, trouble: impl ToString) {
        if self.replace(trouble) {
            godot_warn!("{}: {}", node.get_name(), self.0);
        }
    }
}
