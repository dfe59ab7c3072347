//! What a character is drawn as: a model from the game's files, or a generated townsperson.

mod folk;
mod model;
mod outfit;
mod shadow;

use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec3};
pub use model::Model;

use self::{folk::Folk, shadow::Shadows};
use super::{
    DrawList, MeshDraw,
    timeline::{Instant, Stance},
};
use crate::{
    animation::{Animation, Movement},
    collision::Id,
    formats::md3::ModelAllowance,
    math::{Bounds, Gaze, wrap_degrees},
    scene::Stage,
    simulation::CharacterFrame,
};

/// Seconds over which one movement blends into the next.
const BLEND_SECONDS: f32 = 0.13;
/// Degrees between the legs and the aim, at the most. After a sudden turn the legs are dragged along.
const MOST_TWIST: f32 = 80.0;
/// The most corners of models' triangles in one picture. Further characters are drawn as townsfolk, who share meshes.
const MOST_INDICES: usize = 1 << 23;

/// A figure at an instant, whatever it is drawn as.
struct Posture {
    feet: Vec3,
    /// Metres, standing.
    height: f32,
    gaze: Gaze,
    /// Degrees that the gaze is to the left of the legs.
    twist: f32,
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
    folk: Folk,
    shadows: Shadows,
}

impl Figures {
    pub fn new(stage: Stage) -> Self {
        let (models, folk, shadows) = Default::default();
        Self { stage, models, allowance: ModelAllowance::new(), indices: 0, folk, shadows }
    }

    pub fn start_picture(&mut self) {
        self.indices = 0;
    }

    /// `opacity` is above zero.
    pub fn draw(
        &mut self,
        list: &mut DrawList,
        now: &Instant,
        character: &CharacterFrame,
        stance: &Stance,
        opacity: u8,
    ) {
        let Animation { movement, seconds, previous, previous_seconds, legs_yaw, stride, .. } =
            character.figure.animation.rewound(1.0 - now.fraction, now.frame.tick_seconds);
        // At the very start there is nothing to blend from.
        let weight = if previous == movement { 1.0 } else { (seconds / BLEND_SECONDS).min(1.0) };
        let posture = Posture {
            feet: stance.feet + Vec3::Y * stance.step_offset,
            height: character.height,
            gaze: Gaze { yaw: stance.facing, ..stance.gaze },
            twist: wrap_degrees(stance.facing - legs_yaw).clamp(-MOST_TWIST, MOST_TWIST),
            stride,
            movements: [(movement, seconds, weight), (previous, previous_seconds + seconds, 1.0 - weight)],
            opacity,
        };
        let name = character.figure.model.as_deref().or(self.stage.scene().model.as_deref());
        // The first name beyond the limit is kept for its warning.
        let is_new = |name: &&str| !self.models.contains_key(*name) && self.models.len() <= ModelAllowance::MODELS;
        if let Some(name) = name.filter(is_new) {
            let model = Model::load_within(self.stage.files(), name, &mut self.allowance);
            self.models.insert(name.into(), model.map_err(|error| format!("{error}; a townsperson stands in").into()));
        }
        let first = list.meshes.len();
        match name.and_then(|name| self.models.get(name)) {
            Some(Ok(model)) if self.indices < MOST_INDICES => {
                model.draw_posture(list, &posture);
                let size = |draw: &MeshDraw| draw.mesh.indices().len().max(3 * draw.mesh.vertices().len());
                self.indices += list.meshes[first..].iter().map(size).sum::<usize>();
            }
            model => {
                list.warnings.extend(model.and_then(|model| model.as_ref().err()).cloned());
                // Players who join one after another wear different coats, whatever their ids.
                let player = super::player_number(&now.frame, character.id);
                self.folk.draw(list, player.map_or(character.id, |number| Id(number.wrapping_sub(1))), &posture);
            }
        }
        // It was posed upright.
        for MeshDraw { pose, .. } in list.meshes[first..].iter_mut().filter(|_| stance.orientation != Quat::IDENTITY) {
            pose.position = stance.feet + stance.orientation * (pose.position - stance.feet);
            pose.rotation = stance.orientation * pose.rotation;
        }
        if character.character.immersion == 0 {
            let floor = character.character.floor.map(|floor| floor.normal);
            self.shadows.draw(
                list,
                self.stage.level(),
                (stance.feet, stance.orientation * Vec3::Y, floor),
                character.height * 0.3,
                opacity,
            );
        }
    }

    /// Darkens the floor under a rigid body.
    pub fn draw_shadow(&mut self, list: &mut DrawList, body: Bounds) {
        let radius = (body.size().x + body.size().z) * 0.36;
        let up = -self.stage.scene().gravity.down_at(body.centre());
        let underside = body.centre() - up * body.size() * 0.3;
        self.shadows.draw(list, self.stage.level(), (underside, up, None), radius, u8::MAX);
    }
}
