//! One tick of a character: its state chooses how it is steered, and what it meets chooses its next state.

mod climbing_and_swimming;

use glam::Vec3;

use super::{
    Character, CharacterSettings, Contacts, Drive, Floor, Ground, Intent, Mode, Move, Moved, Moves,
    escape::SOFT,
    footing::{Below, Step},
    platform::Platform,
    slide::{Body, Path},
    steering,
};
use crate::{
    collision::{GAP, Hit, Layers, Overlap, Query, SurfaceFlags, Sweep},
    math::copied,
};

/// Metres a second that nothing exceeds.
const FASTEST: f32 = 1000.0;
/// Metres a second at which it parts from a character or rigid body that it overlaps.
const PARTING_SPEED: f32 = 4.0;
/// Metres. A smaller change of height is not a step.
const LEAST_STEP: f32 = 0.02;
/// How many times its size the step offset loses in a second.
const STEP_EASING: f32 = 14.0;

/// For an upright character.
pub(super) fn advance(
    character: &mut Character,
    settings: &CharacterSettings,
    intent: &Intent,
    drive: &Drive,
    world: &(impl Query + ?Sized),
    dt: f32,
    mut contacts: Option<&mut Contacts>,
) -> Moved {
    if character.mode == Mode::NoClip {
        character.velocity = drive.velocity.unwrap_or_else(|| steering::flying(character, settings, intent, dt));
        (character.centre, character.platform) =
            (character.centre + character.velocity * dt + drive.displacement, None);
        (character.floor, character.wall, character.ground, character.step_offset) = (None, None, Ground::Air, 0.0);
        return Moved::default();
    }
    // Overlap is rare, so it is not asked about: the tick's own sweeps notice it, and the tick is then tried again.
    let mut passed = Layers::NONE;
    for attempt in 0..4 {
        let (before, body) = (*character, Body::new(character, settings, world).without(passed));
        let (mut contacts, extra) = (contacts.as_deref_mut(), drive.displacement);
        contacts.iter_mut().for_each(|contacts| contacts.clear());
        let mut tick = Tick { character, settings, intent, drive, body, dt, extra, contacts, moved: Moved::default() };
        let Err(overlap) = tick.run() else { return tick.moved };
        *character = before;
        let hard = Body::new(character, settings, world).without(passed | SOFT);
        if overlap.layers.meets(hard.filter.layers) {
            match hard.escape(character.centre) {
                Some(free) => character.centre = free,
                None => return Moved { crushed: Some(overlap.solid), ..Moved::default() },
            }
        } else if attempt == 0 {
            let distance = (overlap.depth + GAP).min(PARTING_SPEED * dt);
            character.centre = hard.part(character.centre, &overlap, distance);
        } else {
            passed = passed | overlap.layers;
        }
    }
    Moved::default()
}

/// How a move went.
struct Travelled {
    stepped_onto: Option<Floor>,
    /// It ended on walkable ground.
    landed: bool,
    /// It met something that faces upwards but is too steep.
    leans: bool,
    walls: usize,
}

/// While it runs, the velocity of a character in the air is relative to the platform that it left.
struct Tick<'a, Q: ?Sized> {
    character: &'a mut Character,
    settings: &'a CharacterSettings,
    intent: &'a Intent,
    drive: &'a Drive,
    body: Body<'a, Q>,
    dt: f32,
    /// Metres to go besides those of its velocity.
    extra: Vec3,
    contacts: Option<&'a mut Contacts>,
    moved: Moved,
}

