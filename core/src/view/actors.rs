//! Fills a draw list with a frame's movers, bodies and characters.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec3;

use super::{
    DrawList, Mesh, MeshDraw, ModelDraw,
    figures::{Figures, Sight},
};
use crate::{
    collision::Id,
    math::{Bounds, smoothstep},
    scene::{Look, Stage},
};

/// Metres from a character's hull within which the eye starts to see through it. At the hull it is gone.
const FADE_DISTANCE: f32 = 0.35;

/// How a camera fades characters.
#[derive(Clone, Copy)]
pub(super) struct Fade {
    pub target: Id,
    /// How opaque the camera wants its target.
    pub opacity: f32,
    /// Metres from the eye at which a character is invisible, and at which it is opaque.
    pub range: (f32, f32),
}

impl Fade {
    /// Others fade as the target would, so that a passer-by does not fill the picture. From the target's own eyes they
    /// do not, for it may stand face to face with them.
    fn opacity_of(self, id: Id, metres: f32) -> f32 {
        match id == self.target {
            true => self.opacity,
            false => 1.0 - self.opacity * (1.0 - smoothstep(self.range.0, self.range.1, metres)),
        }
    }
}

/// The meshes of the movers, bodies and characters seen so far.
pub(super) struct Actors {
    /// With the bounds of the collider that each was made from. Over a socket, every frame brings new colliders.
    solids: BTreeMap<Id, (Bounds, Arc<Mesh>)>,
    pub figures: Figures,
}

impl Actors {
    pub fn new(stage: Stage) -> Self {
        Self { solids: BTreeMap::new(), figures: Figures::new(stage) }
    }

    pub fn draw(&mut self, list: &mut DrawList, sight: &Sight, fade: Option<Fade>) {
        let Sight { now, eye, .. } = *sight;
        self.figures.start_picture();
        let solids = &now.frame.solids;
        self.solids.retain(|id, (bounds, _)| {
            solids.binary_search_by_key(id, |solid| solid.id).is_ok_and(|at| solids[at].collider.bounds() == *bounds)
        });
        for solid in solids {
            let pose = now.pose(solid);
            match solid.look {
                Look::Model(model) => list.models.push(ModelDraw { model, pose }),
                Look::Plain([red, green, blue]) => {
                    let make = || (solid.collider.bounds(), Arc::new(Mesh::from_collider(&solid.collider)));
                    let mesh = self.solids.entry(solid.id).or_insert_with(make).1.clone();
                    list.meshes.push(MeshDraw::new(mesh, pose, [red, green, blue, 255]));
                    if solid.is_body {
                        self.figures.draw_shadow(list, solid.collider.bounds_at(pose));
                    }
                }
                Look::Hidden => {}
            }
        }
        for character in &now.frame.characters {
            let stance = now.stance(character);
            let (offset, half) = ((stance.orientation.conjugate() * (eye - stance.centre)).abs(), character.half());
            let outside = (offset - half).max(Vec3::ZERO).length();
            let from_spine = offset.with_y((offset.y - half.y).max(0.0)).length();
            let most = fade.map_or(1.0, |fade| fade.opacity_of(character.id, from_spine));
            let opacity = ((outside / FADE_DISTANCE).min(most) * 255.0) as u8;
            if opacity > 0 {
                self.figures.draw(list, sight, character, &stance, opacity);
            }
        }
    }
}
