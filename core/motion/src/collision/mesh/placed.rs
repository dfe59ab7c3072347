//! Copies of meshes, each in a place.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::Mesh;
use crate::{
    collision::{
        Material, SurfaceFlags,
        cast::{Cast, Nearest, Owner, Way},
        lanes::{four, three},
        tree::Tree,
        triangles::{Eight, Meeting},
    },
    math::{Bounds, rounding},
};

/// Metres from the origin that a placed mesh may reach.
const FURTHEST: f32 = 1.0e6;

/// A [`Mesh`] that is moved, turned, scaled or mirrored. Any number can share one set of triangles.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedMesh {
    mesh: Arc<Mesh>,
    transform: Affine3A,
    /// Of the transform's matrix, unless that changes nothing.
    inverse: Option<Mat3A>,
    bounds: Bounds,
    pub(in crate::collision) surface: SurfaceFlags,
    pub(in crate::collision) first_material: Material,
}

impl PlacedMesh {
    /// `None` if the transform is not finite, flattens the mesh, or takes it more than 1,000 km from the origin.
    pub fn new(mesh: Arc<Mesh>, transform: Affine3A) -> Option<Self> {
        let (matrix, translation) = (transform.matrix3, Vec3::from(transform.translation));
        let bounds = match mesh.bounds.is_empty() {
            true => Bounds::around(translation, Vec3::ZERO),
            false => transformed(mesh.bounds, &matrix).shifted(translation),
        };
        if !(transform.is_finite() && matrix.determinant().is_normal()) {
            return None;
        }
        let inverse = (matrix != Mat3A::IDENTITY).then(|| matrix.inverse());
        let sound = inverse.is_none_or(|inverse| inverse.is_finite())
            && bounds.min.abs().max(bounds.max.abs()).cmple(Vec3::splat(FURTHEST)).all();
        sound.then_some(Self {
            mesh,
            transform,
            inverse,
            bounds,
            surface: SurfaceFlags::NONE,
            first_material: Material::NONE,
        })
    }

    /// The same, with these flags on every triangle.
    pub fn with_surface(self, surface: SurfaceFlags) -> Self {
        Self { surface, ..self }
    }

    /// The same, with this added to the number of each triangle's material.
    pub fn with_first_material(self, first_material: Material) -> Self {
        Self { first_material, ..self }
    }

    /// What it is a copy of.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// Takes the mesh's corners to their places.
    pub fn transform(&self) -> Affine3A {
        self.transform
    }

    /// The flags of its triangles.
    pub fn surface(&self) -> SurfaceFlags {
        self.surface
    }

    /// The material that a hit on a triangle gives.
    #[inline]
    pub fn material(&self, triangle: u32) -> Material {
        Material(self.first_material.0.wrapping_add(self.mesh.material(triangle).0))
    }

