//! Links on foot and through water, between neighbouring columns.

use glam::Vec3;

use super::{COMPASS, Stop, Survey, heading};
use crate::{
    agents::{
        Way,
        routes::{Room, Stance},
        trial::{Mishap, Trial},
    },
    collision::{Query, Shape, Sweep},
};

/// Added to the cost of a walk that nearly touches harm, a pad or a teleporter.
const GRAZE_SECONDS: f32 = 0.6;

fn is_at(feet: Vec3, node: Vec3, near: f32) -> bool {
    (feet - node).with_y(0.0).length() < near && (feet.y - node.y).abs() < 2.0 * near
}

impl Survey<'_> {
    pub(super) fn walk_from(&mut self, node: u32) {
        let (place, spacing) = (self.notes[node as usize].place, self.routes.spacing);
        let (afloat, [x, z]) = (place.stance == Stance::Afloat, self.column_for(&place));
        let stride = if afloat { 2 } else { 1 };
        let mut room = Room::Open;
        for (direction, [dx, dz]) in COMPASS.into_iter().enumerate() {
            let column = [x + dx * stride, z + dz * stride];
            let middle = Vec3::new(column[0] as f32 * spacing, place.feet.y, column[1] as f32 * spacing);
            let target = self.like(&place, column, 1.1 * spacing).map_or(middle, |known| self.routes.feet(known));
            let (mut trial, mut crouch) = (self.trial(node), place.stance == Stance::Crouched);
            let mut result = trial.go_to(target, crouch);
            if result == Err(Mishap::Blocked) && place.stance == Stance::Standing && self.may_duck(&trial, target) {
                (trial, crouch) = (self.trial(node), true);
                result = trial.go_to(target, crouch);
            }
            self.ticks += trial.ticks;
            if matches!(result, Ok(()) | Err(Mishap::Blocked)) {
                let to = self.link_walk(node, &trial, crouch);
                self.notes[node as usize].beside[direction] = to;
            }
            if let Err(mishap) = result {
                room = room.max(if mishap == Mishap::Blocked { Room::Tight } else { Room::Brink });
                let run = (trial.feet() - place.feet).dot(heading(direction));
                self.stops.push_back(Stop { node, direction, mishap, run });
            } else if trial.grazed {
                room = room.max(Room::Brink);
            } else if crouch || target.distance_squared(middle.with_y(target.y)) > 0.1 * spacing * spacing {
                room = room.max(Room::Tight);
            }
        }
        for rise in [2.0, -2.0].into_iter().filter(|_| afloat) {
            let mut trial = self.trial(node);
            if matches!(trial.go_to(place.feet + Vec3::Y * rise * spacing, false), Ok(()) | Err(Mishap::Blocked)) {
                self.link_walk(node, &trial, false);
            }
        }
        self.routes.nodes[node as usize].room =
            if room == Room::Brink && !afloat && self.is_perch(node) { Room::Perch } else { room };
    }

    /// Whether a stopped walker would get further crouched.
    fn may_duck(&self, stopped: &Trial, target: Vec3) -> bool {
        let body = self.course.body;
        let low = stopped.character.centre - Vec3::Y * (body.shape(false).half().y - body.shape(true).half().y);
        let onwards = (target - stopped.feet()).with_y(0.0).normalize_or_zero() * body.width / 2.0;
        stopped.free_part(low, onwards, true) == 1.0
    }

    fn is_perch(&self, node: u32) -> bool {
        let (place, body) = (&self.notes[node as usize].place, self.course.body);
        let sole = Shape::Box { half: Vec3::new(0.3, 0.0, 0.3) * body.width };
        let (from, down) = (place.feet + Vec3::Y * body.step_height, Vec3::NEG_Y * 2.5 * body.step_height);
        self.course.space(place.dock).sweep(sole, from, down, body.collides_with.into()) == Sweep::Clear
    }

    /// Links a node to the one for where a walk from it ended, which is added if it is new.
    fn link_walk(&mut self, from: u32, ended: &Trial, crouch: bool) -> Option<u32> {
        let (mut place, body, mut gate) = (ended.place(), self.course.body, ended.gate);
        let afloat = place.stance == Stance::Afloat;
        if !afloat && place.character.floor.is_none() {
            return None;
        }
        let near = self.routes.spacing * if afloat { 0.8 } else { 0.3 };
        let known = self.node_for(&place).filter(|&known| {
            let (mut again, feet) = (self.trial(from), self.routes.feet(known));
            known == from || is_at(place.feet, feet, near) || {
                let reached = matches!(again.go_to(feet, crouch), Ok(()) | Err(Mishap::Blocked))
                    && is_at(again.feet(), feet, near);
                gate = gate.or(again.gate);
                reached
            }
        });
        if known == Some(from) {
            return None;
        }
        let to = known.unwrap_or_else(|| {
            let standing = place.feet + Vec3::Y * body.shape(false).half().y;
            if place.stance == Stance::Crouched && ended.free_part(standing, Vec3::ZERO, false) == 1.0 {
                (place.stance, place.character.crouched, place.character.centre) = (Stance::Standing, false, standing);
            }
            self.add_node(place)
        });
        if self.notes[from as usize].beside.contains(&Some(to)) {
            return Some(to);
        }
        let (way, speed) = match self.routes.node(from).stance {
            _ if afloat => (Way::Swim, body.swim_speed),
            Stance::Afloat => (Way::Swim, body.swim_speed),
            _ if crouch => (Way::Crouch, body.crouch_speed),
            _ => (Way::Walk, body.speed),
        };
        let seconds = self.routes.feet(from).distance(self.routes.feet(to)) / speed;
        self.add_link([from, to], way, seconds + if ended.grazed { GRAZE_SECONDS } else { 0.0 }, gate);
        let plain = gate.is_none() && self.routes.node(from).dock == self.routes.node(to).dock;
        if plain && self.notes[to as usize].beside.contains(&Some(from)) {
            let regions = [self.region(from), self.region(to)];
            self.notes[regions[0].max(regions[1]) as usize].region = regions[0].min(regions[1]);
        }
        self.board_from(to, from);
        Some(to)
    }
}
