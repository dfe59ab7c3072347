//! The files that a scene's shapes name.

use std::{collections::HashSet, sync::Arc};

use super::{Fixture, Fixtures, Scene, Volume, check::Fault, models::Open};
use crate::{
    bodies::Trigger,
    collision::Collider,
    formats::mesh_file::MeshFiles,
    level::{Level, Library, Solid, TriggerVolume},
};

/// The most bytes in all the mesh files that a scene loads.
const MOST_BYTES: u64 = 4 << 30;

impl Scene {
    /// Checks each solid as it is written, and gives a fault its place.
    fn each_solid(&self, mut check: impl FnMut(&Solid) -> Result<(), String>) -> Result<(), Fault> {
        let prefabs = self.prefabs.iter().enumerate().map(|(index, it)| (Some(("prefabs", Some(index))), &it.solids));
        let movers = self.movers.iter().enumerate().map(|(index, it)| (Some(("movers", Some(index))), &it.solids));
        for (owner, solids) in [(None, &self.solids)].into_iter().chain(prefabs).chain(movers) {
            for (index, solid) in solids.iter().enumerate() {
                let path = || owner.into_iter().chain([("solids", Some(index))]).collect();
                check(solid).map_err(|cause| Fault { path: path(), cause })?;
            }
        }
        Ok(())
    }

    /// Reads each mesh file once. Unused prefabs count too, since a command may place their shapes.
    pub(super) fn read_files(&self, open: &Open) -> Result<MeshFiles, Fault> {
        let (mut files, mut bytes) = (MeshFiles::new(), 0);
        self.each_solid(|solid| {
            let Some(path) = solid.shape.file().filter(|path| !files.contains_key(*path)) else { return Ok(()) };
            let file = open(path).map_err(|cause| format!("{path}: {cause}"))?;
            bytes += file.size() as u64;
            files.insert(path.to_owned(), Arc::new(file));
            if bytes > MOST_BYTES {
                Err(format!("{path}: with it, the scene's files have over {} GiB", MOST_BYTES >> 30))
            } else {
                Ok(())
            }
        })?;
        Ok(files)
    }

    pub(super) fn check_files(&self, library: &Library) -> Result<(), Fault> {
        self.each_solid(|solid| library.check(&solid.shape))
    }

    /// Adds the triggers that a mesh file marks. One that shares a name with a scene's mover or trigger fires that; any
    /// other keeps the name as its own.
    pub(super) fn add_marked_triggers(&self, level: &Level, fixtures: &mut Fixtures) {
        let own = self.movers.iter().map(|mover| &mover.name).chain(self.triggers.iter().map(|trigger| &trigger.name));
        let own: HashSet<String> = own.map(|name| name.to_lowercase()).collect();
        let movers = fixtures.movers();
        for TriggerVolume { name, targets, shape, mover } in level.volumes() {
            let (rides, pose) = mover.and_then(|mover| movers.get(mover).copied()).unzip();
            // Blender numbers a copy as `Exit.001`.
            let original = name.rsplit_once('.').filter(|(_, end)| end.parse::<u32>().is_ok()).map(|(start, _)| start);
            let mut names = [&name[..]].into_iter().chain(original);
            let fires = names.find(|name| own.contains(&name.to_lowercase())).map(str::to_owned);
            let fixture = Fixture {
                name: if fires.is_some() { String::new() } else { name.clone() },
                trigger: Some(Trigger::default()),
                volume: Some(Volume { rides, ..Volume::new(Collider::from(shape.clone())) }),
                pose: pose.unwrap_or_default(),
                ..Fixture::default()
            };
            fixtures.add(fixture, targets.iter().cloned().chain(fires).collect());
        }
    }
}
