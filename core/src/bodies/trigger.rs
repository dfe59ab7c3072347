//! Things that happen when a character or a rigid body enters a volume, or when something else fires them.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Character, CharacterSettings, Gravity, SettingError};
use crate::{
    bodies::limits,
    collision::{Id, Layers},
    level::Spawn,
};

/// What a trigger does to the character or the rigid body that set it off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing: it only fires its targets, and tells the host.
    #[default]
    None,
    /// Sets its velocity, in metres a second.
    Push(f32, f32, f32),
    /// Throws it, as a jump pad does: at the velocity that would peak at `to` if it started from `from`.
    Throw {
        /// The top of the arc. With several, one is picked at random.
        to: Arc<[Vec3]>,
        /// Left out, the middle of the trigger's volume.
        #[serde(default)]
        from: Option<Vec3>,
    },
    /// Moves it elsewhere.
    Teleport {
        /// Where to. With several, one is picked at random.
        to: Arc<[Spawn]>,
        /// Metres a second at which it comes out.
        #[serde(default)]
        speed: f32,
    },
    /// Takes this much of its 100 health each time. A body has none.
    Hurt(f32),
    /// Changes which way everything falls. It needs nobody to set it off.
    Gravity(Gravity),
    /// Changes which way it alone falls, until it respawns.
    OwnGravity(Gravity),
}

impl Effect {
    /// Refuses numbers that are not finite, and lists that are empty.
    pub fn validate(&self) -> Result<(), SettingError> {
        let some = |count: usize| limits::count("to", count, limits::MOST as usize);
        match self {
            Self::None => Ok(()),
            &Self::Push(x, y, z) => limits::vector("the push", Vec3::new(x, y, z)),
            Self::Throw { to, from } => {
                some(to.len())?;
                to.iter().chain(from).try_for_each(|&point| limits::vector("a point of the throw", point))
            }
            Self::Teleport { to, speed } => {
                some(to.len()).and(limits::size("speed", *speed))?;
                to.iter().try_for_each(|spawn| limits::vector("at", spawn.at).and(limits::number("yaw", spawn.yaw)))
            }
            Self::Hurt(damage) => limits::size("the damage", *damage),
            Self::Gravity(gravity) | Self::OwnGravity(gravity) => gravity.validate(),
        }
    }

    /// Moves every place that it names.
    pub(crate) fn shift(&mut self, by: Vec3) {
        match self {
            Self::Throw { to, from } => (*to, *from) = (to.iter().map(|&to| to + by).collect(), from.map(|at| at + by)),
            Self::Teleport { to, .. } => *to = to.iter().map(|to| Spawn::new(to.at + by, to.yaw)).collect(),
            Self::Gravity(gravity) | Self::OwnGravity(gravity) => *gravity = gravity.shifted(by),
            _ => {}
        }
    }

    /// Throws a character that touches a pad. The velocity is set on each touch, so a deep volume would carry it far
    /// over the target: one that is rising is let go a little above `from`.
    pub(crate) fn throw(character: &mut Character, settings: &CharacterSettings, from: Vec3, to: Vec3) {
        const LET_GO: f32 = 0.75;
        let own = |vector: Vec3| character.orientation().conjugate() * vector;
        if let Some(velocity) = Self::throw_velocity(own(from), own(to), settings.gravity) {
            let now = own(character.velocity);
            let under_way = now.with_y(0.0).distance(velocity.with_y(0.0)) < 2.0
                && now.y > 0.5 * velocity.y
                && own(character.feet(settings) - from).y > LET_GO;
            if !under_way {
                character.launch(character.orientation() * velocity);
            }
        }
    }

    /// The velocity that peaks at `to` when thrown from `from`. `None` unless `to` is higher.
    pub(crate) fn throw_velocity(from: Vec3, to: Vec3, gravity: f32) -> Option<Vec3> {
        let way = to - from;
        let seconds = libm::sqrtf(2.0 * way.y / gravity);
        Some((way / seconds).with_y(gravity * seconds)).filter(|velocity| velocity.is_finite())
    }
}

/// Goes off for each character or rigid body in its volume that is on one of its layers, and whenever it is fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("Area3D", "sensor"))]
pub struct Trigger {
    /// What it does to that one.
    pub effect: Effect,
    /// The movers and triggers that it fires. On a sliding mover, it goes off when that reaches its far end.
    pub targets: Vec<Id>,
    /// Seconds before they are fired.
    pub delay: f32,
    /// Seconds before it can go off again. Negative, it goes off only once.
    pub wait: f32,
    /// Whether it does nothing for now.
    pub off: bool,
    /// Whether firing it switches it on or off instead.
    pub toggles: bool,
    /// Who sets it off. By default only characters, who all count as on `character`.
    #[serde(default = "characters")]
    pub layers: Layers,
    /// The tick in which it last went off.
    pub(crate) last: Option<u64>,
    #[serde(default)]
    pub(crate) firing: Firing,
}

fn characters() -> Layers {
    Layers::CHARACTER
}

impl Default for Trigger {
    fn default() -> Self {
        Self {
            effect: Effect::None,
            targets: Vec::new(),
            delay: 0.0,
            wait: 0.0,
            off: false,
            toggles: false,
            layers: characters(),
            last: None,
            firing: Firing::All,
        }
    }
}

/// How a map's trigger fires its targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Firing {
    #[default]
    All,
    /// One of them, picked at random.
    One,
    /// All of them every `wait` seconds. Firing it starts or stops that.
    Timer,
    /// On a train: each when it reaches the stop of that index.
    ByStop,
}

impl Trigger {
    /// A trigger that goes off on every tick that it is touched.
    pub fn new(effect: Effect, targets: impl IntoIterator<Item = Id>) -> Self {
        Self { effect, targets: targets.into_iter().collect(), ..Self::default() }
    }

    /// Refuses numbers that are not finite.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.effect.validate().and(limits::size("delay", self.delay)).and(limits::number("wait", self.wait))
    }

    /// Whether it is off, or has had its one turn.
    pub(crate) fn is_idle(&self) -> bool {
        self.off || self.wait < 0.0 && self.last.is_some()
    }

    /// Whether it goes off at this tick. Within one tick it does so for everyone or for no one.
    pub(crate) fn goes_off(&mut self, tick: u64, dt: f32) -> bool {
        let rested = |last: u64| {
            last == tick || (self.wait >= 0.0 && (tick.saturating_sub(last) as f32 + 0.5) * dt >= self.wait)
        };
        let ready = !self.off && self.last.is_none_or(rested);
        if ready {
            self.last = Some(tick);
        }
        ready
    }
}
