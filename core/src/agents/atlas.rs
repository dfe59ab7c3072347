//! The cache of surveyed tiles.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec2, Vec3};

use super::{
    Budget, Chart, Ledger, Navigator, World,
    graph::MOST_SWEEPS,
    ledger::{Key, MOST_TILES},
    search::{Mark, Search},
    site::Site,
    survey::{COMPASS, LeapSurvey, Leaps, Portal, Tile, TileSurvey},
};
use crate::{
    bodies::{CharacterSettings, Handling},
    collision::Layers,
    formats::stored::Fnv,
    internal::with,
    math::Bounds,
};

/// The most sets of settings whose keys are remembered.
const MOST_KINDS: usize = 256;

/// This tick's budget is spent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Later;

/// The box of the world that something depends on, and the world's stamp for that.
pub(super) type Reach = (Bounds, u64);

/// A tile in the cache.
#[derive(Default)]
pub(super) struct Slot {
    pub at: IVec2,
    pub reach: Option<Reach>,
    pub tile: Tile,
    /// For each side: the next tile's slot, and the portals to it.
    pub seams: [Option<(u32, Vec<Portal>)>; 4],
    /// By the last two parts of their keys, each with the box that it depends on.
    pub leaps: BTreeMap<(u64, u32), (Reach, Leaps)>,
    /// What the last search made of each region.
    pub marks: Vec<Mark>,
    /// The last navigator that was let use it, and the last search that came to it.
    pub session: u64,
    pub search: u64,
}

/// The tiles of one size of body in one chart. The maps are only looked up, so their order does not matter.
#[derive(Default)]
pub(super) struct Atlas {
    pub slots: Vec<Slot>,
    pub free: Vec<u32>,
    pub places: HashMap<IVec2, u32>,
    /// By slot and portal: where a walk through one that slides is turned aside, if it is.
    pub bends: BTreeMap<(u32, u32), Option<Vec3>>,
    /// The surveys that are under way, each with the steps that it has had.
    pub tile_surveys: HashMap<Key, (TileSurvey, u32, Reach)>,
    pub leap_surveys: HashMap<Key, (LeapSurvey, u32, Reach)>,
}

impl Atlas {
    fn retain(&mut self, mut keeps: impl FnMut(&mut Slot) -> bool) {
        for index in 0..self.slots.len() {
            if self.slots[index].reach.is_none() || keeps(&mut self.slots[index]) {
                continue;
            }
            let at = std::mem::take(&mut self.slots[index]).at;
            self.places.remove(&at);
            self.free.push(index as u32);
            self.bends.extract_if((index as u32, 0)..=(index as u32, u32::MAX), |_, _| true).for_each(drop);
            for (side, step) in COMPASS.into_iter().enumerate() {
                if let Some(&other) = self.places.get(&(at + step)) {
                    self.slots[other as usize].seams[(side + 2) % 4] = None;
                }
            }
        }
    }
}

/// Some settings, cut down to what walks depend on and to what leaps do, each with its hash.
struct Kind {
    settings: CharacterSettings,
    chart: Chart,
    walks: (CharacterSettings, u64),
    leaps: (CharacterSettings, u64),
}

impl Kind {
    fn new(settings: &CharacterSettings, chart: Chart) -> Self {
        let collides_with = settings.collides_with.without(Layers::CHARACTER);
        let (plain, own) = (CharacterSettings::modern(), settings.clone());
        let leaps = with!(
            settings.clone(),
            layers = Layers::NONE,
            collides_with = collides_with,
            strength = 0.0,
            fly_speed = 0.0,
            sprint_speed = 0.0,
            turn_speed = 0.0,
            turns_with_floor = false
        );
        let walks = with!(
            plain,
            hull = own.hull,
            probes = own.probes,
            width = own.width,
            height = own.height,
            crouch_height = own.crouch_height,
            eye_height = own.eye_height,
            crouch_eye_height = own.crouch_eye_height,
            step_height = own.step_height,
            slope_limit = own.slope_limit,
            collides_with = collides_with,
            handling = Handling::Direct,
            speed = 8.0 * own.width,
            crouch_speed = 8.0 * own.width,
            swim_speed = 8.0 * own.width,
            gravity = 12.0 * own.height
        );
        let keyed = |body: CharacterSettings| {
            let key = Fnv::of_value(&(&body, chart)) | 1;
            (body, key)
        };
        Self { settings: settings.clone(), chart, walks: keyed(walks), leaps: keyed(leaps) }
    }
}