    /// A box round it.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Visits the number and the placed corners of each triangle whose bounds touch `bounds`, in no set order. A
    /// mirrored triangle is wound so that its front is still its front.
    pub fn triangles_near(&self, bounds: Bounds, mut visit: impl FnMut(u32, [Vec3; 3])) {
        let Some(own) = self.own_bounds(bounds) else { return };
        let mirrored = self.transform.matrix3.determinant() < 0.0;
        self.mesh.triangles_near(own, &mut |number, [a, b, c]| {
            let place = |corner| self.transform.transform_point3(corner);
            let (a, b, c) = (place(a), place(b), place(c));
            if (Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }).touches(bounds) {
                visit(number, if mirrored { [a, c, b] } else { [a, b, c] });
            }
        });
    }

    /// A box in the mesh's own space round all of it that is placed within `bounds`.
    pub(super) fn own_bounds(&self, bounds: Bounds) -> Option<Bounds> {
        let wanted = Bounds { min: bounds.min.max(self.bounds.min - 1.0), max: bounds.max.min(self.bounds.max + 1.0) };
        let own = wanted.grown(self.rounding()).shifted(-Vec3::from(self.transform.translation));
        (!wanted.is_empty()).then(|| transformed(own, &self.inverse.unwrap_or_default()))
    }

    /// Metres by which rounding may misplace a corner.
    #[inline]
    fn rounding(&self) -> Vec3 {
        let furthest = self.bounds.min.abs().max(self.bounds.max.abs()).max(self.transform.translation.abs().into());
        Vec3::splat(4.0 * rounding(furthest))
    }

    /// Holds a cast against it. `way` is the cast's in the space that the mesh is placed in, which `turn` turns. It is the
    /// `copy`th of its owner's meshes. Its triangles that are `near` may be known.
    #[inline(always)]
    pub(in crate::collision) fn cast(
        &self,
        cast: &Cast,
        (way, turn): (&Way, Option<Quat>),
        (owner, copy): (&Owner, u32),
        near: Option<&[Eight]>,
        nearest: &mut Nearest,
    ) {
        let origin = four(self.transform.translation.into());
        let (own, meeting) = (Way { from: way.from - origin, ..*way }, Meeting::plain(cast, self, origin, owner, copy));
        if self.inverse.is_none() && turn.is_none() && !cast.shape.is_tilted() {
            self.mesh.cast(&own, &meeting, near, nearest);
        } else {
            self.cast_turned((&own, turn), &meeting, near, nearest);
        }
    }

    #[inline(never)]
    fn cast_turned(
        &self,
        (way, turn): (&Way, Option<Quat>),
        meeting: &Meeting,
        near: Option<&[Eight]>,
        nearest: &mut Nearest,
    ) {
        let own = self.inverse.as_ref().map_or(*way, |inverse| way.transformed(inverse, self.rounding()));
        let transform = turn.map_or(self.transform, |turn| Affine3A::from_quat(turn) * self.transform);
        meeting.turned(&transform, |meeting| self.mesh.cast(&own, meeting, near, nearest));
    }
}

fn transformed(bounds: Bounds, matrix: &Mat3A) -> Bounds {
    if *matrix == Mat3A::IDENTITY {
        return bounds;
    }
    let (centre, half) = (Vec3A::from(bounds.centre()), Vec3A::from(bounds.size() * 0.5));
    Bounds::around((*matrix * centre).into(), (matrix.abs() * half).into())
}

impl Way {
    /// The same way in another space, reaching `slack` further for the rounding.
    #[inline(always)]
    pub(in crate::collision) fn transformed(&self, matrix: &Mat3A, slack: Vec3) -> Self {
        let (from, motion) = (*matrix * three(self.from), *matrix * three(self.motion));
        Self { from: four(from), motion: four(motion), reach: four(matrix.abs() * (three(self.reach) + slack)) }
    }
}

/// Placed meshes, found by their bounds.
#[derive(Clone, Debug)]
pub(in crate::collision) struct Copies<T> {
    pub all: Vec<T>,
    pub tree: Tree,
}

impl<T> Default for Copies<T> {
    fn default() -> Self {
        Self { all: Vec::new(), tree: Tree::default() }
    }
}

impl<T> Copies<T> {
    pub fn new(all: Vec<T>, placed: impl Fn(&T) -> &PlacedMesh) -> Self {
        let bounds = |placed: &PlacedMesh| placed.bounds.grown(placed.rounding());
        Self { tree: Tree::new((0..).zip(all.iter().map(placed).map(bounds))), all }
    }

    /// Visits those that a way may meet, with their indices.
    #[inline(always)]
    pub fn along(&self, way: &Way, nearest: &mut Nearest, mut visit: impl FnMut(u32, &T, &mut Nearest)) {
        match &self.all[..] {
            [] => {}
            [only] => visit(0, only, nearest),
            all => {
                self.tree.along_widely(way, nearest, &mut |index, nearest| visit(index, &all[index as usize], nearest))
            }
        }
    }
}
