//! The files that a level has loaded. Commands may place these, and no others.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine3A, Mat3A, Vec3};

use super::{Form, LevelSource, Solid, asset::MeshAsset, materials::Materials};
use crate::{
    collision::Mesh,
    formats::mesh_file::{Description, Detail, MeshFile, MeshFiles},
    math::Bounds,
};

/// The most bytes in the meshes of all files: about 90 million triangles.
const MOST_BYTES: u64 = 4 << 30;
/// The most warnings kept for one file.
const MOST_WARNINGS: usize = 20;

#[derive(Debug, Default)]
pub(crate) struct Library {
    pub files: MeshFiles,
    pub materials: Materials,
    /// A file's error is kept until a solid uses the file, so that the message can name that solid.
    assets: BTreeMap<String, Result<Arc<MeshAsset>, String>>,
}

impl Library {
    /// Builds each file's meshes, to suit the way that `source` places them.
    pub fn new(files: MeshFiles, source: &LevelSource) -> Self {
        let (mut library, mut uses) = (Self::default(), BTreeMap::<&str, Vec<&Solid>>::new());
        if let LevelSource::Solids(blueprint) = source {
            for solid in blueprint.groups().flatten() {
                library.materials.add(&solid.material);
                solid.shape.file().into_iter().for_each(|path| uses.entry(path).or_default().push(solid));
            }
        }
        let mut bytes = 0;
        for (path, file) in &files {
            let asset = match bytes > MOST_BYTES {
                true => Err(format!("the files before it fill the limit of {} GiB of meshes", MOST_BYTES >> 30)),
                false => library.build(file, uses.get(path.as_str()).map_or(&[], Vec::as_slice)),
            };
            let meshes: BTreeMap<_, _> =
                asset.iter().flat_map(|asset| &asset.meshes).map(|it| (Arc::as_ptr(&it.0), it.0.bytes())).collect();
            bytes += meshes.into_values().map(|bytes| bytes as u64).sum::<u64>();
            library.assets.insert(path.clone(), asset.map(Arc::new));
        }
        Self { files, ..library }
    }

    fn build(&mut self, file: &MeshFile, uses: &[&Solid]) -> Result<MeshAsset, String> {
        let sound: Vec<_> = uses.iter().filter(|solid| solid.check().is_ok()).collect();
        if file.is_image() {
            let size = sound.first().map_or(Vec3::ONE, |solid| (solid.scale * solid.shape.stretch()).abs());
            return MeshAsset::of_heights(file.heights()?, size);
        }
        let mut description = file.describe(Detail::Shape)?;
        if description.meshes.iter().flatten().all(|primitive| primitive.triangles.is_empty()) {
            let told: String = description.warnings.iter().take(1).map(|warning| format!(" ({warning})")).collect();
            return Err(format!(
                "it holds no triangles{told}; export meshes, and not only points, lines or an empty scene"
            ));
        }
        let mut linears = sound.iter().map(|solid| solid.linear());
        let shared = linears.next().filter(|&first| linears.all(|other| other == first));
        if let Some(warning) = shared.and_then(|linear| oversize(&description, linear)) {
            description.warnings.insert(0, warning);
        }
        let names = std::mem::take(&mut description.materials).into_iter().map(|material| material.name);
        let mut asset = MeshAsset::of_file(description, shared.unwrap_or_default(), self.materials.add_all(names))?;
        asset.warnings.dedup();
        if asset.warnings.len() > MOST_WARNINGS {
            let more = asset.warnings.drain(MOST_WARNINGS..).count();
            asset.warnings.push(format!("and {more} more warnings"));
        }
        Ok(asset)
    }

    /// What a form that names a file is made of. Errors name the file.
    pub(super) fn asset(&self, form: &Form) -> Result<Arc<MeshAsset>, String> {
        let path = form.file().unwrap_or_default();
        let asset = match (self.files.get(path).map(|file| file.is_image()), self.assets.get(path), form) {
            (Some(true), _, Form::File(_)) => Err("this is an image; for terrain, a scene says `Heightmap`".to_owned()),
            (Some(false), _, Form::Heightmap { .. }) => Err("a height map must be a PNG, of 8 or 16 bits".to_owned()),
            (_, Some(asset), _) => asset.clone(),
            _ => Err("the stage has not loaded it; only a file that its scene names can be placed".to_owned()),
        };
        asset.map_err(|cause| format!("{path}: {cause}"))
    }

    /// Refuses a form whose file is broken.
    pub fn check(&self, form: &Form) -> Result<(), String> {
        form.file().map_or(Ok(()), |_| self.asset(form).map(drop))
    }

    fn loaded_assets(&self) -> impl Iterator<Item = (&String, &Arc<MeshAsset>)> {
        self.assets.iter().filter_map(|(path, asset)| Some((path, asset.as_ref().ok()?)))
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.loaded_assets()
            .flat_map(|(path, asset)| asset.warnings.iter().map(move |warning| format!("{path}: {warning}")))
    }

    /// Each file's path and numbered meshes, with the transforms that take them to the file's own space.
    pub fn mesh_sources(&self) -> impl Iterator<Item = (&str, usize, &Arc<Mesh>, Affine3A)> {
        self.loaded_assets().flat_map(|(path, asset)| {
            let unbaked = Affine3A::from_mat3(asset.baked.inverse().into());
            asset.meshes.iter().enumerate().map(move |(number, (mesh, own, _))| (&**path, number, mesh, unbaked * *own))
        })
    }

    pub(super) fn meshes(&self) -> impl Iterator<Item = &Arc<Mesh>> {
        self.loaded_assets().flat_map(|(_, asset)| asset.meshes.iter().map(|(mesh, ..)| mesh))
    }
}

/// A warning for what looks as if it were made in centimetres. Wide terrain is usual; walls that are all tall are not.
fn oversize(file: &Description, linear: Mat3A) -> Option<String> {
    /// The most nodes sampled, and the most triangles in each primitive.
    const SAMPLES: usize = 256;
    let (mut bounds, mut walls, mut sampled) = (Bounds::EMPTY, Vec::new(), 0);
    for node in file.nodes.iter().step_by(file.nodes.len().div_ceil(SAMPLES).max(1)) {
        let transform = node.transform.as_affine3a();
        for primitive in node.mesh.iter().flat_map(|&mesh| &file.meshes[mesh]).take(SAMPLES) {
            for triangle in primitive.triangles.iter().step_by(primitive.triangles.len().div_ceil(SAMPLES).max(1)) {
                let [a, b, c] =
                    triangle.map(|at| linear * transform.transform_point3(primitive.positions[at as usize]));
                let own = Bounds::of([a, b, c]);
                (bounds, sampled) = (bounds.union(own), sampled + 1);
                let is_wall = (b - a).cross(c - a).try_normalize().is_some_and(|normal| normal.y.abs() < 0.1);
                walls.extend(is_wall.then_some(own.size().y));
            }
        }
    }
    walls.sort_by(f32::total_cmp);
    let wall = walls.get(walls.len() / 2).copied().filter(|_| walls.len() > sampled / 10).unwrap_or(0.0);
    let across = bounds.size().max_element();
    (across > 300.0 && wall > 30.0 || across > 1000.0 && wall > 2.0 || across > 8000.0).then(|| {
        format!("it is {across:.0} m across, which looks too large; if it was made in centimetres, use --scale 0.01, or `scale: 0.01` in a scene")
    })
}
