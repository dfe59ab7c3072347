//! Links on foot and through water, between neighbouring columns.

use glam::Vec3;

use super::{COMPASS, Stop, Survey, heading};
use crate::{
    agents::{
        Way,
        dry_run::{DryRun, Failure},
        routes::{Danger, Stance},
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
        let mut danger = Danger::Open;
        for (direction, [dx, dz]) in COMPASS.into_iter().enumerate() {
            let column = [x + dx * stride, z + dz * stride];
            let middle = Vec3::new(column[0] as f32 * spacing, place.feet.y, column[1] as f32 * spacing);
            let target =
                self.matching_node(&place, column, 1.1 * spacing).map_or(middle, |known| self.routes.feet(known));
            let (mut dry_run, mut crouch) = (self.dry_run(node), place.stance == Stance::Crouched);
            let mut result = dry_run.go_to(target, crouch);
            if result == Err(Failure::Blocked) && place.stance == Stance::Standing && self.may_duck(&dry_run, target) {
                (dry_run, crouch) = (self.dry_run(node), true);
                result = dry_run.go_to(target, crouch);
            }
            self.ticks += dry_run.ticks;
            if matches!(result, Ok(()) | Err(Failure::Blocked)) {
                let to = self.link_walk(node, &dry_run, crouch);
                self.notes[node as usize].beside[direction] = to;
            }
            if let Err(failure) = result {
                danger = danger.max(if failure == Failure::Blocked { Danger::NearWall } else { Danger::NearHazard });
                let run = (dry_run.feet() - place.feet).dot(heading(direction));
                self.stops.push_back(Stop { node, direction, failure, run });
            } else if dry_run.grazed {
                danger = danger.max(Danger::NearHazard);
            } else if crouch || target.distance_squared(middle.with_y(target.y)) > 0.1 * spacing * spacing {
                danger = danger.max(Danger::NearWall);
            }
        }
        for rise in [2.0, -2.0].into_iter().filter(|_| afloat) {
            let mut dry_run = self.dry_run(node);
            if matches!(dry_run.go_to(place.feet + Vec3::Y * rise * spacing, false), Ok(()) | Err(Failure::Blocked)) {
                self.link_walk(node, &dry_run, false);
            }
        }
        self.routes.nodes[node as usize].danger =
            if danger == Danger::NearHazard && !afloat && self.is_over_edge(node) { Danger::OverEdge } else { danger };
    }

    /// Whether a stopped walker would get further crouched.
    fn may_duck(&self, stopped: &DryRun, target: Vec3) -> bool {
        let body = self.world.body;
        let low = stopped.character.centre - Vec3::Y * (body.shape(false).half().y - body.shape(true).half().y);
        let onwards = (target - stopped.feet()).with_y(0.0).normalize_or_zero() * body.width / 2.0;
        stopped.free_part(low, onwards, true) == 1.0
    }

    fn is_over_edge(&self, node: u32) -> bool {
        let (place, body) = (&self.notes[node as usize].place, self.world.body);
        let sole = Shape::Box { half: Vec3::new(0.3, 0.0, 0.3) * body.width };
        let (from, down) = (place.feet + Vec3::Y * body.step_height, Vec3::NEG_Y * 2.5 * body.step_height);
        self.world.space(place.dock).sweep(sole, from, down, body.collides_with.into()) == Sweep::Clear
    }

    /// Links a node to the one for where a walk from it ended, which is added if it is new.
    fn link_walk(&mut self, from: u32, ended: &DryRun, crouch: bool) -> Option<u32> {
        let (mut place, body, mut gate) = (ended.place(), self.world.body, ended.gate);
        let afloat = place.stance == Stance::Afloat;
        if !afloat && place.character.floor.is_none() {
            return None;
        }
        let near = self.routes.spacing * if afloat { 0.8 } else { 0.3 };
        let known = self.node_for(&place).filter(|&known| {
            let (mut again, feet) = (self.dry_run(from), self.routes.feet(known));
            known == from || is_at(place.feet, feet, near) || {
                let reached = matches!(again.go_to(feet, crouch), Ok(()) | Err(Failure::Blocked))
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
