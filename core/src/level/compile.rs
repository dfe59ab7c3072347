//! Solids as they are written, made into what collides.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine3A, Mat3A, Vec3};

use super::{
    Form, LevelError, Library, ShapeBudget, Solid, Spawn,
    asset::{MeshAsset, Overrides, TriggerVolume},
    form, hills,
    parts::collider_of,
};
use crate::{
    collision::{Collider, Convex, Finish, Layers, PlacedMesh, SolidId, StaticMesh, StaticSolid, SurfaceFlags},
    math::{Gaze, MAX_DISTANCE, Pose, orientation},
};

/// A `Form::Mesh` with more triangles is too large for props to copy, so it is not hashed to find duplicates.
const MOST_COMPARED: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Compiled {
    pub solids: Vec<StaticSolid>,
    pub meshes: Vec<StaticMesh>,
    pub spawns: Vec<Spawn>,
    pub volumes: Vec<TriggerVolume>,
}

enum Prepared {
    Pieces(Vec<Convex>),
    /// A plain box. It is quick to make again, and a level has so many that keeping them would raise its peak.
    Box,
    MeshAsset(Arc<MeshAsset>),
}

impl Library {
    /// Solids as one shape that can move, within what is left of `budget`.
    pub fn collider(&self, solids: &[Solid], budget: &mut ShapeBudget) -> Result<Collider, LevelError> {
        self.compile(0, solids, budget).map(|compiled| compiled.into_collider(solids))
    }

    /// All are counted before any is copied, so that too many are refused before they fill the memory.
    pub(super) fn compile(
        &self,
        model: usize,
        written: &[Solid],
        budget: &mut ShapeBudget,
    ) -> Result<Compiled, LevelError> {
        let fault = |index: usize| move |cause| LevelError::Solid { model, index, cause };
        let mut cache = BTreeMap::new();
        let prepare = |(index, solid)| self.prepare(solid, &mut cache, budget).map_err(fault(index));
        let shapes: Vec<_> = written.iter().enumerate().map(prepare).collect::<Result<_, _>>()?;
        let count = |(solid, shape): (&Solid, &Prepared)| match shape {
            Prepared::Box => solid.copies as usize,
            Prepared::Pieces(pieces) => pieces.len() * solid.copies as usize,
            Prepared::MeshAsset(asset) => asset.hulls.len() * solid.copies as usize,
        };
        let solids = Vec::with_capacity(written.iter().zip(&shapes).map(count).sum());
        let mut compiled = Compiled { solids, ..Compiled::default() };
        for ((solid, shape), index) in written.iter().zip(shapes).zip(0..) {
            match shape {
                Prepared::Box => {
                    let pieces = solid.shape.pieces(solid.scale).map_err(fault(index as usize))?;
                    compiled.add_pieces(solid, index, &pieces, self)
                }
                Prepared::Pieces(pieces) => compiled.add_pieces(solid, index, &pieces, self),
                Prepared::MeshAsset(asset) => {
                    compiled.add_asset(solid, index, &asset, self).map_err(fault(index as usize))?
                }
            }
        }
        Ok(compiled)
    }

    /// `cache` holds the meshes so far, by a hash of their form, so that equal ones share their triangles.
    fn prepare(
        &self,
        solid: &Solid,
        cache: &mut BTreeMap<u64, Arc<MeshAsset>>,
        budget: &mut ShapeBudget,
    ) -> Result<Prepared, String> {
        if !solid.shape.is_mesh() {
            let is_plain_box = matches!(solid.shape, Form::Box(..)) && solid.scale == Vec3::ONE;
            return solid
                .pieces(budget)
                .map(|pieces| if is_plain_box { Prepared::Box } else { Prepared::Pieces(pieces) });
        }
        solid.check()?;
        let asset = match solid.shape {
            Form::Mesh { ref vertices, ref triangles } => {
                let key = (triangles.len() <= MOST_COMPARED).then(|| solid.shape.hash());
                match key.and_then(|key| cache.get(&key)) {
                    Some(asset) => asset.clone(),
                    None => {
                        budget.add_triangles(triangles.len())?;
                        let asset = Arc::new(MeshAsset::of_mesh(vertices, triangles)?);
                        cache.extend(key.map(|key| (key, asset.clone())));
                        asset
                    }
                }
            }
            Form::Hills { size, cells, seed, clearing } => {
                budget.add_triangles(2 * cells as usize * cells as usize)?;
                Arc::new(MeshAsset::of_heights(
                    hills::heights(size, cells, seed, clearing),
                    (size * solid.scale).abs(),
                )?)
            }
            _ => self.asset(&solid.shape)?,
        };
        let copies = solid.copies as usize;
        budget.add_instances((asset.meshes.len() + asset.spawns.len()) * copies)?;
        let mut hulls = asset.hulls.iter().map(|(corners, _)| corners).chain(asset.volumes.iter().map(|it| &it.shape));
        hulls.try_for_each(|corners| budget.add_corners(corners.len(), copies))?;
        Ok(Prepared::MeshAsset(asset))
    }
}