/// All that has been surveyed, for every body. It can be rebuilt, and never changes what a mind does.
#[derive(Default)]
pub(crate) struct Atlases {
    kinds: Vec<Kind>,
    atlases: BTreeMap<u64, Atlas>,
    search: Search,
    sessions: u64,
}

impl Atlases {
    /// Finds ways for a body. With no budget it surveys all that it needs, and changes no state.
    pub fn navigator<'a, 'b>(
        &'a mut self,
        world: World<'a>,
        (settings, chart): (&CharacterSettings, Chart),
        budget: Option<&'a mut Budget<'b>>,
    ) -> Navigator<'a, 'b> {
        let known = self.kinds.iter().position(|kind| kind.chart == chart && kind.settings == *settings);
        let index = known.unwrap_or_else(|| {
            self.kinds.drain(..self.kinds.len().saturating_sub(MOST_KINDS));
            self.kinds.push(Kind::new(settings, chart));
            self.kinds.len() - 1
        });
        let Kind { walks, leaps, .. } = &self.kinds[index];
        self.sessions += 1;
        Navigator {
            site: Site::new(world, &walks.0, chart),
            leap_site: Site::new(world, &leaps.0, chart),
            keys: [walks.1, leaps.1],
            atlas: self.atlases.entry(walks.1).or_default(),
            search: &mut self.search,
            session: self.sessions,
            budget,
            work: 0,
            most_work: MOST_SWEEPS,
        }
    }

    /// Whether it has had to do with a body.
    pub fn knows(&self, settings: &CharacterSettings) -> bool {
        self.kinds.iter().any(|kind| kind.settings == *settings)
    }

    /// Forgets what depends on any of some boxes, unless there is a world that still agrees with it.
    pub fn forget(&mut self, boxes: &[Bounds], world: Option<&World>) {
        let stays = |(bounds, stamp): Reach| {
            !boxes.iter().any(|other| other.touches(bounds)) || world.is_some_and(|world| world.stamp(bounds) == stamp)
        };
        for atlas in self.atlases.values_mut() {
            atlas.tile_surveys.retain(|_, survey| stays(survey.2));
            atlas.leap_surveys.retain(|_, survey| stays(survey.2));
            atlas.retain(|slot| {
                slot.leaps.retain(|_, leaps| stays(leaps.0));
                slot.reach.is_some_and(stays)
            });
        }
    }

    /// Whether a host's own queries have left much more in it than minds can need.
    pub fn is_overfull(&self) -> bool {
        self.atlases.values().map(|atlas| atlas.places.len() + 1).sum::<usize>() > 2 * MOST_TILES
    }

    /// Forgets all that a ledger does not list.
    pub fn keep_only(&mut self, ledger: &Ledger) {
        self.atlases.retain(|&walks, atlas| {
            atlas.tile_surveys.retain(|&key, _| ledger.find(key).is_ok());
            atlas.leap_surveys.retain(|&key, _| ledger.find(key).is_ok());
            atlas.retain(|slot| {
                slot.leaps.retain(|&(leaps, part), _| ledger.find(Key(walks, slot.at.into(), leaps, part)).is_ok());
                ledger.has_tile(walks, slot.at)
            });
            !(atlas.places.is_empty() && atlas.tile_surveys.is_empty())
        });
    }
}
