//! Colliding and sensing by a rig of points.

use std::sync::Arc;

use glam::{Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::{Character, CharacterSettings, SettingError, limits};
use crate::{
    collision::{Filter, GAP, Hit, Layers, Overlap, Query, Shape, SolidId, SurfaceFlags, Sweep},
    math::{Bounds, MAP_UNITS_PER_METRE},
};

/// Marks a hit by a probe that is not a foot: the rig may rest there, but not step up onto it.
pub(super) const PERCH: SurfaceFlags = SurfaceFlags(1 << 31);
const MOST_PROBES: usize = 64;

/// One point of a rig. It keeps to the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// Metres from the eye.
    pub at: Vec3,
    /// Where its feeler starts, in metres from the eye. A probe that is in a solid pushes the body back this way.
    pub from: Vec3,
}

impl Probe {
    pub(super) fn is_foot(&self) -> bool {
        (self.from - self.at).normalize_or_zero().y > 0.7
    }
}

/// Which rig a body collides by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Probes {
    /// None: its hull is swept.
    #[default]
    Off,
    /// [`ProbeRig::classic`].
    Classic,
    /// [`ProbeRig::fitted`] to the body.
    Fitted,
    /// Up to 64 probes of your own.
    Custom(Arc<[Probe]>),
}

impl Probes {
    /// The rig for a body with these settings, if it has one.
    pub fn rig(&self, settings: &CharacterSettings) -> Option<ProbeRig> {
        match self {
            Self::Off => None,
            Self::Classic => Some(ProbeRig::classic()),
            Self::Fitted => Some(ProbeRig::fitted(settings)),
            Self::Custom(probes) => Some(ProbeRig::new(probes.iter().copied())),
        }
    }

    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        let Self::Custom(probes) = self else { return Ok(()) };
        limits::count("probes", probes.len(), MOST_PROBES)?;
        probes.iter().try_for_each(|probe| {
            limits::vector("probes.at", probe.at)?;
            let fits = (0.01..=1000.0).contains(&probe.at.distance(probe.from));
            fits.then_some(()).ok_or_else(|| limits::refusal("a probe's `from` must be 0.01 to 1000 m from its `at`"))
        })
    }
}

/// Points round an eye. Making or cloning one allocates nothing.
#[derive(Clone, Debug)]
pub struct ProbeRig {
    probes: [Probe; MOST_PROBES],
    count: usize,
}

/// What one probe feels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProbeReading {
    /// Where it is, in the world.
    pub at: Vec3,
    /// The level's leaf there, if the reading came from a simulation.
    pub leaf: Option<usize>,
    /// The normal of what it touches.
    pub contact: Option<Vec3>,
}

/// What a rig feels round a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Senses {
    /// What the feet touch.
    pub ground: Option<Hit>,
    /// What a side touches.
    pub wall: Option<Hit>,
    /// What the head touches.
    pub ceiling: Option<Hit>,
    /// Whether it has ground under it, but a drop of more than a step a little way ahead.
    pub ledge_ahead: bool,
}

impl ProbeRig {
    /// A rig of the first 64 of these probes.
    pub fn new(probes: impl IntoIterator<Item = Probe>) -> Self {
        let mut rig = Self { probes: [Probe { at: Vec3::ZERO, from: Vec3::ZERO }; MOST_PROBES], count: 0 };
        for (place, probe) in rig.probes.iter_mut().zip(probes) {
            (*place, rig.count) = (probe, rig.count + 1);
        }
        rig
    }

    /// The classic 16 points: a body 60 map units wide, with its eye 70 above the floor and 20 below its crown.
    pub fn classic() -> Self {
        let unit = 1.0 / MAP_UNITS_PER_METRE;
        let sides = [-15.0, 0.0, 15.0].map(|height| height * unit);
        Self::laid_out(30.0 * unit, 10.0 * unit, sides, 2.0 * unit, [20.0, -50.0, -70.0].map(|height| height * unit))
    }

