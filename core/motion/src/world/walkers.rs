//! A world's characters.

use std::sync::Arc;

use glam::Vec3;

use super::{World, check_seconds};
use crate::{
    bodies::{
        Character, CharacterSettings, Contacts, Drive, Intent, Mode, Moved, SettingError,
        character::{drive::walk_driven, find_room},
        limits,
        riding::{Carrier, carried_between, follow, still_carries},
    },
    cameras::Target,
    collision::{DynamicSet, Id, Layers, Shape, SolidId, Space},
    math::Bounds,
};

/// Metres that a character may stray before all of them are indexed again.
const SLACK: f32 = 0.5;

/// A character in a [`World`], and what it met in its last move.
#[derive(Clone, Debug)]
pub struct Walker {
    pub id: Id,
    pub character: Character,
    pub settings: Arc<CharacterSettings>,
    pub moved: Moved,
    /// Those of its last move under a drive.
    pub contacts: Contacts,
    /// Where its feet were before this tick.
    pub feet_before: Vec3,
    /// How often it has teleported. A camera cuts when this changes.
    pub teleports: u32,
    /// A solid that has pinned it since its last move.
    pinned_by: Option<Id>,
    /// What its hull may fill without being indexed again.
    room: Bounds,
}

impl Walker {
    /// What a camera follows. Set `teleported` if [`Self::teleports`] has changed.
    #[inline]
    pub fn target(&self) -> Target {
        Target { solid: Some(SolidId::Entity(self.id)), ..Target::of(&self.character, &self.settings) }
    }

    fn layers(&self) -> Layers {
        if self.character.mode == Mode::NoClip { Layers::NONE } else { self.settings.layers }
    }

    /// Updates its hull in the set, and says whether it has left `room`, so that the set must be rebuilt.
    #[inline]
    fn show(&self, place: usize, hulls: &mut DynamicSet) -> bool {
        let (shape, centre) = (self.character.shape(&self.settings), self.character.centre);
        hulls.shift(place, self.layers(), shape, centre);
        let is_within = self.room.contains(centre - shape.half()) && self.room.contains(centre + shape.half());
        !is_within && self.settings.layers != Layers::NONE
    }
}

impl World {
    /// Adds a character with its feet at a point, or at the nearest place with room.
    pub fn add_character(&mut self, feet: Vec3, settings: Arc<CharacterSettings>) -> Result<Id, SettingError> {
        settings.validate()?;
        limits::vector("position", feet)?;
        let (id, character) = (self.new_id(), Character::standing(feet, &settings));
        let (moved, contacts) = Default::default();
        let (feet_before, teleports, pinned_by, room) = (feet, 0, None, Bounds::EMPTY);
        self.walkers.push(Walker { id, character, settings, moved, contacts, feet_before, teleports, pinned_by, room });
        self.teleport(id, feet).map(|()| id)
    }

    /// The characters, in order of id.
    pub fn walkers(&self) -> &[Walker] {
        &self.walkers
    }

    /// One of them.
    #[inline]
    pub fn walker(&self, id: Id) -> Result<&Walker, SettingError> {
        Ok(&self.walkers[self.place_of(id)?])
    }

    /// A character, to turn it or to throw it. Use [`Self::teleport`] to put it elsewhere.
    #[inline]
    pub fn character_mut(&mut self, id: Id) -> Result<&mut Character, SettingError> {
        self.place_of(id).map(|place| &mut self.walkers[place].character)
    }

    /// Makes a character walk, fly or pass through walls.
    pub fn set_mode(&mut self, id: Id, mode: Mode) -> Result<(), SettingError> {
        self.character_mut(id)?.mode = mode;
        self.hulls_changed = true;
        Ok(())
    }

    /// Gives a character other settings. Its feet stay where they are.
    pub fn tune(&mut self, id: Id, new: Arc<CharacterSettings>) -> Result<(), SettingError> {
        new.validate()?;
        let place = self.place_of(id)?;
        let Walker { character, settings, .. } = &mut self.walkers[place];
        character.centre += character.feet(settings) - character.feet(&new);
        (*settings, self.hulls_changed) = (new, true);
        Ok(())
    }

    /// Puts a character at rest with its feet at a point, or at the nearest place with room.
    pub fn teleport(&mut self, id: Id, feet: Vec3) -> Result<(), SettingError> {
        limits::vector("position", feet)?;
        let place = self.place_of(id)?;
        self.solids.index();
        let Walker { character, settings, feet_before, teleports, .. } = &mut self.walkers[place];
        character.teleport(feet, settings);
        character.centre = find_room(character, settings, &self.solids.space()).unwrap_or(character.centre);
        (*feet_before, *teleports, self.hulls_changed) = (character.feet(settings), teleports.wrapping_add(1), true);
        Ok(())
    }

