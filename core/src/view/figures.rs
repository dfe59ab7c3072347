//! What a character is drawn as: a glTF model, a model from the game's files, or a generated townsperson.

mod folk;
mod model;
mod outfit;
mod shadow;

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec3;
pub use model::Model;

use smallvec::SmallVec;

use self::{
    folk::Folk,
    shadow::{Caster, Shadows},
};
use super::{
    DrawList, MeshDraw,
    timeline::{Instant, Stance},
    wardrobe::FigureDraw,
};
use crate::{
    animation::{Animation, Animator, Cue, ModelPose, Movement},
    bodies::Ground,
    collision::{Id, Layers, Query, Space},
    feet::{Leg, place_feet},
    formats::md3::{ModelAllowance, ModelFiles},
    math::{Bounds, Pose, turn},
    scene::{Stage, is_gltf},
    simulation::CharacterFrame,
};

/// Seconds over which one movement blends into the next.
const BLEND_SECONDS: f32 = 0.13;
/// The most corners of models' triangles in one picture. Further characters are drawn as townsfolk, who share meshes.
const MOST_INDICES: usize = 1 << 23;
/// A figure's heights from the eye within which its feet are placed and its shadow is draped, and the most such figures.
const NEAR: f32 = 20.0;
const MOST_NEAR: usize = 512;
/// A glTF model's heights from the eye within which all of its triangles are taken to be drawn.
const FULL_DETAIL: f32 = 2.0;

/// What a picture is of, and from where.
pub(super) struct Sight<'a> {
    pub now: &'a Instant,
    pub space: &'a Space<'a>,
    pub eye: Vec3,
}

/// What is kept of a figure from one picture to the next.
#[derive(Default)]
struct Memory {
    /// The simulated time of its last picture, and the seconds from the one before to that.
    seconds: f64,
    dt: f32,
    teleports: u32,
    /// Before and after the last picture. Another of the same instant starts from the first again, and so is the same.
    animators: [Animator; 2],
    legs: SmallVec<[Leg; 2]>,
    is_drawn: bool,
}

impl Memory {
    fn move_on(&mut self, seconds: f64, teleports: u32) {
        if !(self.seconds..self.seconds + 0.5).contains(&seconds) || teleports != self.teleports {
            self.animators = Default::default();
        }
        if seconds != self.seconds {
            (self.animators[0], self.dt) = (self.animators[1], (seconds - self.seconds) as f32);
        }
        (self.animators[1], self.seconds, self.teleports, self.is_drawn) =
            (self.animators[0], seconds, teleports, true);
        self.legs.clear();
    }
}

/// A figure at an instant, whatever it is drawn as.
struct Posture {
    /// Where its feet are, and how its legs face.
    legs: Pose,
    /// Metres, standing.
    height: f32,
    /// Degrees that the gaze is to the left of the legs, and upwards.
    twist: f32,
    pitch: f32,
    stride: f32,
    /// The present movement and the one before, each with its seconds and its weight.
    movements: [(Movement, f32, f32); 2],
    opacity: u8,
}

pub(super) struct Figures {
    stage: Stage,
    /// With the warning for a name that could not be loaded.
    models: BTreeMap<Arc<str>, Result<Model, Arc<str>>>,
    allowance: ModelAllowance,
    /// How many of `MOST_INDICES` this picture has.
    indices: usize,
    near: usize,
    memories: BTreeMap<Id, Memory>,
    pose: ModelPose,
    folk: Folk,
    shadows: Shadows,
}

impl Figures {
    pub fn new(stage: Stage) -> Self {
        let (models, memories, pose, folk, shadows) = Default::default();
        Self { stage, models, allowance: ModelAllowance::new(), indices: 0, near: 0, memories, pose, folk, shadows }
    }

    pub fn start_picture(&mut self) {
        (self.indices, self.near) = (0, 0);
        self.memories.retain(|_, memory| std::mem::take(&mut memory.is_drawn));
    }

    pub fn legs(&self, id: Id) -> &[Leg] {
        self.memories.get(&id).filter(|memory| memory.is_drawn).map_or(&[], |memory| &memory.legs)
    }