impl<Q: Query + ?Sized> Tick<'_, Q> {
    /// Fails if the character is inside something.
    #[inline(always)]
    fn run(&mut self) -> Result<(), Overlap> {
        self.count_down();
        self.character.velocity = self.character.velocity.clamp(Vec3::splat(-FASTEST), Vec3::splat(FASTEST));
        if let Some(platform) = &mut self.character.platform {
            self.character.velocity -= platform.velocity;
            self.extra += platform.velocity * self.dt - std::mem::take(&mut platform.carried);
        }
        // A change of up has made its floor a wall.
        if self.character.ground == Ground::Air {
            self.leave_floor();
        }
        let flies = self.character.mode == Mode::Fly;
        let swims = self.character.immersion >= 2 && self.character.coasting == 0.0;
        self.crouch(self.intent.crouch && !flies && !swims);
        if flies {
            self.change_platform(None);
            let flight = || steering::flying(self.character, self.settings, self.intent, self.dt);
            self.character.velocity = self.drive.velocity.unwrap_or_else(flight);
            self.drift(Ground::Air)?;
        } else {
            let wish = steering::level_wish(self.character, self.intent);
            if let Some(ladder) = self.ladder(wish) {
                self.climb(copied(wish), ladder)?;
            } else if swims {
                self.swim(copied(wish))?;
            } else {
                self.go_on_foot(wish)?;
            }
            self.take_ladder(wish);
        }
        if let Some(platform) = self.character.platform {
            self.character.velocity += platform.velocity;
            self.character.platform.take_if(|platform| platform.velocity == Vec3::ZERO);
        }
        self.measure_liquid();
        Ok(())
    }

    fn count_down(&mut self) {
        let (character, dt) = (&mut *self.character, self.dt);
        for timer in [&mut character.coasting, &mut character.jump_wanted, &mut character.jump_allowed] {
            *timer = (*timer - dt).max(0.0);
        }
        character.jump_spent &= self.intent.jump;
        if self.intent.jump && !character.jump_spent {
            character.jump_wanted = self.settings.jump_buffer + dt / 2.0;
        }
        let eased = character.step_offset / (1.0 + STEP_EASING * dt);
        character.step_offset = if eased.abs() < 1e-3 { 0.0 } else { eased };
    }

    /// The feet stay where they are. Standing up needs the room.
    fn crouch(&mut self, wanted: bool) {
        if wanted == self.character.crouched {
            return;
        }
        let shape = self.settings.shape(wanted);
        let centre = self.character.centre + Vec3::Y * (shape.half().y - self.body.shape.half().y);
        let headroom = Vec3::Y * 2.0 * (centre.y - self.character.centre.y);
        // Points, unlike a hull, can straddle a thin ceiling or floor.
        let fits = || {
            self.body.world.overlap(shape, centre, self.body.filter).is_none()
                && (!self.body.by_probes || self.body.sweep(self.character.centre, headroom) == Sweep::Clear)
        };
        let sinks_through = || {
            let (from, filter) = (self.character.centre, self.body.filter);
            self.body.by_probes && self.body.world.ray(from, centre - from, filter) != Sweep::Clear
        };
        let is_safe = if wanted { !sinks_through() } else { fits() };
        if is_safe {
            (self.character.centre, self.character.crouched, self.body.shape) = (centre, wanted, shape);
        }
    }

    fn measure_liquid(&mut self) {
        let (feet, eye) = (self.character.feet(self.settings), self.settings.eye_above_feet(self.character.crouched));
        let liquid_at = |height: f32| self.body.world.contents(feet + Vec3::Y * height, Layers::LIQUID);
        self.character.liquid = liquid_at(1.0 / 32.0);
        self.character.immersion = match self.character.liquid {
            Layers::NONE => 0,
            _ => 1 + [eye / 2.0, eye].into_iter().take_while(|&height| liquid_at(height) != Layers::NONE).count() as u8,
        };
    }

    /// It has been carried by the floor in this tick, and keeps its speed.
    fn leave_floor(&mut self) {
        if let Some(Floor { solid, velocity, spin, .. }) = self.character.floor.take() {
            self.character.platform = Some(Platform { solid, velocity, carried: Vec3::ZERO, spin });
        }
    }

    /// Makes its velocity relative to another solid, or to none, before it moves.
    fn change_platform(&mut self, hold: Option<&Hit>) {
        let old = self.character.inherited_velocity();
        self.character.platform =
            hold.map(|&Hit { solid, velocity, spin, .. }| Platform { solid, velocity, carried: Vec3::ZERO, spin });
        let gain = self.character.inherited_velocity() - old;
        (self.character.velocity, self.extra) = (self.character.velocity - gain, self.extra + gain * self.dt);
    }

    fn jump(&mut self) {
        match self.character.floor.filter(|floor| self.intent.crouch && floor.surface.has(SurfaceFlags::ONE_WAY)) {
            Some(floor) => {
                self.character.centre = self.body.sunk(self.character.centre, floor.normal, floor.velocity);
                self.moved.began = Moves::NONE.with(Move::Drop);
            }
            None => (self.character.velocity.y, self.moved.jumped) = (self.settings.jump_speed, true),
        }
        // A slope would have lifted it as its belt went along.
        self.extra.y += self.character.floor.map_or(0.0, |floor| floor.belt.y) * self.dt;
        self.leave_floor();
        let character = &mut *self.character;
        (character.jump_spent, character.jump_wanted, character.jump_allowed) = (self.intent.jump, 0.0, 0.0);
    }

    fn go_on_foot(&mut self, mut wish: Vec3) -> Result<(), Overlap> {
        let may_jump = self.character.floor.is_some() || self.character.jump_allowed > 0.0;
        if self.drive.weightless {
            self.character.velocity.y = self.drive.velocity.unwrap_or(self.character.velocity).y;
        }
        if may_jump && self.character.jump_wanted > 0.0 && !self.drive.weightless {
            self.jump();
        } else if self.character.velocity.y.max(self.extra.y) > 0.0 {
            self.leave_floor();
        }
        // Pushing at a steep slope must not hold a body up on it.
        if let Some(slope) = self.character.wall.filter(|wall| self.character.ground == Ground::Steep && wall.y > 0.1) {
            let downhill = slope.with_y(0.0).normalize_or_zero();
            wish -= downhill * (0.75 * wish.dot(downhill).min(0.0));
        }
        let level = self
            .drive
            .velocity
            .unwrap_or_else(|| steering::on_foot(self.character, self.settings, self.drive, wish, self.dt));
        (self.character.velocity.x, self.character.velocity.z) = (level.x, level.z);
        match self.character.floor {
            Some(floor) => self.walk(floor),
            None => self.fall(),
        }
    }

    fn walk(&mut self, floor: Floor) -> Result<(), Overlap> {
        let (from, normal) = (self.character.centre, floor.normal);
        let mut wanted = self.character.velocity.with_y(0.0) * self.dt;
        // Speed is measured along the slope.
        let rise = |level: Vec3| if normal.y < 1.0 { -level.dot(normal) / normal.y } else { 0.0 };
        if normal.y < 1.0 && wanted.length_squared() > 0.0 {
            // In WebAssembly, glam's `length` takes its root in software.
            wanted *= wanted.length_squared().sqrt() / wanted.with_y(rise(wanted)).length_squared().sqrt();
        }
        let wanted = wanted + self.extra.with_y(0.0);
        let slope_rise = rise(wanted);
        let travelled = self.travel(wanted, Some(&floor), true)?;
        self.character.velocity.y = 0.0;
        let (step, at) = (self.settings.step_height, self.character.centre);
        let reach = step + 2.0 * GAP + wanted.abs().max_element().min(step) + (at.y - from.y).max(0.0);
        let below =
            travelled.stepped_onto.map_or_else(|| self.body.below_walker(at, reach), |floor| Below::Floor(at, floor));
        match below {
            Below::Floor(at, new_floor) => {
                self.stand(at, new_floor);
                // Any change of height that the slopes at both ends do not explain is a step.
                let new_rise = -wanted.dot(new_floor.normal) / new_floor.normal.y;
                let (down, up) = (slope_rise.min(new_rise).min(0.0), slope_rise.max(new_rise).max(0.0));
                let [of_hull, of_floor] =
                    [0.0, new_floor.above_feet - floor.above_feet].map(|more| at.y - from.y + more);
                self.note_step(of_hull - of_hull.clamp(down, up));
                // A capsule rolls over an edge in several ticks, but its floor changes only once.
                self.moved.stepped = Some(of_floor - of_floor.clamp(down, up)).filter(|rise| rise.abs() >= LEAST_STEP);
            }
            Below::Inside(overlap) => return Err(overlap),
            Below::Steep | Below::Nothing => {
                self.leave_floor();
                self.character.ground = Ground::Air;
                if self.intent.forward < 0.0 {
                    self.back_onto_ladder(copied(wanted));
                }
            }
        }
        Ok(())
    }

    fn fall(&mut self) -> Result<(), Overlap> {
        let (from, pull) =
            (self.character.centre, if self.drive.weightless { 0.0 } else { self.settings.gravity * self.dt });
        // The mean of the speeds before and after gives the same arc at any tick rate.
        let wanted = (self.character.velocity - Vec3::Y * (pull / 2.0)) * self.dt + self.extra;
        self.character.velocity.y -= pull;
        let (velocity, inherited) = (self.character.velocity, self.character.inherited_velocity());
        let thrown_up = self.character.coasting > 0.0 && velocity.y > 0.0;
        let travelled = self.travel(wanted, None, !thrown_up)?;
        self.character.ground = Ground::Air;

        let (at, leans) = (self.character.centre, travelled.leans);
        let below = match (travelled.stepped_onto, travelled.landed) {
            (Some(floor), _) => {
                self.note_step(at.y - from.y - wanted.y);
                if velocity.y > 0.0 { Below::Nothing } else { Below::Floor(at, floor) }
            }
            (None, true) => self.body.below(at, self.settings.step_height + 2.0 * GAP),
            (None, false) if leans && velocity.y <= 0.0 => self.body.below_faller(at, 0.02),
            (None, false) if leans => Below::Steep,
            (None, false) => Below::Nothing,
        };
        match below {
            Below::Floor(at, floor) => {
                // What an edge turned of the fall into level speed would carry it off again.
                let level = if leans {
                    velocity + inherited
                } else {
                    self.character.velocity + self.character.inherited_velocity()
                };
                self.character.velocity = (level - floor.velocity).with_y(0.0);
                self.moved.landed = Some((floor.velocity.y - inherited.y - velocity.y).max(0.0));
                self.stand(at, floor);
            }
            Below::Steep => {
                self.character.ground = Ground::Steep;
                // Wedged between slopes it has no floor, but must still be able to jump out.
                if travelled.walls > 1 && wanted.y < 0.0 && at.y - from.y > 0.05 * wanted.y {
                    self.character.jump_allowed = 1.5 * self.dt;
                }
            }
            Below::Inside(overlap) => return Err(overlap),
            Below::Nothing => {}
        }
        Ok(())
    }

    /// Moves by the velocity, with no gravity and no floor.
    fn drift(&mut self, ground: Ground) -> Result<(), Overlap> {
        let (from, wanted) = (self.character.centre, self.character.velocity * self.dt + self.extra);
        if wanted.length_squared() < 1e-12 {
            self.body.world.overlap(self.body.shape, from, self.body.filter).map_or(Ok(()), Err)?;
        }
        if self.travel(wanted, None, false)?.stepped_onto.is_some() {
            self.note_step(self.character.centre.y - from.y - wanted.y);
        }
        (self.character.floor, self.character.ground) = (None, ground);
        Ok(())
    }

    /// Slides, or steps where that gets further, and turns the velocity along what was met.
    #[inline(always)]
    fn travel(&mut self, wanted: Vec3, floor: Option<&Floor>, may_land: bool) -> Result<Travelled, Overlap> {
        let from = self.character.centre;
        let mut path = Path::at(from, floor.map(|floor| floor.normal));
        // Nothing would bring it down from a steep slope that turned a level drive upwards.
        let is_level = floor.is_none() && may_land && self.drive.is_level();
        if is_level {
            path.ground = Some(Vec3::Y);
        }
        let pressed = self.character.wall.filter(|wall| wall.dot(wanted) < -1e-3 * wanted.abs().element_sum());
        if let Some(normal) = pressed
            && let Some(wall) = self.body.high_wall(from, normal)
        {
            note(&mut self.contacts, &wall);
            path.meet(wall);
        }
        let known_high = path.walls().len();
        self.body.slide_on(&mut path, wanted, may_land, |hit| note(&mut self.contacts, hit));
        path.inside.map_or(Ok(()), Err)?;
        let mut stepped_onto = None;
        if path.walls().len() > known_high
            && let Some(low_wall) = self.body.low_wall(&path.walls()[known_high..])
            && let Some(step) = self.try_step(copied(wanted), floor, &path, low_wall)
        {
            (path, stepped_onto) = (step.path, step.floor);
            self.contacts.iter_mut().for_each(|contacts| contacts.clear());
            path.first_wall.iter().for_each(|wall| note(&mut self.contacts, wall));
        }

        let velocity = self.character.velocity;
        (self.character.centre, self.character.velocity) = (path.at, path.steer(velocity));
        self.moved.wall = path.first_wall.filter(|wall| !self.body.is_walkable(wall.normal));
        self.character.wall = self.moved.wall.map(|wall| wall.normal);
        if let Some(wall) = &self.moved.wall {
            let own = floor.map_or_else(|| self.character.inherited_velocity(), |floor| floor.velocity);
            let (normal, closing) = (wall.normal, (wall.velocity - own).dot(wall.normal));
            self.moved.impact = (closing - velocity.dot(normal)).max(0.0);
            if closing != 0.0 && !wall.layers.meets(Layers::CHARACTER) {
                // What comes at one who stands has pushed already, and a loose body never throws it.
                let pushes = floor.is_none() && !wall.layers.meets(SOFT);
                if (closing < 0.0 || pushes) && floor.is_none_or(|floor| floor.solid != wall.solid) {
                    self.keep_pace(&path, copied(velocity), normal * closing);
                }
            }
        }
        let (walls, leans) = (path.walls().len(), path.walls().iter().any(|(normal, _)| normal.y > 0.01));
        Ok(Travelled {
            stepped_onto,
            landed: path.ground.is_some_and(|ground| !is_level || ground != Vec3::Y),
            leans,
            walls,
        })
    }

    /// Turns a velocity along walls of which the first moves, relative to what carries it, at `pace`.
    #[cold]
    fn keep_pace(&mut self, path: &Path, velocity: Vec3, pace: Vec3) {
        self.character.velocity = path.steer(velocity - pace);
        match &mut self.character.platform {
            Some(platform) => platform.velocity += pace,
            None => self.character.velocity += pace,
        }
    }

    fn try_step(&self, wanted: Vec3, floor: Option<&Floor>, blocked: &Path, low_wall: Vec3) -> Option<Step> {
        let from = self.character.centre;
        // Stepping in mid-leap would add to its height. Leaping up a flight of stairs is the exception.
        let leaps = floor.is_none() && wanted.y > 0.0 && matches!(self.character.ground, Ground::Air | Ground::Steep);
        if leaps && !matches!(self.body.below(from, self.settings.step_height), Below::Floor(..)) {
            return None;
        }
        self.body.step(from, wanted, floor, blocked, low_wall)
    }

    fn stand(&mut self, at: Vec3, floor: Floor) {
        let character = &mut *self.character;
        (character.centre, character.floor, character.ground) = (at, Some(floor), Ground::Ground);
        (character.platform, character.jump_allowed) = (None, self.settings.coyote_time + self.dt / 2.0);
    }

    fn note_step(&mut self, rise: f32) {
        if rise.abs() >= LEAST_STEP {
            let most = 1.5 * self.settings.step_height;
            self.character.step_offset = (self.character.step_offset - rise).clamp(-most, most);
            self.moved.stepped = Some(rise);
        }
    }
}

#[inline(always)]
fn note(contacts: &mut Option<&mut Contacts>, hit: &Hit) {
    if let Some(contacts) = contacts {
        contacts.add(hit.into());
    }
}
