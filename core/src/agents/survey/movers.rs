//! Links that depend on a mover: rides, and the switches that start lifts and open gates.

use glam::Vec3;

use super::Survey;
use crate::{
    agents::{
        Way,
        dry_run::DryRun,
        routes::{Danger, Errand, Link, Node, Stance},
        survey_world::Role,
    },
    bodies::Motion,
    collision::{DynamicSet, Id, Layers, Query, Velocity},
};

/// Milliseconds added to each link that needs a switch, so that any other way is taken first.
const ERRAND_COST: u32 = 4000;
/// The most switches that are looked for, of one mover and in all.
const MOST_SWITCHES: usize = 8;
const MOST_ERRANDS: usize = 1024;

impl Survey<'_> {
    /// Links a node on a carrier to the same spot at the carrier's next dock.
    pub(super) fn ride_from(&mut self, node: u32) {
        let (world, mut place) = (self.world, self.notes[node as usize].place);
        let Some(dock) = place.dock.map(|dock| world.docks[usize::from(dock)]) else { return };
        let Some((next, seconds)) = dock.next.filter(|_| self.routes.node(node).danger != Danger::OverEdge) else {
            return;
        };
        let way = world.docks[usize::from(next)].position - dock.position;
        let (shape, filter) = (place.character.shape(world.body), world.body.collides_with.into());
        if world.level.solids().sweep(shape, place.character.centre, way, filter).fraction() < 1.0 {
            return;
        }
        let device = dock.device as usize;
        let slides = world.devices[device].mover.is_some_and(|mover| matches!(mover.motion, Motion::Slide { .. }));
        let switches = self.volumes_of(&world.switches[device]);
        let is_started = !slides || switches.overlap(shape, place.character.centre, Layers::ALL.into()).is_some();
        let middle = world.devices[device].bounds().centre() + dock.position - world.devices[device].pose.position;
        let off_centre = (place.feet - middle).with_y(0.0).length() / self.routes.spacing;
        (place.feet, place.character.centre, place.dock) = (place.feet + way, place.character.centre + way, Some(next));
        let known = self.node_for(&place).filter(|&known| self.routes.node(known).dock == Some(next));
        let to = known.unwrap_or_else(|| self.add_node(place));
        self.add_link([node, to], Way::Ride, seconds + 1.0 + 2.5 * off_centre, (!is_started).then_some(dock.device));
    }

    /// Walks from the level are tried with carriers at their first docks, so the way onto one at another dock is found
    /// by walking back along a way off it.
    pub(super) fn board_from(&mut self, shore: u32, deck: u32) {
        let (Some(dock), None) = (self.routes.node(deck).dock, self.routes.node(shore).dock) else { return };
        let at = self.world.docks[usize::from(dock)];
        if self.world.roles[at.device as usize] == Role::Carrier(dock) || at.next.is_none() {
            return;
        }
        let mut dry_run = DryRun::new(self.world, &self.notes[shore as usize].place, Some(dock));
        let (from, to) = (self.routes.feet(shore), self.routes.feet(deck));
        if dry_run.go_to(to, false).is_ok() && dry_run.place().dock == Some(dock) {
            self.add_link([shore, deck], Way::Walk, from.distance(to) / self.world.body.speed, dry_run.gate);
        }
    }

    fn volumes_of(&self, switches: &[u32]) -> DynamicSet {
        let mut set = DynamicSet::default();
        for &switch in switches {
            let device = &self.world.devices[switch as usize];
            if let Some(volume) = device.volume {
                set.add(Id(switch), Layers::TRIGGER, volume.clone(), device.pose, Velocity::default());
            }
        }
        set.refresh();
        set
    }

    /// Gives each link that needs a mover an errand that fires it, and removes those for which there is none.
    pub(super) fn find_errands(&mut self) {
        let mut gated = std::mem::take(&mut self.gated);
        gated.sort_by_key(|&(_, device)| device);
        let mut shut = vec![false; self.routes.links.len()];
        for links in gated.chunk_by(|a, b| a.1 == b.1) {
            let (device, first) = (links[0].1, self.routes.errands.len());
            for &switch in self.world.switches[device as usize].iter().take(MOST_SWITCHES) {
                let errand = (self.routes.errands.len() < MOST_ERRANDS).then(|| self.errand_for(device, switch));
                self.routes.errands.extend(errand.flatten());
            }
            for &(index, _) in links {
                // The switch on the side that the link comes from.
                let (routes, link) = (&self.routes, self.routes.links[index]);
                let behind = routes.feet(link.from) + 2.0 * (routes.feet(link.from) - routes.feet(link.to));
                let distance = |errand: usize| routes.feet(routes.errands[errand].node).distance(behind);
                let errand = (first..routes.errands.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                self.routes.links[index] =
                    Link { errand: errand.map(|it| it as u16), cost: link.cost + ERRAND_COST, ..link };
                shut[index] = errand.is_none();
            }
        }
        let mut shut = shut.into_iter();
        self.routes.links.retain(|_| shut.next() == Some(false));
    }

    /// The nearest node from which a switch can be walked into, without passing through its mover.
    fn errand_for(&self, device: u32, switch: u32) -> Option<Errand> {
        let (world, routes, volume) = (self.world, &self.routes, self.volumes_of(&[switch]));
        let (mover, bounds) = (&world.devices[device as usize], world.devices[switch as usize].bounds());
        let (shape, switch) = (world.body.shape(false), bounds.centre());
        let in_reach = |&node: &u32| {
            let Node { feet, stance, .. } = *routes.node(node);
            let heights = bounds.min.y - world.body.height..bounds.max.y + world.body.step_height;
            let in_mover = world.gates.overlap(shape, feet + Vec3::Y * shape.half().y, Layers::ALL.into());
            stance != Stance::Afloat && heights.contains(&feet.y) && in_mover.is_none()
        };
        let columns = (bounds.size().max_element() / routes.spacing).min(8.0) as i32 + 2;
        let mut nodes: Vec<u32> = routes.around(switch, columns).filter(in_reach).collect();
        nodes.sort_by(|&a, &b| routes.feet(a).distance(switch).total_cmp(&routes.feet(b).distance(switch)));
        let touches = |dry_run: &DryRun| volume.overlap(shape, dry_run.character.centre, Layers::ALL.into()).is_some();
        let node = nodes.into_iter().take(32).find(|&node| {
            let mut dry_run = self.dry_run(node);
            touches(&dry_run) || {
                let _ = dry_run.go_to(switch, false);
                dry_run.gate != Some(device) && touches(&dry_run)
            }
        })?;
        Some(Errand { device, rest: mover.pose.position, node, switch })
    }
}
