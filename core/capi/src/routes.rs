//! Paths, minds, and what a host tells routes.

use std::{mem::MaybeUninit, sync::Arc};

use gardariki_core::{
    agents::{Corner, Goal, Mark, Mind, MindSettings, Reaction},
    bodies::CharacterSettings,
    collision::Id,
    glam::Vec3,
    simulation::{Command, Refusal, Routes, Simulation},
};

use crate::{
    GK_NO_ID, GkSimulation, GkStatus, GkVec3,
    boundary::{array, fill, sized, write_some},
    entities::{apply, component},
    simulation::answer,
    status::{Outcome, bad_value, guarded},
};

/// On foot, over slopes and steps and through doors.
pub const GK_WAY_WALK: u32 = 0;
/// Crouched.
pub const GK_WAY_CROUCH: u32 = 1;
/// Through water.
pub const GK_WAY_SWIM: u32 = 2;
/// Off an edge, or down through a one-way floor.
pub const GK_WAY_DROP: u32 = 3;
/// Onto a ledge or over a gap.
pub const GK_WAY_JUMP: u32 = 4;
/// Up a ladder, out of water, or by a mantle.
pub const GK_WAY_CLIMB: u32 = 5;
/// By a jump pad.
pub const GK_WAY_PAD: u32 = 6;
/// By a teleporter.
pub const GK_WAY_TELEPORT: u32 = 7;
/// On a lift or a moving platform.
pub const GK_WAY_RIDE: u32 = 8;
/// By a link of your own.
pub const GK_WAY_LINK: u32 = 9;

/// A point at which a path turns, or changes its way of travelling.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkCorner {
    /// Where the feet are.
    pub at: GkVec3,
    /// A GK_WAY_ constant: how it is reached from the corner before.
    pub way: u32,
}

impl From<Corner> for GkCorner {
    fn from(corner: Corner) -> Self {
        Self { at: corner.at.into(), way: corner.way as u32 }
    }
}

fn routes(simulation: &mut Simulation, like: u32) -> Outcome<Routes<'_>> {
    let body: Arc<CharacterSettings> = match like {
        GK_NO_ID => Arc::new(simulation.stage().usual_character().clone()),
        id => component(simulation, id)?,
    };
    Ok(simulation.routes(&body))
}

/// Finds a path for a body `like` a character's, or with GK_NO_ID the level's usual one. Each point is the floor at or
/// near it. `count` gets the number of its corners, which is 0 if there is no way, and the first `room` go to `corners`.
/// So with no room it says whether one place reaches another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_path(
    simulation: GkSimulation,
    like: u32,
    from: GkVec3,
    to: GkVec3,
    corners: *mut GkCorner,
    room: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> GkStatus {
    answer(simulation, (count, "count"), |simulation| {
        let path = routes(simulation, like)?.path(from, to).unwrap_or_default();
        // SAFETY: the caller vouches for the room.
        unsafe { write_some(path.corners.into_iter().map(GkCorner::from), corners, room, "corners") }
    })
}

/// A place on the routes, if there is one.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkPlace {
    /// Whether there is.
    pub found: bool,
    /// Where the feet are.
    pub at: GkVec3,
}

impl From<Option<Vec3>> for GkPlace {
    fn from(place: Option<Vec3>) -> Self {
        Self { found: place.is_some(), at: place.unwrap_or_default().into() }
    }
}

/// Finds the nearest place where such a body can stand or swim, `within` some metres of a point.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_nearest_place(
    simulation: GkSimulation,
    like: u32,
    point: GkVec3,
    within: f32,
    place: Option<&mut MaybeUninit<GkPlace>>,
) -> GkStatus {
    answer(simulation, (place, "place"), |simulation| Ok(routes(simulation, like)?.nearest(point, within).into()))
}

