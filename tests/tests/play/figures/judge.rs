//! Walks a figure over a course, and measures its drawn feet against the ground.

use gardariki_core::{
    bodies::Intent,
    collision::{Layers, Query, SolidId, Sweep},
    feet::Leg,
    glam::Vec3,
    scene::Stage,
    simulation::{Command, Simulation},
    view::{ViewInput, Viewer},
};

const FLOOR: &str = "(shape: Box(400, 1, 400), at: (0, -1, 0))";

/// Each starts 3 m ahead of the origin, goes up for 9 m, and comes down again.
pub const FLAT: &str = "";
pub const STAIRS: &str = "(shape: Stairs(size: (40, 5.4, 9), steps: 30), at: (0, 0, -7.5)),
    (shape: Stairs(size: (40, 5.4, 9), steps: 30), at: (0, 0, -16.5), yaw: 180),";
pub const SLOPES: &str = "(shape: Ramp(40, 5.196, 9), at: (0, 0, -7.5)),
    (shape: Ramp(40, 5.196, 9), at: (0, 0, -16.5), yaw: 180),";

pub fn course(solids: &str, speed: f32, more: &str) -> String {
    format!("(solids: [{solids} {FLOOR}], spawns: [()], player: (settings: (speed: {speed})), {more})")
}

/// Metres within which a foot is on the ground, whatever its placement says.
const TOUCHING: f32 = 0.01;

pub struct Trial {
    pub simulation: Simulation,
    pub viewer: Viewer,
    /// For each planted foot in each picture: metres between its nearer end and the ground, above or below.
    pub gaps: Vec<f32>,
    /// For each time that a foot was planted or touching: the metres that its stiller end went over the ground.
    pub slides: Vec<f32>,
    /// Each foot that is down: its solid, its sole in that one's frame, and which of `slides` is its own.
    down: Vec<Option<(SolidId, [Vec3; 2], usize)>>,
}

impl Trial {
    pub fn new(stage: &Stage) -> Self {
        let simulation = Simulation::new(stage);
        let viewer = Viewer::new(stage.clone(), simulation.frame());
        Self { simulation, viewer, gaps: Vec::new(), slides: Vec::new(), down: vec![None; 8] }
    }

    pub fn legs(&self) -> &[Leg] {
        self.viewer.legs(Simulation::PLAYER)
    }

    pub fn hold(&mut self, intent: Intent, seconds: f32) -> &mut Self {
        (0..(seconds * 60.0) as u32).for_each(|_| self.tick(&[Command::Intent { id: Simulation::PLAYER, intent }]));
        self
    }

    pub fn tick(&mut self, commands: &[Command]) {
        self.simulation.step(commands);
        self.viewer.push(self.simulation.frame());
        self.viewer.update(1.0 / 60.0, &ViewInput::new(1.5));
        let (frame, space) = (self.viewer.frame(), self.viewer.space());
        let up = frame.characters[0].character.up();
        let ground = |point: Vec3| match space.ray(point + up * 0.5, up * -2.0, Layers::SOLID.into()) {
            Sweep::Hit(hit) => Some((2.0 * hit.fraction - 0.5 + hit.gap / hit.normal.dot(up), hit.solid)),
            _ => None,
        };
        for (leg, down) in self.viewer.legs(Simulation::PLAYER).iter().zip(&mut self.down) {
            let nearer = leg.sole.into_iter().filter_map(ground).min_by(|one, other| one.0.total_cmp(&other.0));
            self.gaps.extend(leg.planted.then(|| nearer.map_or(1.0, |(gap, _)| gap.abs())));
            *down = nearer.filter(|&(gap, _)| leg.planted || gap < TOUCHING).map(|(_, solid)| {
                let mover = frame.solids.iter().find(|it| SolidId::Entity(it.id) == solid);
                let (solid, pose) = mover.map_or((SolidId::Host(0), Default::default()), |it| (solid, it.pose));
                let sole = leg.sole.map(|point| pose.to_local(point));
                let Some((_, before, step)) = down.filter(|it| it.0 == solid) else {
                    self.slides.push(0.0);
                    return (solid, sole, self.slides.len() - 1);
                };
                let [heel, toe] = [0, 1].map(|end| (sole[end] - before[end]).reject_from(up).length());
                self.slides[step] += heel.min(toe);
                (solid, sole, step)
            });
        }
    }
}

/// The value that a part of them do not exceed.
pub fn percentile(values: &[f32], part: f32) -> f32 {
    let mut values = values.to_vec();
    values.sort_by(f32::total_cmp);
    values[((values.len() as f32 * part).ceil() as usize).clamp(1, values.len()) - 1]
}
