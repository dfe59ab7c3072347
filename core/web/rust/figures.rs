//! glTF models, the poses of those who wear them, and foot placement for a host's own animation.

use std::cell::RefCell;

use gardariki_core::{
    animation::{Animator, Cue, ModelPose},
    bodies::{Character, CharacterSettings, Ground},
    collision::{Filter, Id, Layers, Query, Shape, Space, Sweep},
    feet::{Feet, Leg, MOST_LEGS, Stance, place_feet},
    glam::Vec3,
    scene::{Fetched, Stage},
    simulation::Figure,
};
use serde_json::json;

use crate::{
    boundary::{Mail, bytes, export, freed, held, hold, json, reply, words},
    stages::{point, read_file, stage},
    worlds::{no_such, with},
};

#[derive(Default)]
struct Posing {
    animator: Animator,
    pose: ModelPose,
    /// The simulated time of the last pose.
    seconds: f64,
}

/// A simulation's ground as a picture between two ticks shows it: where the floor was, `by` short of where it is.
struct Earlier<'a> {
    space: Space<'a>,
    by: Vec3,
}

impl Query for Earlier<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.space.sweep(shape, from + self.by, motion, filter)
    }
}

fn reply_floats(floats: impl Iterator<Item = f32>) {
    reply(floats.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
}

export! {
    /// Takes a path, and a list of files of clips. Gives a handle.
    fn stage_dress(handle: u32) {
        let (name, clips): (_, Vec<String>) = (String::from_utf8(bytes())?, json()?);
        let host = Fetched { read: read_file, scale: 1.0, z_up: None };
        Ok(hold(host.dress(Stage::clone(&*stage(handle)?), &name, &clips)?))
    }

    fn stage_models(handle: u32) {
        let stage = stage(handle)?;
        let models = stage.rigged_models().map(|(name, model)| {
            let clips: Vec<_> = model.clips().map(|(name, seconds)| json!({ "name": name, "seconds": seconds })).collect();
            let cast = model.cast().map(|it| json!({ "role": it.role, "clip": it.clip, "standsIn": it.stands_in, "speed": it.speed }));
            json!({ "name": name, "clips": clips, "cast": cast.collect::<Vec<_>>(), "legs": model.leg_bones().collect::<Vec<_>>() })
        });
        reply(json!(models.collect::<Vec<_>>()).to_string());
        Ok(())
    }

    fn figure_read(world: u32, id: u32) {
        let figure = with(world, |simulation| simulation.get::<Figure>(Id(id)).ok_or_else(|| no_such("character", id)))?;
        let (own, clips) = (figure.animation, figure.clips.iter());
        let clips = clips.map(|it| json!({ "clip": it.play.clip, "from": it.play.from, "looped": it.play.looped, "time": it.time(), "weight": it.weight() }));
        reply(json!({
            "movement": own.movement, "seconds": own.seconds, "previous": own.previous, "previousSeconds": own.previous_seconds,
            "legsYaw": own.legs_yaw, "stride": own.stride, "velocity": point(own.velocity), "distance": own.distance,
            "clips": clips.collect::<Vec<_>>(),
        }).to_string());
        Ok(())
    }

    /// Gives whether it has any.
    fn figure_root_motion(world: u32, id: u32) {
        with(world, |simulation| Ok(u32::from(simulation.root_motion(Id(id)).map(|way| _ = Mail::default().put(way)).is_some())))
    }

    /// Gives a handle.
    fn figure_animator() {
        Ok(hold(RefCell::new(Posing::default())))
    }

    /// Takes the drawn pose and the fraction. Replies, for each node: its index, its matrix, and its counted weights.
    fn figure_pose(handle: u32, world: u32, id: u32) {
        let (posing, mut mail) = (held::<RefCell<Posing>>(handle).ok_or_else(freed)?, Mail::default());
        let (Posing { animator, pose, seconds }, root, fraction) = (&mut *posing.borrow_mut(), mail.pose(), mail.number());
        with(world, |simulation| {
            let found = simulation.get::<Figure>(Id(id)).zip(simulation.get::<Character>(Id(id)));
            let found = found.zip(simulation.get::<std::sync::Arc<CharacterSettings>>(Id(id)));
            let ((figure, character), settings) = found.ok_or_else(|| no_such("character", id))?;
            let model = simulation.stage().rigged_model(figure.model.as_deref());
            let model = model.ok_or("that character has no glTF model; see `Stage.withModel`")?;

            let (tick, part) = (simulation.tick_seconds(), 1.0 - fraction);
            let now = (simulation.tick() as f64 - f64::from(part)) * f64::from(tick);
            let animation = figure.animation.rewound(part, tick);
            let mut cue = Cue::new(animation, &figure.clips, root, settings.height, character.ground == Ground::Ground);
            (cue.lag, cue.twist) = (part * tick, figure.animation.twist(character.facing_yaw()));
            let by = character.floor.map_or(Vec3::ZERO, |floor| floor.velocity - floor.belt) * cue.lag;
            let dt = (now - std::mem::replace(seconds, now)) as f32;
            animator.update(model, &cue, Some(&Earlier { space: simulation.space(), by }), dt, pose);
            reply_floats(model.nodes(pose).flat_map(|(node, matrix, weights)| {
                let head = [node as f32].into_iter().chain(matrix.to_cols_array()).chain([weights.len() as f32]);
                head.chain(weights.iter().copied())
            }));
            Ok(())
        })
    }

    /// Gives a handle.
    fn figure_feet() {
        Ok(hold(RefCell::new(Feet::default())))
    }

    /// Takes five points for each leg, and the stance, in which a negative number is the default. Replies with the
    /// root, and for each leg its points, its turns and whether it is planted.
    fn figure_place_feet(handle: u32, world: u32, grounded: bool, has_layers: bool, layers: u32) {
        let (feet, mut mail) = (held::<RefCell<Feet>>(handle).ok_or_else(freed)?, Mail::default());
        let (mut stance, dt) = (Stance::new(mail.pose(), grounded), mail.number());
        for setting in [&mut stance.reach, &mut stance.contact_height, &mut stance.crouch] {
            *setting = Some(mail.number()).filter(|&number| number != -1.0).unwrap_or(*setting);
        }
        stance.filter = if has_layers { Layers::from_bits(layers).into() } else { stance.filter };
        let leg = |floats: &[f32; 15]| {
            let [hip, knee, ankle, heel, toe] = [0, 3, 6, 9, 12].map(|at| Vec3::from_slice(&floats[at..]));
            Leg::new(hip, knee, ankle, [heel, toe])
        };
        let floats = words(f32::from_le_bytes);
        let mut legs: Vec<Leg> = floats.as_chunks().0.iter().map(leg).collect();
        stance.validate()?;
        if legs.len() > MOST_LEGS || !floats.iter().chain([&dt]).all(|number| number.is_finite()) {
            return Err(format!("there may be up to {MOST_LEGS} legs, and all their numbers must be finite").into());
        }
        let root = with(world, |simulation| Ok(place_feet(&mut feet.borrow_mut(), &mut legs, &stance, &simulation.space(), dt)))?;
        let of_leg = |leg: &Leg| {
            let points = [leg.hip, leg.knee, leg.ankle, leg.sole[0], leg.sole[1]].into_iter().flat_map(|it| it.to_array());
            points.chain(leg.turns.into_iter().flat_map(|it| it.to_array())).chain([f32::from(leg.planted)])
        };
        reply_floats(root.position.to_array().into_iter().chain(root.rotation.to_array()).chain(legs.iter().flat_map(of_leg)));
        Ok(())
    }
}