    /// `opacity` is above zero.
    pub fn draw(
        &mut self,
        list: &mut DrawList,
        sight: &Sight,
        character: &CharacterFrame,
        stance: &Stance,
        opacity: u8,
    ) {
        let (now, up, figure) = (sight.now, stance.orientation * Vec3::Y, &character.figure);
        let animation = figure.animation.rewound(1.0 - now.fraction, now.frame.tick_seconds);
        let root = Pose {
            position: stance.feet + up * stance.step_offset,
            rotation: stance.orientation * turn(Vec3::Y, stance.facing),
        };
        let mut cue =
            Cue::new(animation, &figure.clips, root, character.height, character.character.ground == Ground::Ground);
        cue.lag = (1.0 - now.fraction) * now.frame.tick_seconds;
        cue.twist = animation.twist(stance.facing);
        let heights_away = sight.eye.distance(stance.centre) / character.height;
        let world = (heights_away < NEAR && self.near < MOST_NEAR).then_some(sight.space as &dyn Query);
        self.near += usize::from(world.is_some());

        match self.stage.rigged_model(figure.model.as_deref()).filter(|_| self.indices < MOST_INDICES) {
            Some(model) => {
                let memory = Self::memory(&mut self.memories, now, character);
                memory.animators[1].update(model, &cue, world, memory.dt, &mut self.pose);
                memory.legs.extend(model.legs(&self.pose).filter(|_| world.is_some()));
                list.figures.extend(FigureDraw::new(model, &self.pose, character.height, opacity));
                let (posing, drawing) = model.cost();
                self.indices += posing + (drawing as f32 * (FULL_DETAIL / heights_away).min(1.0)) as usize;
            }
            None => self.draw_by_rule(list, (now, character, stance), (&cue, world), opacity),
        }
        if character.character.immersion == 0 {
            let (point, filter) = (stance.feet, cue.stance(0.0).filter);
            let (radius, is_draped) = (character.height * 0.3, world.is_some());
            self.shadows.draw(list, &Caster { point, up, radius, opacity, world: sight.space, filter, is_draped });
        }
    }

    fn memory<'a>(memories: &'a mut BTreeMap<Id, Memory>, now: &Instant, character: &CharacterFrame) -> &'a mut Memory {
        let memory = memories.entry(character.id).or_default();
        memory.move_on(now.seconds(), character.teleports);
        memory
    }

    /// Draws a Quake III model or a townsperson, whose poses follow from their movements alone.
    fn draw_by_rule(
        &mut self,
        list: &mut DrawList,
        (now, character, stance): (&Instant, &CharacterFrame, &Stance),
        (cue, world): (&Cue, Option<&dyn Query>),
        opacity: u8,
    ) {
        let Animation { movement, seconds, previous, previous_seconds, stride, .. } = cue.animation;
        // At the very start there is nothing to blend from.
        let weight = if previous == movement { 1.0 } else { (seconds / BLEND_SECONDS).min(1.0) };
        let posture = Posture {
            legs: cue.stance(-cue.twist).root,
            height: character.height,
            twist: cue.twist,
            pitch: stance.gaze.pitch,
            stride,
            movements: [(movement, seconds, weight), (previous, previous_seconds + seconds, 1.0 - weight)],
            opacity,
        };
        let name = character.figure.model.as_deref().or(self.stage.scene().model.as_deref());
        let name = name.filter(|&name| self.stage.rigged_model(Some(name)).is_none());
        // The first name beyond the limit is kept for its warning.
        let is_new = |name: &&str| !self.models.contains_key(*name) && self.models.len() <= ModelAllowance::MODELS;
        if let Some(name) = name.filter(is_new) {
            let model = match is_gltf(name) {
                true => Err(format!("{name}: a glTF model is loaded with the scene, so name it in its `models`")),
                false => ModelFiles::load(self.stage.files(), name, &mut self.allowance).map_err(|it| it.to_string()),
            };
            let model = model.map(|files| Model { files });
            self.models.insert(name.into(), model.map_err(|error| format!("{error}; a townsperson stands in").into()));
        }
        match name.and_then(|name| self.models.get(name)) {
            Some(Ok(model)) if self.indices < MOST_INDICES => {
                let first = list.meshes.len();
                model.draw_posture(list, &posture);
                let size = |draw: &MeshDraw| draw.mesh.indices().len().max(3 * draw.mesh.vertices().len());
                self.indices += list.meshes[first..].iter().map(size).sum::<usize>();
            }
            model => {
                list.warnings.extend(model.and_then(|model| model.as_ref().err()).cloned());
                // Players who join one after another wear different coats, whatever their ids.
                let player = super::player_number(&now.frame, character.id);
                let look = player.map_or(character.id, |number| Id(number.wrapping_sub(1)));
                self.folk.draw(list, look, &posture, |legs| {
                    let Some(world) = world else { return posture.legs };
                    let memory = Self::memory(&mut self.memories, now, character);
                    let root =
                        place_feet(&mut memory.animators[1].feet, legs, &cue.stance(-cue.twist), world, memory.dt);
                    memory.legs.extend_from_slice(legs);
                    root
                });
            }
        }
    }

    /// Darkens the floor under a rigid body.
    pub fn draw_shadow(&mut self, list: &mut DrawList, body: Bounds) {
        let radius = (body.size().x + body.size().z) * 0.36;
        let up = -self.stage.scene().gravity.down_at(body.centre());
        let (point, world) = (body.centre() - up * body.size() * 0.3, self.stage.level().solids());
        let filter = (Layers::SOLID | Layers::ONE_WAY).into();
        self.shadows.draw(list, &Caster { point, up, radius, opacity: u8::MAX, world, filter, is_draped: false });
    }
}