impl Compiled {
    /// `written` is what it was compiled from.
    pub fn into_collider(mut self, written: &[Solid]) -> Collider {
        let own = |layers: Layers| if layers == Layers::SOLID { Layers::NONE } else { layers };
        self.meshes.retain(|mesh| mesh.layers != Layers::NONE);
        let finish = |id| match id {
            SolidId::Brush(index) | SolidId::Curve(index) => {
                Finish { belt: written[index as usize].belt().unwrap_or_default(), ..Finish::PLAIN }
            }
            _ => Finish::PLAIN,
        };
        let ids = self.solids.iter().map(|solid| solid.id).chain(self.meshes.iter().map(|mesh| mesh.id));
        let has_belts = written.iter().any(|solid| solid.belt().is_some());
        let finishes = if has_belts { ids.map(finish).collect() } else { Vec::new() };
        let meshes: Vec<_> = self.meshes.into_iter().map(|it| (it.placed, own(it.layers))).collect();
        let collider = collider_of(self.solids).with_finishes(finishes);
        if meshes.is_empty() { collider } else { collider.with_meshes(meshes) }
    }

    fn add_pieces(&mut self, solid: &Solid, index: u32, pieces: &[Convex], library: &Library) {
        let id = if matches!(solid.shape, Form::Curve(_)) { SolidId::Curve(index) } else { SolidId::Brush(index) };
        let (rotation, material) =
            (orientation(solid.yaw, solid.pitch, solid.roll), library.materials.number(&solid.material));
        for position in solid.origins() {
            self.solids.extend(pieces.iter().map(|piece| {
                let convex = piece.placed(Pose { position, rotation }).with_surface(solid.surface());
                StaticSolid { id, layers: solid.layers_for(solid.layers), convex: convex.with_material(material) }
            }));
        }
    }

    fn add_asset(&mut self, solid: &Solid, index: u32, asset: &MeshAsset, library: &Library) -> Result<(), String> {
        let linear = solid.linear();
        let rest = if linear == asset.baked { Mat3A::IDENTITY } else { linear * asset.baked.inverse() };
        let usual = library.materials.number(&solid.material);
        let resolved = |overrides: Overrides| {
            let surface = SurfaceFlags(solid.surface().0 | overrides.surface.0);
            (solid.layers_for(overrides.layers.unwrap_or(solid.layers)), surface, overrides.material.unwrap_or(usual))
        };
        let too_far = || {
            let name = solid.shape.file().map(|path| format!("{path}: ")).unwrap_or_default();
            format!(
                "{name}it reaches beyond {MAX_DISTANCE} m from the origin; move it, or shrink it with --scale or `scale`"
            )
        };
        for origin in solid.origins() {
            let placing = Affine3A { matrix3: rest, translation: origin.into() };
            for (mesh, own, overrides) in asset.meshes.iter().filter(|(mesh, ..)| !mesh.bounds().is_empty()) {
                let placed = PlacedMesh::new(mesh.clone(), placing * *own).ok_or_else(too_far)?;
                form::near(&[placed.bounds().min, placed.bounds().max]).map_err(|_| too_far())?;
                let (layers, surface, material) = resolved(*overrides);
                let placed = placed.with_surface(surface).with_first_material(material);
                self.meshes.push(StaticMesh::new(SolidId::Curve(index), layers, placed));
            }
            // A hull that scaling has made too thin to have a volume is left out.
            let hull = |corners: &[Vec3]| -> Result<Option<Convex>, String> {
                let corners: Vec<Vec3> = corners.iter().map(|&corner| placing.transform_point3(corner)).collect();
                Ok(Convex::hull(form::near(&corners).map_err(|_| too_far())?))
            };
            for (corners, overrides) in &asset.hulls {
                let (layers, surface, material) = resolved(*overrides);
                let convex = hull(corners)?.map(|hull| hull.with_surface(surface).with_material(material));
                self.solids.extend(convex.map(|convex| StaticSolid { id: SolidId::Brush(index), layers, convex }));
            }
            for TriggerVolume { name, targets, shape, .. } in &asset.volumes {
                self.volumes.extend(hull(shape)?.map(|shape| TriggerVolume {
                    name: name.clone(),
                    targets: targets.clone(),
                    shape,
                    mover: None,
                }));
            }
            for marker in asset.spawns.iter().map(|&marker| placing * marker) {
                // In a file whose Z is up, a marker's -Z points at the floor.
                let [back, up] = [marker.z_axis, marker.y_axis].map(|axis| Vec3::from(axis).normalize_or_zero());
                let facing = if back.y.abs() > up.y.abs() { up } else { -back };
                let at = Vec3::from(marker.translation);
                form::near(&[at]).map_err(|_| too_far())?;
                self.spawns.push(Spawn { at, yaw: Gaze::along(facing).yaw });
            }
        }
        Ok(())
    }
}
