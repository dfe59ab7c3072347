//! What a mind is told to do.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    bodies::limits::{SettingError, count, sizes, vector, within},
    collision::Id,
};

/// The most points in a patrol, and the most characters to chase.
const MOST_POINTS: usize = 4096;

/// What a mind does while nothing distracts it. `Who` is a name in a scene, and an [`Id`] in a command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Goal<Who = Id> {
    /// Stands where it is.
    Stay,
    /// Goes to the floor at or below a point, and stays there.
    GoTo(Vec3),
    /// Visits up to 4,096 points in turn, for ever.
    Patrol(Arc<[Vec3]>),
    /// Goes to one place after another, all over the level.
    #[default]
    Roam,
    /// Keeps near a character, seen or not.
    Follow(Who),
}

impl<Who> Goal<Who> {
    /// The same goal, with any character that it mentions looked up by `find`.
    pub fn resolved<To, E>(&self, find: impl FnOnce(&Who) -> Result<To, E>) -> Result<Goal<To>, E> {
        Ok(match self {
            Self::Stay => Goal::Stay,
            Self::GoTo(point) => Goal::GoTo(*point),
            Self::Patrol(points) => Goal::Patrol(points.clone()),
            Self::Roam => Goal::Roam,
            Self::Follow(who) => Goal::Follow(find(who)?),
        })
    }
}

/// What a mind does on seeing a character.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reaction<Who = Id> {
    /// Runs to where it last saw them.
    Chase(Who),
    /// Runs away.
    Flee(Who),
    /// Chases the nearest that it sees of up to 4,096.
    ChaseNearest(Arc<[Who]>),
}

impl<Who> Reaction<Who> {
    /// Those whom it is a reaction to.
    pub fn others(&self) -> &[Who] {
        match self {
            Self::Chase(who) | Self::Flee(who) => std::slice::from_ref(who),
            Self::ChaseNearest(all) => all,
        }
    }
}

/// A mind, as a scene or a command describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MindSettings<Who = Id> {
    /// What it does. Default: roam.
    pub goal: Goal<Who>,
    /// What it does instead while it sees, or remembers seeing, a character.
    pub on_sight: Option<Reaction<Who>>,
    /// The part of its top speed at which it pursues its goal, from 0.05 to 1. Default 1. Reactions are at top speed.
    pub pace: f32,
    /// Seconds that it waits at each place that it roams or patrols to. Default 0.
    pub wait: f32,
    /// Metres from a followed or chased character at which it stops. Default 2.
    pub distance: f32,
    /// Metres that it can see. Default 30.
    pub sight: f32,
    /// Degrees across the cone that it sees in, up to 360. Default 120.
    pub fov: f32,
    /// Seconds for which a reaction outlasts the sight of its cause. Default 4.
    pub memory: f32,
    /// Varies its choices. Minds of different ids choose differently with the same seed.
    pub seed: u64,
}

impl<Who> Default for MindSettings<Who> {
    fn default() -> Self {
        Self::new(Goal::Roam)
    }
}

impl<Who> MindSettings<Who> {
    /// A mind with this goal and the default senses.
    pub fn new(goal: Goal<Who>) -> Self {
        let (pace, wait, distance, sight, fov, memory) = (1.0, 0.0, 2.0, 30.0, 120.0, 4.0);
        Self { goal, on_sight: None, pace, wait, distance, sight, fov, memory, seed: 0 }
    }

    /// Says which number makes no sense, if one does not.
    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        within("pace", self.pace, 0.05..=1.0)?;
        within("fov", self.fov, 0.0..=360.0)?;
        sizes([("wait", self.wait), ("distance", self.distance), ("sight", self.sight), ("memory", self.memory)])?;
        self.on_sight.iter().try_for_each(|reaction| count("ChaseNearest", reaction.others().len(), MOST_POINTS))?;
        match &self.goal {
            Goal::GoTo(point) => vector("GoTo", *point),
            Goal::Patrol(points) => {
                count("Patrol", points.len(), MOST_POINTS)?;
                points.iter().try_for_each(|&point| vector("Patrol", point))
            }
            _ => Ok(()),
        }
    }

    /// The same settings, with each character that they mention looked up by `find`.
    pub(crate) fn resolved<To, E>(&self, mut find: impl FnMut(&Who) -> Result<To, E>) -> Result<MindSettings<To>, E> {
        let goal = self.goal.resolved(&mut find)?;
        let on_sight = match &self.on_sight {
            None => None,
            Some(Reaction::Chase(who)) => Some(Reaction::Chase(find(who)?)),
            Some(Reaction::Flee(who)) => Some(Reaction::Flee(find(who)?)),
            Some(Reaction::ChaseNearest(all)) => {
                Some(Reaction::ChaseNearest(all.iter().map(find).collect::<Result<_, _>>()?))
            }
        };
        let Self { pace, wait, distance, sight, fov, memory, seed, .. } = *self;
        Ok(MindSettings { goal, on_sight, pace, wait, distance, sight, fov, memory, seed })
    }
}
