//! Getting characters out of what a patch has put where they stand.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    bodies::{Character, CharacterSettings, Mode, find_room},
    collision::{DynamicSet, Id, Layers, Query, Space, Sweep},
    simulation::{Command, Life, Simulation, characters},
};

/// Metres above and below a character within which ground is looked for.
const REACH: f32 = 1000.0;

/// The nearest centre with room, or else the lowest one above. `None` if there is none.
fn free_centre(character: &Character, settings: &CharacterSettings, space: &Space) -> Option<Vec3> {
    let (up, solid) = (character.up(), Layers::SOLID | Layers::ONE_WAY | Layers::PLAYER_CLIP | Layers::BODY);
    let below = space.sweep(character.shape(settings), character.centre, -up * REACH, solid.into());
    // Terrain is a sheet, so one that has risen over its head does not touch it.
    let buried = match (character.floor, below, space.ray(character.centre, up * REACH, solid.into())) {
        (Some(_), Sweep::Clear, Sweep::Hit(roof)) => roof.fraction * REACH + settings.height,
        _ => 0.0,
    };
    let mut heights =
        (0..).map(|step| buried + step as f32 * settings.height.max(0.5)).take_while(|&height| height <= REACH);
    heights.find_map(|height| {
        let mut raised = *character;
        raised.centre += up * height;
        find_room(&raised, settings, space)
    })
}

impl Simulation {
    /// Moves each character out of any solid. Those that overlap one another, or a body, part in the next ticks.
    pub(in crate::simulation) fn make_room(&mut self) {
        let (nobody, mut stuck) = (DynamicSet::default(), Vec::new());
        let space = self.sets.space(&self.stage).with_characters(&nobody);
        for (&id, character, settings, life) in
            self.world.query_mut::<(&Id, &mut Character, &Arc<CharacterSettings>, &mut Life)>()
        {
            match (character.mode != Mode::NoClip).then(|| free_centre(character, settings, &space)) {
                Some(Some(centre)) if centre != character.centre => {
                    (character.centre, character.floor) = (centre, None);
                    (life.feet_before, life.just_placed) = (character.feet(settings), true);
                }
                Some(None) => stuck.push(id),
                _ => {}
            }
        }
        stuck.sort_unstable();
        stuck.into_iter().for_each(|id| _ = self.execute(&Command::NextSpawn { id }));
        characters::index(self);
    }
}
