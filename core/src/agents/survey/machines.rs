//! Links that depend on a mover: rides, and the switches that start lifts and open gates.

use glam::Vec3;

use super::Survey;
use crate::{
    agents::{
        Way,
        course::Role,
        routes::{Errand, Room, Stance},
        trial::Trial,
    },
    bodies::Motion,
    collision::{DynamicSet, Id, Layers, Query, Velocity},
};

/// Milliseconds added to each link that needs a switch, so that any other way is taken first.
const ERRAND_COST: u32 = 8000;
/// The most movers whose switches are looked for.
const MOST_ERRANDS: usize = 1024;

impl Survey<'_> {
    /// Links a node on a carrier to the same spot at the carrier's next dock.
    pub(super) fn ride_from(&mut self, node: u32) {
        let (course, mut place) = (self.course, self.notes[node as usize].place);
        let Some(dock) = place.dock.map(|dock| course.docks[usize::from(dock)]) else { return };
        let Some((next, seconds)) = dock.next.filter(|_| self.routes.node(node).room != Room::Perch) else { return };
        let way = course.docks[usize::from(next)].position - dock.position;
        let (shape, filter) = (place.character.shape(course.body), course.body.collides_with.into());
        if course.level.solids().sweep(shape, place.character.centre, way, filter).fraction() < 1.0 {
            return;
        }
        let device = dock.device as usize;
        let slides = course.devices[device].mover.is_some_and(|mover| matches!(mover.motion, Motion::Slide { .. }));
        let switches = self.switches_of(dock.device);
        let is_started = !slides || switches.overlap(shape, place.character.centre, Layers::ALL.into()).is_some();
        let middle = course.devices[device].bounds().centre() + dock.position - course.devices[device].pose.position;
        let off_centre = (place.feet - middle).with_y(0.0).length() / self.routes.spacing;
        (place.feet, place.character.centre, place.dock) = (place.feet + way, place.character.centre + way, Some(next));
        let known = self.node_for(&place).filter(|&known| self.routes.node(known).dock == Some(next));
        let to = known.unwrap_or_else(|| self.add_node(place));
        self.add_link([node, to], Way::Ride, seconds + 1.0 + off_centre, (!is_started).then_some(dock.device));
    }

    /// Walks from the level are tried with carriers at their first docks, so the way onto one at another dock is found
    /// by walking back along a way off it.
    pub(super) fn board_from(&mut self, shore: u32, deck: u32) {
        let (Some(dock), None) = (self.routes.node(deck).dock, self.routes.node(shore).dock) else { return };
        let at = self.course.docks[usize::from(dock)];
        if self.course.roles[at.device as usize] == Role::Carrier(dock) || at.next.is_none() {
            return;
        }
        let mut trial = Trial::new(self.course, &self.notes[shore as usize].place, Some(dock));
        let (from, to) = (self.routes.feet(shore), self.routes.feet(deck));
        if trial.go_to(to, false).is_ok() && trial.place().dock == Some(dock) {
            self.add_link([shore, deck], Way::Walk, from.distance(to) / self.course.body.speed, trial.gate);
        }
    }

    fn switches_of(&self, device: u32) -> DynamicSet {
        let mut set = DynamicSet::default();
        for &switch in &self.course.switches[device as usize] {
            let device = &self.course.devices[switch as usize];
            if let Some(volume) = device.volume {
                set.add(Id(switch), Layers::TRIGGER, volume.clone(), device.pose, Velocity::default());
            }
        }
        set.refresh();
        set
    }

    /// Gives each link that needs a mover the errand that fires it, and removes those for which there is none.
    pub(super) fn find_errands(&mut self) {
        let mut gated = std::mem::take(&mut self.gated);
        gated.sort_by_key(|&(_, device)| device);
        let mut shut = vec![false; self.routes.links.len()];
        for links in gated.chunk_by(|a, b| a.1 == b.1) {
            let errand = self.errand_for(links[0].1).filter(|_| self.routes.errands.len() < MOST_ERRANDS);
            for &(index, _) in links {
                let link = &mut self.routes.links[index];
                (link.errand, link.cost) = (Some(self.routes.errands.len() as u16), link.cost + ERRAND_COST);
                shut[index] = errand.is_none();
            }
            self.routes.errands.extend(errand);
        }
        let mut shut = shut.into_iter();
        self.routes.links.retain(|_| shut.next() == Some(false));
    }

    /// The nearest switch to a mover that can be walked into.
    fn errand_for(&self, device: u32) -> Option<Errand> {
        let (course, switches) = (self.course, self.switches_of(device));
        let mover = &course.devices[device as usize];
        let mut tries = Vec::new();
        for &switch in &course.switches[device as usize] {
            let bounds = course.devices[switch as usize].bounds();
            let columns = (bounds.size().max_element() / self.routes.spacing).min(8.0) as i32 + 2;
            for node in self.routes.around(bounds.centre(), columns) {
                let (feet, switch) = (self.routes.feet(node), bounds.centre());
                let in_reach =
                    feet.y < bounds.max.y + course.body.step_height && feet.y + course.body.height > bounds.min.y;
                if in_reach && self.routes.node(node).stance != Stance::Afloat {
                    let remoteness = 4.0 * feet.distance(switch) + feet.distance(mover.bounds().centre());
                    tries.push((remoteness, Errand { device, rest: mover.pose.position, node, switch }));
                }
            }
        }
        tries.sort_by(|a, b| a.0.total_cmp(&b.0));
        tries.into_iter().take(64).map(|(_, errand)| errand).find(|errand: &Errand| {
            let mut trial = self.trial(errand.node);
            let _ = trial.go_to(errand.switch, false);
            let touches =
                |centre: Vec3| switches.overlap(course.body.shape(false), centre, Layers::ALL.into()).is_some();
            trial.gate != Some(device) && touches(trial.character.centre)
        })
    }
}
