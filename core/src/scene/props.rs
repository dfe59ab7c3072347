//! Groups of solids that are written once and placed many times.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Scene,
    check::{Fault, each, place, reference},
};
use crate::{
    formats::text::unique_keys,
    level::{ShapeBudget, Solid, check_colour},
    math::turn,
};

const MOST_COPIES: u32 = 256;
/// Of the solids that props add to a scene: their number, and their bytes, since one mesh can be large.
const MOST_PLACED: usize = 1 << 17;
const MOST_PLACED_BYTES: usize = 64 << 20;

/// A named group of solids about an origin of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Prefab {
    /// What props call it.
    pub name: String,
    /// Its shape.
    pub solids: Vec<Solid>,
}

/// A prefab in a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Prop {
    /// The prefab's name.
    pub prefab: String,
    /// Where its origin is, in metres.
    pub at: Vec3,
    /// Degrees turned left about its origin.
    pub yaw: f32,
    /// New colours for its solids, by the name of their material.
    #[serde(deserialize_with = "unique_keys")]
    pub paint: BTreeMap<String, Vec3>,
    /// How many there are in a row. Default 1.
    pub copies: u32,
    /// Metres from each copy to the next.
    pub spacing: Vec3,
}

impl Default for Prop {
    fn default() -> Self {
        Self { prefab: String::new(), at: Vec3::ZERO, yaw: 0.0, paint: BTreeMap::new(), copies: 1, spacing: Vec3::ZERO }
    }
}

impl Prop {
    fn check(&self, prefab: &Prefab) -> Result<(), String> {
        if !(1..=MOST_COPIES).contains(&self.copies) {
            return Err(format!("`copies` is {}, but must be from 1 to {MOST_COPIES}", self.copies));
        }
        place(self.at, self.yaw).and(place(self.origin(self.copies - 1), 0.0))?;
        let materials: HashSet<_> = prefab.solids.iter().map(|solid| solid.material.as_str()).collect();
        self.paint.iter().try_for_each(|(material, &colour)| {
            reference("material of this prefab", material, &materials).and(check_colour(material, colour))
        })
    }

    fn origin(&self, copy: u32) -> Vec3 {
        self.at + self.spacing * copy as f32
    }

    fn placed(&self, solid: &Solid, copy: u32) -> Solid {
        let rotation = turn(Vec3::Y, self.yaw % 360.0);
        Solid {
            at: self.origin(copy) + rotation * solid.at,
            yaw: solid.yaw + self.yaw % 360.0,
            spacing: rotation * solid.spacing,
            colour: self.paint.get(&solid.material).copied().or(solid.colour),
            ..solid.clone()
        }
    }
}

impl Scene {
    /// Its own solids, and then those of its props.
    pub(super) fn all_solids(&self) -> Result<Vec<Solid>, Fault> {
        let (mut prefabs, mut budget) = (BTreeMap::new(), ShapeBudget::default());
        for (number, prefab) in self.prefabs.iter().enumerate() {
            let within = |fault: Fault| Fault { path: [vec![("prefabs", Some(number))], fault.path].concat(), ..fault };
            each("solids", &prefab.solids, |solid| solid.pieces(&mut budget).map(drop)).map_err(within)?;
            let bytes = postcard::to_stdvec(&prefab.solids).map_or(0, |bytes| bytes.len());
            if prefabs.insert(prefab.name.as_str(), (prefab, bytes)).is_some() {
                return Err(within(Fault {
                    path: Vec::new(),
                    cause: format!("two prefabs are named `{}`", prefab.name),
                }));
            }
        }
        let names = prefabs.keys().copied().collect();
        let (mut solids, mut placed_bytes) = (self.solids.clone(), 0);
        for (number, prop) in self.props.iter().enumerate() {
            let fault = |cause| Fault { path: vec![("props", Some(number))], cause };
            reference("prefab", &prop.prefab, &names).map_err(fault)?;
            let (prefab, bytes) = prefabs[prop.prefab.as_str()];
            prop.check(prefab).map_err(fault)?;
            placed_bytes += bytes * prop.copies as usize;
            let placed = solids.len() - self.solids.len() + prefab.solids.len() * prop.copies as usize;
            if placed > MOST_PLACED || placed_bytes > MOST_PLACED_BYTES {
                let megabytes = MOST_PLACED_BYTES >> 20;
                return Err(fault(format!("props add more than {MOST_PLACED} solids or {megabytes} MiB")));
            }
            for copy in 0..prop.copies {
                solids.extend(prefab.solids.iter().map(|solid| prop.placed(solid, copy)));
            }
        }
        Ok(solids)
    }
}