    /// The classic layout, stretched to fill a body: its sides run from where they clear a flight of 45 degrees
    /// to just below the crown.
    pub fn fitted(settings: &CharacterSettings) -> Self {
        let (reach, crown, soles) = (settings.width / 2.0, settings.height - settings.eye_height, -settings.eye_height);
        let (knees, margin) = (soles + settings.step_height.max(0.02), settings.height / 32.0);
        let (low, high) = ((knees + reach).min(soles + 0.6 * settings.height).max(knees) + margin, crown - margin);
        Self::laid_out(reach, reach / 3.0, [low, (low + high) / 2.0, high], reach / 15.0, [crown, knees, soles])
    }

    fn laid_out(reach: f32, stagger: f32, sides: [f32; 3], tip: f32, [crown, knees, soles]: [f32; 3]) -> Self {
        let rings = sides.into_iter().zip([-stagger, 0.0, stagger]).flat_map(|(y, aside)| {
            [-reach, reach].into_iter().flat_map(move |out| {
                [
                    Probe { at: vec3(out, y, aside), from: vec3(0.0, y, aside) },
                    Probe { at: vec3(aside, y, out), from: vec3(aside, y, 0.0) },
                ]
            })
        });
        let upright = |y: f32, from: f32| [-tip, tip].map(|z| Probe { at: vec3(tip, y, z), from: vec3(tip, from, z) });
        Self::new(rings.chain(upright(crown, sides[1])).chain(upright(soles, knees)))
    }

    /// Its points.
    pub fn probes(&self) -> &[Probe] {
        &self.probes[..self.count]
    }

    /// The rig as a character wears it now, squashed by a crouch, and where its eye then is.
    pub fn worn_by(&self, character: &Character, settings: &CharacterSettings) -> (Self, Vec3) {
        let squash = vec3(1.0, character.shape(settings).half().y / settings.shape(false).half().y, 1.0);
        let probes = self.probes().iter().map(|probe| Probe { at: probe.at * squash, from: probe.from * squash });
        (Self::new(probes), character.feet(settings) + Vec3::Y * settings.eye_height * squash.y)
    }

    /// Where each probe is for an eye, and what it touches or is within `margin` metres of.
    pub fn read<'a>(
        &'a self,
        eye: Vec3,
        margin: f32,
        world: &'a (impl Query + ?Sized),
        filter: Filter<'a>,
    ) -> impl Iterator<Item = ProbeReading> + 'a {
        self.probes().iter().map(move |probe| {
            let contact = feel(probe, eye, margin, world, filter).map(|hit| hit.normal);
            ProbeReading { at: eye + probe.at, leaf: None, contact }
        })
    }

    /// What is within `margin` metres of a body, and whether the ground ends at `ahead`, an offset from it.
    pub fn sense(&self, eye: Vec3, margin: f32, ahead: Vec3, world: &(impl Query + ?Sized), filter: Filter) -> Senses {
        let (mut senses, mut ground_ahead) = (Senses::default(), false);
        for probe in self.probes() {
            let sense = match (probe.from - probe.at).normalize_or_zero().y {
                0.7.. => &mut senses.ground,
                ..-0.7 => &mut senses.ceiling,
                _ => &mut senses.wall,
            };
            *sense = sense.or_else(|| feel(probe, eye, margin, world, filter));
            if probe.is_foot() {
                ground_ahead |=
                    world.ray(eye + ahead + probe.from, (probe.at - probe.from) * 2.0, filter) != Sweep::Clear;
            }
        }
        Senses { ledge_ahead: senses.ground.is_some() && !ground_ahead, ..senses }
    }

    /// The world as this rig meets it: a sweep of any shape becomes a sweep of the rig, with its eye at the centre.
    pub fn meeting<Q: Query + ?Sized>(self, world: &Q) -> impl Query {
        Rigged { rig: self, world, body: None }
    }
}

fn feel(probe: &Probe, eye: Vec3, margin: f32, world: &(impl Query + ?Sized), filter: Filter) -> Option<Hit> {
    let feeler = probe.at - probe.from;
    match world.ray(eye + probe.from, feeler + feeler.normalize_or_zero() * margin, filter) {
        Sweep::Hit(hit) => Some(hit),
        _ => None,
    }
}

