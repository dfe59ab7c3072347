//! Movers and triggers that commands add.

use std::sync::Arc;

use super::{Follows, Obstacle, Refusal, Simulation, refusal::bad, validation::check_collider};
use crate::{
    bodies::{Effect, Trigger},
    collision::{Collider, Id},
    level::ShapeBudget,
    scene::{Fixture, Fixtures, Look, SceneMover, SceneTrigger, Volume},
};

impl Simulation {
    pub(super) fn add_mover(&mut self, written: &SceneMover) -> Result<Id, Refusal> {
        written.check().map_err(bad)?;
        let collider = self.stage.level().library().collider(&written.solids, &mut ShapeBudget::default());
        let (collider, mut fixtures) = (collider.map_err(bad)?, Fixtures::default());
        self.room_for_shape(&collider)?;
        fixtures.add_mover(written, collider.into(), Look::GREY);
        self.add_fixtures(fixtures, &written.name, &written.targets)
    }

    pub(super) fn add_trigger(&mut self, written: &SceneTrigger) -> Result<Id, Refusal> {
        written.check().map_err(bad)?;
        let mut fixtures = Fixtures::default();
        fixtures.add_trigger(written);
        self.add_fixtures(fixtures, &written.name, &written.targets)
    }

    pub(super) fn add_volume(
        &mut self,
        on: Id,
        collider: &Arc<Collider>,
        name: &String,
        targets: &[String],
    ) -> Result<Id, Refusal> {
        self.room_for(1)?;
        check_collider(collider).map_err(bad)?;
        let pose = self.require::<&Obstacle>(on)?.after;
        let (mut trigger, mut is_named) = (Trigger::new(Effect::None, []), true);
        for (index, target) in [name].into_iter().chain(targets).enumerate() {
            for id in self.devices_named(std::slice::from_ref(target), "").unwrap_or_default() {
                // Copies of one marked object share a name, and do not fire one another.
                let is_copy = index == 0 && self.require::<&Follows>(id).is_ok();
                if !is_copy && !trigger.targets.contains(&id) {
                    trigger.targets.push(id);
                    is_named &= index > 0;
                }
            }
        }
        let (id, name) = (self.next_id(), if is_named { name.clone() } else { String::new() });
        let volume = Some(Volume { collider: collider.clone(), rides: Some(on) });
        self.spawn_fixture(&Fixture { name, pose, trigger: Some(trigger), volume, ..Fixture::default() }, 0);
        if let Some(entity) = self.entity(id) {
            super::insert(&mut self.world, entity, Follows(on));
        }
        Ok(id)
    }

    /// Spawns a mover or a trigger called `name` that fires `targets`. A second fixture is the volume that starts the
    /// mover, and is removed with it.
    fn add_fixtures(&mut self, fixtures: Fixtures, name: &str, targets: &[String]) -> Result<Id, Refusal> {
        let (others, first) = (self.devices_named(targets, name)?, self.next_id());
        let fixtures: Vec<Fixture> = fixtures.link().ok_or_else(|| bad("it has too many targets"))?;
        self.room_for(fixtures.len())?;
        fixtures.iter().for_each(|fixture| self.spawn_fixture(fixture, first.0));
        if let Some(trigger) = self.components::<&mut Trigger>(first) {
            trigger.targets.splice(..0, others);
        }
        if let Some(starter) = self.entity(Id(first.0 + 1)) {
            super::insert(&mut self.world, starter, Follows(first));
        }
        Ok(first)
    }

    /// The movers and triggers that have one of these names, in order. Each name but `own` must match at least one.
    fn devices_named(&mut self, names: &[String], own: &str) -> Result<Vec<Id>, Refusal> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let (devices, mut ids) = (&self.tallies().devices, Vec::new());
        // Each name counts once, or one that is repeated would multiply the list.
        let mut seen = std::collections::BTreeSet::new();
        for name in names.iter().map(|name| name.to_lowercase()) {
            let (count, first) = (ids.len(), (name.clone(), Id(0)));
            if !seen.insert(first.clone()) {
                continue;
            }
            ids.extend(devices.range(first..=(name.clone(), Id(u32::MAX))).map(|device| device.1));
            if ids.len() == count && (name.is_empty() || name != own.to_lowercase()) {
                return Err(bad(format_args!("no mover or trigger is named `{name}`")));
            }
        }
        crate::internal::sort_by(&mut ids, Ord::cmp);
        Ok(ids)
    }
}
