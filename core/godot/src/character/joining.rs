//! Keeping the simulation's character in step with what scripts do to its node.

use std::sync::Arc;

use gardariki_core::{
    bodies::{Character, CharacterSettings, Drive, Gravity, Intent, Mode, Refusing, find_room},
    collision::{GAP, Id},
    glam::{Affine3A, Vec3},
    math::{Gaze, wrap_degrees},
    scene::SceneCharacter,
    simulation::Command,
};
use gardariki_motion::bodies::limits;
use godot::{
    classes::{CharacterBody3D, PhysicsServer3D, character_body_3d::MotionMode},
    prelude::*,
};

use super::{
    GardarikiCharacter, Walker,
    hull::{Body, Measure, Offer},
    moving::Steering,
};
use crate::{
    convert::{Outcome, affine, component, is_editor, ours, theirs},
    mirror::{Exceptions, Member, Mirror, Shared, mirror_of},
};

/// Metres. A script that uses `move_and_slide` may shift the node by less than this, and it keeps its floor.
const NUDGE: f32 = 0.5;

/// What the simulation has of a character, so that it is told only of changes.
#[derive(Default)]
pub struct Told {
    /// Whether it has been steered since it last kept up.
    pub is_steered: bool,
    /// Whether the simulation still has its last steering.
    pub presses: bool,
    pub gaze: Gaze,
    pub up: Vector3,
    floats: bool,
    member: Option<Member>,
    exceptions: Exceptions,
}

/// Under a parent that is moved or turned, the engine gives back a transform rounded.
#[inline]
fn differ(now: Vec3, written: Vec3) -> bool {
    !now.abs_diff_eq(written, 2e-5 + 2e-6 * written.abs().max_element())
}

/// Shows where a solid or a crowd has taken a character, unless a script has put it elsewhere.
pub fn carry(mut node: Gd<GardarikiCharacter>, centre: Vec3) {
    let origin = node.is_instance_valid().then(|| Walker::of(&node, |own| own.carry_to(centre))).flatten();
    origin.into_iter().for_each(|origin| node.set_global_position(origin));
}

impl Walker {
    /// Its mirror and its id there. It joins at the first use, when the whole scene is in the tree.
    #[inline]
    pub fn join(&mut self) -> Option<(Shared, Id)> {
        if self.joined.is_none() && !is_editor() {
            self.joined = self.find_place().map_err(|error| self.complain(error)).ok();
        }
        self.joined.clone()
    }

    pub(super) fn leave(&mut self) {
        self.joined.take().into_iter().for_each(|(mirror, id)| mirror.borrow_mut().remove_character(id));
    }

    pub fn look(&mut self, gaze: Gaze) {
        self.join();
        self.state.look(gaze);
        self.node_turn = 0.0;
    }

    /// Where it looks now, which may be newer than its last move.
    pub fn gaze(&self) -> Gaze {
        self.state.gaze
    }

    /// Degrees by which a script has changed that by turning the node, since it last walked.
    pub fn node_turn(&self) -> f32 {
        self.node_turn
    }

    pub fn teleports(&self) -> u32 {
        self.teleports
    }

    /// The middle of its hull, once it is in a world.
    pub fn centre(&self) -> Option<Vec3> {
        self.joined.as_ref().map(|_| self.state.centre)
    }

    /// Gives where its node is to go, if anywhere.
    fn carry_to(&mut self, centre: Vec3) -> Option<Vector3> {
        let way = centre - std::mem::replace(&mut self.state.centre, centre);
        self.carried += way;
        if way == Vec3::ZERO || differ(ours(self.node.get_global_position()), ours(self.written.0.origin)) {
            return None;
        }
        self.written.0.origin = self.origin();
        Some(self.written.0.origin)
    }

    /// Others meet it where its node is, even in a frame in which it makes no move of ours.
    pub fn keep_up(&mut self) {
        if !self.node.is_inside_tree() {
            self.leave();
        }
        if let Some((shared, id)) = self.joined.clone() {
            // One whose script has stopped moving it stands, so no crowd shoulders it.
            if !std::mem::take(&mut self.told.is_steered) && std::mem::take(&mut self.told.presses) {
                let simulation = &mut shared.borrow_mut().simulation;
                _ = simulation.apply(&Command::Intent { id, intent: Intent::default() });
                _ = simulation.apply(&Command::Drive { id, drive: Drive::NONE });
            }
            let steering = self.last_move.unwrap_or(Steering::Intent(Intent::default()));
            if let Err(error) = self.tell_changes(&mut shared.borrow_mut(), id, steering, Vec3::ZERO) {
                self.complain(error);
            }
            self.carried = Vec3::ZERO;
        }
    }