/// A world in which hulls are rigs. Rays stay rays.
pub(super) struct Rigged<'a, Q: ?Sized> {
    rig: ProbeRig,
    world: &'a Q,
    /// The standing height and eye height of the body that wears the rig. A crouch squashes it.
    body: Option<(f32, f32)>,
}

impl<'a, Q: Query + ?Sized> Rigged<'a, Q> {
    #[inline]
    pub fn of(settings: &CharacterSettings, world: &'a Q) -> Option<Self> {
        let body = Some((2.0 * settings.shape(false).half().y, settings.eye_height));
        settings.probes.rig(settings).map(|rig| Self { rig, world, body })
    }

    /// How deep a probe that is in a solid really is, along its feeler.
    fn push_back(&self, root: Vec3, tip: Vec3, overlap: Overlap, filter: Filter) -> Overlap {
        match self.world.ray(root, tip - root, filter) {
            Sweep::Hit(hit) => {
                let depth = (root.distance(tip) * (1.0 - hit.fraction) - GAP).max(0.0);
                Overlap { depth, normal: (root - tip).normalize(), solid: hit.solid, layers: hit.layers }
            }
            _ => overlap,
        }
    }

    /// A thin solid that moves can get past a probe without ever holding it, and is then across its feeler.
    fn cut_by_mover(&self, root: Vec3, tip: Vec3, filter: Filter) -> Sweep {
        let Sweep::Hit(hit @ Hit { solid: SolidId::Entity(_), .. }) = self.world.ray(root, tip - root, filter) else {
            return Sweep::Clear;
        };
        let depth = (root - tip).dot(hit.normal) * (1.0 - hit.fraction) - hit.gap;
        let overlap = Overlap { depth, normal: hit.normal, solid: hit.solid, layers: hit.layers };
        if depth > 0.0 { Sweep::Inside(overlap) } else { Sweep::Clear }
    }
}

impl<Q: Query + ?Sized> Query for Rigged<'_, Q> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        if shape == Shape::POINT {
            return self.world.ray(from, motion, filter);
        }
        let half = shape.half().y;
        let (squash, eye) =
            self.body.map_or((1.0, 0.0), |(height, eye)| (2.0 * half / height, 2.0 * half * eye / height - half));
        let place = |offset: Vec3| from + offset.with_y(eye + offset.y * squash);
        let bounds = Bounds::of(self.rig.probes().iter().map(|probe| place(probe.at)).chain([from]));
        let around = Shape::Box { half: bounds.size() / 2.0 + 2.0 * GAP };
        if self.world.sweep(around, bounds.centre(), motion, filter) == Sweep::Clear {
            return Sweep::Clear;
        }

        // The centre is swept too, so that a thin wall that slips between the probes still cannot pass through it.
        let mut first = self.world.ray(from, motion, filter);
        if let Sweep::Hit(hit) = &mut first {
            hit.surface.0 |= PERCH.0;
        }
        for probe in self.rig.probes() {
            // Placed once, to avoid the compiler bug in docs/testing.md.
            let tip = place(probe.at);
            let sweep = match self.world.ray(tip, motion, filter) {
                Sweep::Inside(overlap) => Sweep::Inside(self.push_back(place(probe.from), tip, overlap, filter)),
                Sweep::Hit(hit) if !probe.is_foot() => {
                    Sweep::Hit(Hit { surface: SurfaceFlags(hit.surface.0 | PERCH.0), ..hit })
                }
                Sweep::Clear if motion == Vec3::ZERO => self.cut_by_mover(place(probe.from), tip, filter),
                sweep => sweep,
            };
            let sooner = match (&first, &sweep) {
                (Sweep::Inside(old), Sweep::Inside(new)) => new.depth > old.depth,
                (Sweep::Inside(_), _) | (_, Sweep::Clear) => false,
                (Sweep::Hit(old), Sweep::Hit(new)) => new.fraction <= old.fraction,
                _ => true,
            };
            if sooner {
                first = sweep;
            }
        }
        first
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.world.contents(point, among)
    }
}