    /// Turns a character so that `up` is up, as far as there is room, and says whether it got there.
    pub fn set_up(&mut self, id: Id, up: Vec3) -> Result<bool, SettingError> {
        limits::vector("up", up)?;
        limits::within("the length of `up`", up.length(), 1e-6..=f32::MAX)?;
        let place = self.place_of(id)?;
        self.solids.index();
        let Walker { character, settings, .. } = &mut self.walkers[place];
        let is_there = character.set_up(up, settings, &self.solids.space());
        self.hulls_changed = self.hulls_changed || self.walkers[place].show(place, &mut self.hulls);
        Ok(is_there)
    }

    /// Takes the solids through a tick of `dt` seconds, with the characters that they carry or push. A solid that pins
    /// one does not stop, and that character's next move says that it is crushed.
    pub fn carry_and_push(&mut self, dt: f32) -> Result<(), SettingError> {
        check_seconds(dt)?;
        self.walkers.iter_mut().for_each(|walker| walker.feet_before = walker.character.feet(&walker.settings));
        if !self.solids.advance(dt) {
            return Ok(());
        }
        self.solids.paths.index();
        let (paths, none) = (&self.solids.paths, DynamicSet::default());
        let ground = Space::new(self.solids.still(), &none);
        for (place, walker) in self.walkers.iter_mut().enumerate() {
            let Walker { character, settings, feet_before, pinned_by, .. } = walker;
            let under = match character.carrier() {
                Some(SolidId::Entity(id)) => paths.place_of(id).map(|place| &paths.all[place]),
                _ => None,
            };
            let under = under.filter(|path| {
                let carries = || !path.jumps && still_carries(&path.collider, path.before, *feet_before);
                path.moves() && (character.floor.is_some() || carries())
            });
            let carrier = under.map(|path| match path.jumps {
                true => Carrier::AtOnce(carried_between(path.before, path.after, *feet_before)),
                false => Carrier::Trajectory(path),
            });
            let mut is_near = carrier.is_some();
            paths.moving_near(Bounds::around(character.centre, character.shape(settings).half()), |_| is_near = true);
            if is_near && character.mode != Mode::NoClip {
                let on_pinned = |by: Id, _| *pinned_by = Some(pinned_by.map_or(by, |other| other.min(by)));
                character.carry_to(follow(*character, settings, carrier, (paths, ground), None, on_pinned));
                self.hulls_changed = self.hulls_changed || walker.show(place, &mut self.hulls);
            }
        }
        Ok(())
    }

    /// Moves a character by its own intent for `dt` seconds. Only under a drive are its contacts listed.
    pub fn walk(&mut self, id: Id, intent: &Intent, drive: Option<&Drive>, dt: f32) -> Result<&Walker, SettingError> {
        check_seconds(dt)?;
        drive.map_or(Ok(()), Drive::validate)?;
        let place = self.place_of(id)?;
        self.solids.index();
        self.index_hulls();
        let walker = &mut self.walkers[place];
        let Walker { character, settings, contacts, .. } = walker;
        self.hulls.shift(place, Layers::NONE, Shape::POINT, character.centre);
        let reach = character.shape(settings).half() + character.velocity.abs() * dt + settings.step_height + 0.3;
        let space = self.solids.space().with_characters(&self.hulls);
        let space = space.around(Bounds::around(character.centre, reach), settings.met(), None);
        let contacts = drive.map(|_| {
            *contacts = Contacts::default();
            contacts
        });
        // A second copy of the tick, made for this space alone, would add a tenth to the browser's download.
        walker.moved = walk_driven(character, settings, intent, drive.unwrap_or(&Drive::NONE), &space, dt, contacts);
        walker.moved.crushed = walker.pinned_by.take().map(SolidId::Entity).or(walker.moved.crushed);
        self.hulls_changed = walker.show(place, &mut self.hulls);
        Ok(walker)
    }

    #[inline]
    pub(super) fn place_of(&self, id: Id) -> Result<usize, SettingError> {
        let place = self.walkers.binary_search_by_key(&id, |walker| walker.id);
        place.map_err(|_| limits::refusal(format_args!("there is no character {}", id.0)))
    }

    #[inline]
    pub(super) fn index_hulls(&mut self) {
        if !std::mem::take(&mut self.hulls_changed) {
            return;
        }
        self.hulls.clear();
        for walker in &mut self.walkers {
            let (shape, centre) = (walker.character.shape(&walker.settings), walker.character.centre);
            self.hulls.add_roaming(walker.id, walker.layers(), shape, centre, Vec3::splat(SLACK));
            walker.room = Bounds::around(centre, shape.half() + SLACK);
        }
        self.hulls.refresh();
    }
}