/// Picks a place that such a body can walk to from a point, within `radius` metres of it. The seed alone decides which.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_random_place(
    simulation: GkSimulation,
    like: u32,
    point: GkVec3,
    radius: f32,
    seed: u64,
    place: Option<&mut MaybeUninit<GkPlace>>,
) -> GkStatus {
    answer(simulation, (place, "place"), |simulation| {
        Ok(routes(simulation, like)?.random_near(point, radius, seed).into())
    })
}

/// It stands where it is.
pub const GK_GOAL_STAY: u32 = 0;
/// It goes to the first of `points`, and stays there.
pub const GK_GOAL_GO_TO: u32 = 1;
/// It visits `points` in turn, for ever.
pub const GK_GOAL_PATROL: u32 = 2;
/// It goes to one place after another, all over the level.
pub const GK_GOAL_ROAM: u32 = 3;
/// It keeps near the character `followed`, seen or not.
pub const GK_GOAL_FOLLOW: u32 = 4;

/// What a mind is told to do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkMindSettings {
    /// Set by gk_mind_settings_default.
    pub size: usize,
    /// A GK_GOAL_ constant.
    pub goal: u32,
    /// Whom it follows.
    pub followed: u32,
    /// Where it goes.
    pub points: *const GkVec3,
    /// How many `points` there are.
    pub point_count: usize,
    /// The characters of whom it chases the nearest that it sees.
    pub watched: *const u32,
    /// How many `watched` there are.
    pub watched_count: usize,
    /// Whether it flees instead. It must then watch only one.
    pub flees: bool,
    /// The part of its top speed at which it pursues its goal, from 0.05 to 1.
    pub pace: f32,
    /// Seconds that it waits at each place that it roams or patrols to.
    pub wait: f32,
    /// Metres from a followed or chased character at which it stops.
    pub distance: f32,
    /// Metres that it can see.
    pub sight: f32,
    /// Degrees across the cone that it sees in.
    pub fov: f32,
    /// Seconds for which a reaction outlasts the sight of its cause.
    pub memory: f32,
    /// Varies its choices.
    pub seed: u64,
}

/// Fills `settings`, which has `size` bytes, for a mind that roams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_mind_settings_default(settings: *mut GkMindSettings, size: usize) -> GkStatus {
    let MindSettings::<Id> { pace, wait, distance, sight, fov, memory, .. } = MindSettings::default();
    let goal = GK_GOAL_ROAM;
    let defaults = GkMindSettings { size, goal, pace, wait, distance, sight, fov, memory, ..Default::default() };
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(settings, size, defaults) })
}

/// Gives a character a new mind, which overrules its intent and its gaze. With null, it stands still.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_set_mind(
    simulation: GkSimulation,
    id: u32,
    settings: *const GkMindSettings,
) -> GkStatus {
    apply(simulation, None, || {
        if settings.is_null() {
            return Ok(Command::Mind { id: Id(id), mind: None });
        }
        // SAFETY: the caller vouches for the settings.
        let it = unsafe { sized(settings, "settings") }?;
        // SAFETY: and for their arrays.
        let (points, watched) =
            unsafe { (array(it.points, it.point_count, "points")?, array(it.watched, it.watched_count, "watched")?) };
        let mut mind = MindSettings::new(match it.goal {
            GK_GOAL_STAY => Goal::Stay,
            GK_GOAL_GO_TO => Goal::GoTo((*points.first().ok_or_else(|| bad_value("`points` is empty"))?).into()),
            GK_GOAL_PATROL => Goal::Patrol(points.iter().map(|&point| point.into()).collect()),
            GK_GOAL_ROAM => Goal::Roam,
            GK_GOAL_FOLLOW => Goal::Follow(Id(it.followed)),
            other => return Err(bad_value(format_args!("`goal` is {other}"))),
        });
        mind.on_sight = match (watched, it.flees) {
            ([], _) => None,
            (&[other], true) => Some(Reaction::Flee(Id(other))),
            (_, true) => return Err(bad_value("a mind that `flees` can watch only one")),
            (all, false) => Some(Reaction::ChaseNearest(all.iter().copied().map(Id).collect())),
        };
        (mind.pace, mind.wait, mind.distance, mind.seed) = (it.pace, it.wait, it.distance, it.seed);
        (mind.sight, mind.fov, mind.memory) = (it.sight, it.fov, it.memory);
        Ok(Command::Mind { id: Id(id), mind: Some(Box::new(mind)) })
    })
}

