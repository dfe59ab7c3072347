//! Plays a scene with a player's own input.

use gardariki_core::{
    bodies::{Character, Intent},
    formats::GameFiles,
    glam::{Vec3, Vec3Swizzles, vec3},
    math::Gaze,
    scene::Stage,
    simulation::{CharacterFrame, Command, Event, Simulation},
};

pub const FORWARD: Intent = Intent::moving(1.0, 0.0);

pub fn stage(text: &str) -> Stage {
    Stage::from_ron("test.ron", text.as_bytes(), GameFiles::default()).unwrap_or_else(|error| panic!("{error}"))
}

pub fn built_in(name: &str) -> Stage {
    stage(gardariki_scenes::ALL.iter().find(|(own, _)| *own == name).unwrap().1)
}

pub struct Walker {
    pub simulation: Simulation,
    pub teleports: u32,
    /// The greatest height of its feet since this was last reset.
    pub highest: f32,
}

impl Walker {
    pub fn new(stage: &Stage) -> Self {
        Self { simulation: Simulation::new(stage), teleports: 0, highest: 0.0 }
    }

    pub fn player(&self) -> CharacterFrame {
        self.simulation.frame().characters.swap_remove(0)
    }

    pub fn feet(&self) -> Vec3 {
        self.player().feet
    }

    pub fn tick(&mut self, intent: Intent, gaze: Option<Gaze>) {
        let id = Simulation::PLAYER;
        let gaze = gaze.unwrap_or_else(|| self.simulation.get::<Character>(id).unwrap().gaze);
        self.simulation.step(&[Command::Intent { id, intent }, Command::Look { id, gaze }]);
        let events = self.simulation.events();
        assert!(!events.contains(&Event::Respawned { id }), "the player died");
        self.teleports += u32::from(events.contains(&Event::Teleported { id }));
        self.highest = self.highest.max(self.feet().y);
    }

    pub fn hold(&mut self, intent: Intent, seconds: f32) {
        (0..(seconds * 60.0) as u32).for_each(|_| self.tick(intent, None));
    }

    pub fn wait(&mut self, seconds: f32) {
        self.hold(Intent::default(), seconds);
    }

    /// Heads for each X and Z in turn, without jumping, and gives the height at the end. A teleporter ends it early.
    #[track_caller]
    pub fn go(&mut self, places: &[(f32, f32)]) -> f32 {
        let teleports = self.teleports;
        for &(x, z) in places {
            let deadline = self.simulation.tick() + 20 * 60;
            while self.teleports == teleports && (self.feet() - vec3(x, 0.0, z)).xz().length() > 0.3 {
                assert!(self.simulation.tick() < deadline, "stuck at {} on the way to {x}, {z}", self.feet());
                self.tick(FORWARD, Some(Gaze::along((vec3(x, 0.0, z) - self.feet()).with_y(0.0))));
            }
        }
        self.feet().y
    }
}