    #[cold]
    fn find_place(&mut self) -> Outcome<(Shared, Id)> {
        let (shared, transform) = (mirror_of(&self.node)?, self.node.get_global_transform());
        let mut node = self.node();
        self.take_settings(&mut node, affine(transform));
        let (mut mirror, mut character) = (shared.borrow_mut(), Box::<SceneCharacter>::default());
        (character.at, character.settings) = (Some(ours(transform.origin)), (&*self.used).into());
        let simulation = mirror.current();
        let (id, pitch) = (simulation.next_id(), self.state.gaze.pitch);
        simulation.apply(&Command::AddCharacter(character))?;
        simulation.apply(&Command::KeepContacts { id, keep: true })?;
        self.state = component(simulation, id)?;
        self.told = Told { gaze: self.state.gaze, up: Vector3::UP, ..Told::default() };
        mirror.add_character(id, self.node.instance_id());
        self.state.gaze.pitch = pitch;
        self.face(affine(transform));
        (self.written, self.node_turn) = ((transform, Vector3::ZERO), 0.0);
        self.tell_member(&mut node, &mirror, id);
        let placed = self.place(&mut mirror, id, Steering::Intent(Intent::default()));
        placed.inspect_err(|_| mirror.remove_character(id))?;
        drop(mirror);
        Ok((shared, id))
    }

    #[cold]
    pub(super) fn complain(&mut self, trouble: impl ToString) {
        self.complaint.make(&self.node, trouble);
    }

    /// Gives Godot's physics a shape for it, if it has none.
    pub(super) fn show_hull(&mut self) {
        let transform = self.node.get_global_transform();
        self.take_settings(&mut self.node(), affine(transform));
        self.fit_stand_in();
    }

    /// For the engine's methods that want it mutable, and only read.
    fn node(&self) -> Gd<CharacterBody3D> {
        self.node.clone()
    }

    pub(super) fn fit_stand_in(&mut self) {
        let body =
            self.offered.as_ref().map(|offer| offer.body).filter(|body| body.measure.is_none() && !self.is_ghost);
        let hull = body.map(|body| (self.used.shape(self.state.crouched), body.scale));
        if !self.stand_in.shows(hull) {
            self.stand_in.fit(&mut self.node().upcast(), hull);
        }
    }

    /// What its settings would be made from now.
    pub(super) fn offer(&self) -> Offer {
        let base = &self.node;
        let transform = if base.is_inside_tree() { base.get_global_transform() } else { base.get_transform() };
        self.offer_with(base, affine(transform), Measure::of(&mut self.node(), self.stand_in.owner).0)
    }

    fn offer_with(&self, node: &CharacterBody3D, transform: Affine3A, measure: Option<Measure>) -> Offer {
        let (settings, meets_characters) = self.exports.get();
        Offer { settings, body: Body::of(node, transform, measure, meets_characters) }
    }

    /// Says whether it has others now. Those that make no sense are passed over.
    fn take_settings(&mut self, node: &mut CharacterBody3D, transform: Affine3A) -> bool {
        let measure;
        (measure, self.is_ghost) = Measure::of(node, self.stand_in.owner);
        // It keeps its size while its shapes are disabled.
        let kept = self.offered.as_ref().and_then(|offer| offer.body.measure).filter(|_| self.is_ghost);
        let offer = self.offer_with(node, transform, measure.or(kept));
        if self.offered.as_ref() == Some(&offer) {
            return false;
        }
        let settings = self.offered.insert(offer).settings();
        match settings {
            Ok(settings) => self.used = Arc::new(settings),
            Err(error) if !is_editor() => self.complain(error),
            Err(_) => {}
        }
        true
    }

    /// Metres from its node's origin to its feet. A collision shape stays where it is in the node.
    fn to_feet(&self) -> Vec3 {
        let Some(measure) = self.offered.as_ref().and_then(|offer| offer.body.measure) else { return Vec3::ZERO };
        let middle = affine(self.written.0).transform_vector3(measure.bounds.centre());
        middle - self.state.up() * self.used.shape(false).half().y
    }

    /// Where its node belongs.
    pub(super) fn origin(&self) -> Vector3 {
        theirs(self.state.feet(&self.used) - self.to_feet())
    }

    /// Looks where the node's -Z points.
    fn face(&mut self, transform: Affine3A) {
        let (forward, old) =
            (self.state.orientation().conjugate() * transform.transform_vector3(Vec3::NEG_Z), self.state.gaze);
        self.state.look(Gaze { yaw: Gaze::along(forward).yaw, ..old });
        self.node_turn = wrap_degrees(self.node_turn + wrap_degrees(self.state.gaze.yaw - old.yaw));
    }

