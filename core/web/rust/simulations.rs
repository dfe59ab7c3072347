//! What only the large module's simulations have: scenes, RON, rigid bodies, bots, saves and replays.

use gardariki_core::{
    collision::Id,
    save::{Playback, Replay, Save},
    scene::Look,
    simulation::{Command, Obstacle, Simulation},
};
use serde_json::json;

use crate::{
    boundary::{Mail, bytes, export, json, reply},
    stages::{Paint, Surfaces, stage, written_paint},
    worlds::{Running, read, tell, with},
};

export! {
    /// Gives a handle.
    fn simulation_new(of: u32, bare: bool) {
        Ok(Running::hold(if bare { Simulation::bare } else { Simulation::new }(&*stage(of)?)))
    }

    /// Takes RON, or JSON.
    fn simulation_apply(world: u32, is_ron: bool) {
        tell(world, if is_ron { String::from_utf8(bytes())?.parse()? } else { json()? })
    }

    fn simulation_bots(world: u32, count: u32, seed: u32) {
        tell(world, Command::AddBots { count, seed: seed.into() })
    }

    fn body_add(world: u32) {
        tell(world, Command::AddBody(json()?))
    }

    fn body_strike(world: u32, id: u32, has_point: bool) {
        let mut mail = Mail::default();
        tell(world, Command::Strike { id: Id(id), impulse: mail.vector(), at: has_point.then(|| mail.vector()) })
    }

    fn simulation_surfaces(world: u32, solid: u32) {
        with(world, |simulation| {
            let (obstacle, stage) = (read::<&Obstacle>(simulation, "solid", solid)?.clone(), simulation.stage());
            let surfaces = |paint| Surfaces::of_collider(&obstacle.collider, paint, obstacle.layers);
            match obstacle.look {
                Look::Model(model) => surfaces(written_paint(stage, model, 0)),
                Look::Plain(colour) => surfaces(Paint(Some(colour), [0; 3])),
                _ => Surfaces::default(),
            }
            .reply(stage.level())
        })
    }

    fn simulation_save(world: u32) {
        with(world, |simulation| Ok(Save::of(simulation)?.to_bytes().map(reply)?))
    }

    fn simulation_load(world: u32, trusted: bool) {
        let save = Save::from_bytes(&bytes())?;
        let save = if trusted { save.trusted() } else { save };
        Running::with(world, |running| Ok(save.load(&mut running.simulation).map(|()| running.playback = None)?))
    }

    fn simulation_scene_changes(world: u32) {
        with(world, |simulation| {
            let changes = simulation.scene_changes().iter().map(|it| {
                let (kind, id) = (format!("{:?}", it.kind), it.id.map(|id| id.0));
                json!({ "kind": kind, "what": it.what, "name": it.name, "id": id, "message": it.to_string() })
            });
            reply(json!(Vec::from_iter(changes)).to_string());
            Ok(())
        })
    }

    fn simulation_record(world: u32) {
        with(world, |simulation| {
            simulation.start_recording();
            Ok(())
        })
    }

    fn simulation_replay(world: u32) {
        with(world, |simulation| Ok(Replay::of(simulation)?.to_bytes().map(reply)?))
    }

    fn simulation_play(world: u32) {
        let replay = Replay::from_bytes(&bytes())?;
        Running::with(world, |running| Ok(replay.play(&mut running.simulation).map(|it| running.playback = Some(it))?))
    }

    /// Gives how many.
    fn simulation_ticks_left(world: u32) {
        Running::with(world, |running| Ok(running.playback.as_ref().map_or(0, Playback::ticks_left) as u32))
    }

    fn simulation_divergence(world: u32) {
        let divergence = Running::with(world, |running| Ok(running.playback.as_ref().and_then(Playback::divergence)))?;
        let described = divergence.map(|it| json!({ "tick": it.tick, "expected": it.expected, "message": it.to_string() }));
        reply(json!(described).to_string());
        Ok(())
    }
}