/// It has nowhere to go.
pub const GK_ACTIVITY_IDLE: u32 = 0;
/// It is on its way, or is planning that.
pub const GK_ACTIVITY_TRAVELLING: u32 = 1;
/// It is where it wanted to be, or as near as others have left room for.
pub const GK_ACTIVITY_ARRIVED: u32 = 2;
/// It knows no way there.
pub const GK_ACTIVITY_NO_ROUTE: u32 = 3;
/// It has made no headway, and is stepping aside to try again.
pub const GK_ACTIVITY_STUCK: u32 = 4;
/// It runs after someone.
pub const GK_ACTIVITY_CHASING: u32 = 5;
/// It runs from someone.
pub const GK_ACTIVITY_FLEEING: u32 = 6;

/// How a mind is now.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkMindState {
    /// A GK_ACTIVITY_ constant.
    pub activity: u32,
    /// The character that it sees or remembers seeing, or GK_NO_ID.
    pub noticed: u32,
    /// Where it is bound for.
    pub destination: GkPlace,
    /// How many corners of its way it has ahead, up to 20.
    pub corner_count: usize,
}

/// Tells how a character's mind is now. The first `room` of the corners ahead of it go to `corners`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_mind(
    simulation: GkSimulation,
    id: u32,
    corners: *mut GkCorner,
    room: usize,
    state: Option<&mut MaybeUninit<GkMindState>>,
) -> GkStatus {
    answer(simulation, (state, "state"), |simulation| {
        let mind = simulation.read::<&Mind>(Id(id)).ok_or(Refusal::NoSuchEntity(Id(id)))?;
        Ok(GkMindState {
            activity: mind.activity() as u32,
            noticed: mind.noticed().map_or(GK_NO_ID, |other| other.0),
            destination: mind.destination().into(),
            // SAFETY: the caller vouches for the room.
            corner_count: unsafe { write_some(mind.path().map(GkCorner::from), corners, room, "corners") }?,
        })
    })
}

/// Makes the ground in a box count as so many `times` as long, from 1 to 1000. INFINITY closes it to routes.
/// gk_simulation_remove takes that back.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_add_route_area(
    simulation: GkSimulation,
    min: GkVec3,
    max: GkVec3,
    times: f32,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    let (min, max) = (min.into(), max.into());
    let mark = if times == f32::INFINITY { Mark::Closed { min, max } } else { Mark::Costly { min, max, times } };
    apply(simulation, id, || Ok(Command::AddMark(mark)))
}

/// Adds a way of your own from one floor to another, worth `cost` metres of walking. A mind that comes to it raises
/// GK_EVENT_AT_LINK, and waits for you to take it to the end.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_add_route_link(
    simulation: GkSimulation,
    from: GkVec3,
    to: GkVec3,
    cost: f32,
    id: Option<&mut MaybeUninit<u32>>,
) -> GkStatus {
    apply(simulation, id, || Ok(Command::AddMark(Mark::Link { from: from.into(), to: to.into(), cost })))
}

/// Says that your own ground has changed within a box, so that routes follow it.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_ground_changed(simulation: GkSimulation, min: GkVec3, max: GkVec3) -> GkStatus {
    apply(simulation, None, || Ok(Command::GroundChanged { min: min.into(), max: max.into() }))
}

/// Makes all the routes that minds can reach now, as a loading screen would, so that none waits for them later.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_survey(simulation: GkSimulation) -> GkStatus {
    apply(simulation, None, || Ok(Command::Survey))
}