    /// Keeps the mirror true as far round it as it may get in a move of about `stride`.
    pub(super) fn watch(&self, mirror: &mut Mirror, stride: Vec3) {
        let CharacterSettings { step_height, mantle_height, height, .. } = *self.used;
        let above = step_height.max(if mantle_height > 0.0 { mantle_height + height } else { 0.0 });
        let reach = self.state.shape(&self.used).half() + self.state.up().abs() * above + stride.length() + 0.4;
        let mask = self.told.member.as_ref().map_or(0, |member| member.mask);
        mirror.watch(self.node.instance_id_unchecked(), self.state.centre, reach, mask);
    }

    fn tell_member(&mut self, node: &mut CharacterBody3D, mirror: &Mirror, id: Id) {
        let exceptions = self.told.exceptions.read(node, mirror);
        let body = self.told.member.as_ref().map_or_else(|| node.get_rid(), |member| member.body);
        let is_there = !self.is_ghost && PhysicsServer3D::singleton().body_get_space(body).is_valid();
        let (layer, mask) = if is_there { (node.get_collision_layer(), node.get_collision_mask()) } else { (0, 0) };
        let member = Member { body, layer, mask, exceptions };
        if self.told.member.as_ref() != Some(&member) {
            mirror.pairs.put(id, self.told.member.insert(member).clone());
        }
    }

    /// Puts it where its node is, or at the nearest place with room.
    #[cold]
    fn place(&mut self, mirror: &mut Mirror, id: Id, steering: Steering) -> Outcome {
        let feet = ours(self.written.0.origin) + self.to_feet();
        limits::vector("position", feet)?;
        let (gaze, shift) = (self.state.gaze, feet - self.state.feet(&self.used));
        self.state = component::<Character>(&mirror.simulation, id)?;
        self.state.gaze = gaze;
        let is_driven = !matches!(steering, Steering::Intent(_));
        if is_driven && shift.length() < NUDGE {
            self.state.centre += shift;
        } else {
            self.state.teleport(feet, &self.used);
            // A script that sets its position in every tick must not lift it by a gap each time.
            self.state.centre -= self.state.up() * if is_driven { GAP } else { 0.0 };
            self.teleports = self.teleports.wrapping_add(u32::from(shift.length() >= NUDGE));
        }
        self.watch(mirror, Vec3::ZERO);
        let all = mirror.simulation.space();
        let space = Refusing::new(&all, |hit| !mirror.pairs.meet(id, hit.solid));
        self.state.centre = find_room(&self.state, &self.used, &space).unwrap_or(self.state.centre);
        mirror.simulation.apply(&Command::SetCharacter { id, character: Box::new(self.state) })?;
        (self.told.gaze, self.carried) = (gaze, Vec3::ZERO);
        Ok(())
    }

    /// Tells the simulation what scripts have done to the node, before a move of about `stride`. Says whether they have
    /// put it elsewhere.
    pub(super) fn tell_changes(
        &mut self,
        mirror: &mut Mirror,
        id: Id,
        steering: Steering,
        stride: Vec3,
    ) -> Outcome<bool> {
        let node: &mut CharacterBody3D = &mut self.node();
        let (transform, up) = (node.get_global_transform(), node.get_up_direction());
        let floats = node.get_motion_mode() == MotionMode::FLOATING;
        let (now, written) = (affine(transform), affine(self.written.0));
        let [forward, last_forward] = [now, written].map(|it| Vec3::from(it.z_axis).normalize_or_zero());
        if differ(forward, last_forward) {
            self.face(now);
        }
        let simulation = mirror.current();
        if self.state.gaze != self.told.gaze {
            simulation.apply(&Command::Look { id, gaze: self.state.gaze })?;
            self.told.gaze = self.state.gaze;
        }
        let to_feet = self.to_feet();
        if self.take_settings(node, now) {
            simulation.apply(&Command::Tune { id, settings: Box::new((&*self.used).into()) })?;
            self.state = component(simulation, id)?;
        }
        if up != self.told.up {
            let down = Vec3::ZERO - ours(up);
            simulation.apply(&Command::OwnGravity { id, gravity: Some(Gravity::Along(down.x, down.y, down.z)) })?;
            self.told.up = up;
        }
        if floats != std::mem::replace(&mut self.told.floats, floats) {
            simulation.apply(&Command::Mode { id, mode: if floats { Mode::Fly } else { Mode::Walk } })?;
        }
        self.fit_stand_in();
        self.tell_member(node, mirror, id);
        let old = std::mem::replace(&mut self.written.0, transform);
        let is_placed = differ(ours(transform.origin) + self.to_feet(), ours(old.origin) + to_feet);
        if is_placed {
            self.place(mirror, id, steering).inspect_err(|_| self.written.0 = old)?;
        }
        self.watch(mirror, stride);
        Ok(is_placed)
    }
}
