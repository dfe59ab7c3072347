//! Routes, minds and the level check, through the public API and the command line.

mod changes;
mod check;
mod crowds;
mod far;
mod journey;
mod minds;
mod openarena;
mod paths;
mod refereed;
mod routes;

use gardariki_core::{
    agents::{Activity, Mind},
    bodies::{Character, CharacterSettings},
    collision::Id,
    formats::GameFiles,
    glam::Vec3,
    scene::Stage,
    simulation::{Event, Simulation},
};

/// A walled floor 30 m square with its top at 0, and a spawn point at (-10, 0, 0). `solids` and `rest` are RON.
fn yard_text(solids: &str, rest: &str) -> String {
    format!(
        "(spawns: [(at: (-10, 0, 0), yaw: -90)],
          solids: [
            (shape: Box(30, 1, 30), at: (0, -1, 0)),
            (shape: Box(32, 14, 1), at: (0, -1, -15.5), copies: 2, spacing: (0, 0, 31)),
            (shape: Box(1, 14, 32), at: (-15.5, -1, 0), copies: 2, spacing: (31, 0, 0)),
            {solids}
          ],
          {rest})"
    )
}

fn yard(solids: &str, rest: &str) -> Stage {
    let text = yard_text(solids, rest);
    Stage::from_ron("yard", text.as_bytes(), GameFiles::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// A scene in play, in which nobody may die.
struct Play {
    simulation: Simulation,
    /// Those with minds.
    ids: Vec<Id>,
}

impl Play {
    fn new(scene: &str) -> Self {
        let stage = Stage::from_ron("play", scene.as_bytes(), GameFiles::default());
        Self::of(&stage.unwrap_or_else(|error| panic!("{error}")))
    }

    fn of(stage: &Stage) -> Self {
        let simulation = Simulation::new(stage);
        Self { ids: simulation.ids().filter(|&id| simulation.get::<Mind>(id).is_some()).collect(), simulation }
    }

    fn order(&mut self, command: &str) -> Option<Id> {
        self.simulation.apply(&command.parse().unwrap()).unwrap()
    }

    fn mind(&self, index: usize) -> Mind {
        self.simulation.get(self.ids[index]).unwrap()
    }

    fn feet(&self) -> Vec<Vec3> {
        let body = |id| self.simulation.get::<std::sync::Arc<CharacterSettings>>(id).unwrap();
        self.ids.iter().map(|&id| self.simulation.get::<Character>(id).unwrap().feet(&body(id))).collect()
    }

    #[track_caller]
    fn run(&mut self, ticks: u32) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..ticks {
            let before = self.feet();
            self.simulation.step(&[]);
            events.extend_from_slice(self.simulation.events());
            let died = self.ids.iter().position(|&id| self.simulation.events().contains(&Event::Respawned { id }));
            assert_eq!(died.map(|index| before[index]), None, "one died");
        }
        events
    }

    /// Runs until all have arrived, which must be within so many seconds, and shows their feet in each tick.
    #[track_caller]
    fn until_arrived(&mut self, seconds: u32, mut watch: impl FnMut(&[Vec3])) {
        for _ in 0..60 * seconds {
            self.run(1);
            watch(&self.feet());
            if (0..self.ids.len()).all(|index| self.mind(index).activity() == Activity::Arrived) {
                return;
            }
        }
        let all = self.feet().into_iter().enumerate().map(|(index, feet)| (index, self.mind(index).activity(), feet));
        panic!("not all have arrived: {:.2?}", Vec::from_iter(all.filter(|one| one.1 != Activity::Arrived)));
    }
}
