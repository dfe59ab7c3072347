//! Seeded outlines, for the tests and the benchmark.

use std::f64::consts::TAU;

use gardariki_core::{glam::DVec2, math::Random};

pub type Stroke = Vec<[f64; 2]>;

pub struct Hand(Random);

impl Hand {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.0.between(0.0, 1.0))
    }

    fn offset(&mut self, reach: f64) -> DVec2 {
        DVec2::new(self.between(-reach, reach), self.between(-reach, reach))
    }

    fn shaky(&mut self, points: impl IntoIterator<Item = DVec2>, noise: f64) -> Stroke {
        points.into_iter().map(|point| (point + self.offset(noise)).to_array()).collect()
    }

    /// A five-turn band, 10 cm wide and 2.6 m across.
    pub fn spiral(&mut self, points: usize, noise: f64) -> Stroke {
        let edge = |inner: f64| {
            let turns = (0..points / 2).map(move |index| 5.0 * index as f64 / (points / 2 - 1) as f64);
            turns.map(move |turns| DVec2::from_angle(turns * TAU) * (inner + 0.2 * turns))
        };
        self.shaky(edge(0.3).chain(edge(0.2).rev()), noise)
    }

    /// A lobed loop that goes `turns` times round.
    pub fn blob(&mut self, radius: f64, points: usize, turns: f64, noise: f64) -> Stroke {
        let waves = [2.0, 3.0, 5.0, 7.0].map(|lobes| (lobes, self.between(0.0, 0.45 / lobes), self.between(0.0, TAU)));
        let place = |angle: f64| {
            let swell: f64 = waves.iter().map(|(lobes, height, phase)| height * (lobes * angle + phase).sin()).sum();
            DVec2::from_angle(angle) * radius * (1.0 + swell)
        };
        self.shaky((0..points).map(|index| place(TAU * turns * index as f64 / points as f64)), noise)
    }

    /// A pen that wanders and crosses its own track.
    fn doodle(&mut self, size: f64, points: usize, noise: f64) -> Stroke {
        let (mut at, mut heading, mut bend) = (DVec2::ZERO, 0.0, 0.0);
        let mut step = || {
            bend = 0.9 * bend + self.between(-0.2, 0.2);
            heading += bend;
            at += DVec2::from_angle(heading) * size * self.between(0.0, 0.1);
            at
        };
        let track: Vec<DVec2> = (0..points).map(|_| step()).collect();
        self.shaky(track, noise)
    }

    /// Anything that a hand might do, from a hand's width to tens of metres.
    pub fn scribble(&mut self) -> Vec<Stroke> {
        let size = 0.15 * 100.0_f64.powf(self.between(0.0, 1.0).powi(2));
        let noise = [0.0, 0.001, 0.003, 0.01][self.0.below(4)];
        let (points, few, turns) = (20 + self.0.below(150), 4 + self.0.below(12), self.between(0.8, 1.2));
        let mut strokes = match self.0.below(7) {
            0 => vec![self.blob(size, points, turns, noise)],
            1 => vec![self.blob(size, points, 1.0, noise), self.blob(size * turns / 2.0, points / 2, -1.0, noise)],
            2 => vec![self.doodle(size, points, noise)],
            3 => vec![self.shaky(vec![DVec2::ZERO; few], size)],
            4 => {
                let ray = |index| DVec2::from_angle(TAU * index as f64 / (2 * few) as f64) * size;
                vec![(0..2 * few).map(|index| (ray(index) * self.between(0.05, 1.0)).to_array()).collect()]
            }
            // Whole cells, as a terminal's mouse gives: repeated points, and edges that lie on one another.
            5 => {
                let cells = self.doodle(20.0, points, 0.0);
                vec![cells.iter().map(|cell| cell.map(|axis| axis.round() * size / 20.0)).collect()]
            }
            _ => (0..3).map(|_| self.doodle(size, points / 3, noise)).collect(),
        };
        let place = self.offset(200.0);
        strokes.iter_mut().flatten().for_each(|point| *point = (DVec2::from(*point) + place).to_array());
        strokes
    }

    /// A shape a metre or more across that crosses nothing, with no part thinner than 5 cm. Holes come second.
    pub fn sturdy(&mut self) -> Vec<Stroke> {
        let (radius, noise) = (self.between(0.5, 2.0), [0.0, 0.001, 0.002][self.0.below(3)]);
        let (points, width) = (12 + self.0.below(200), self.between(0.055, 0.12));
        let arc = |radius: f64, turns: f64| {
            (0..points).map(move |index| DVec2::from_angle(TAU * turns * index as f64 / points as f64) * radius)
        };
        let turned = DVec2::from_angle(self.between(0.0, TAU));
        match self.0.below(6) {
            0 => vec![self.blob(radius * 1.3, points, 1.0, noise)],
            1 => vec![self.shaky(arc(radius, 1.0), noise)],
            2 => vec![self.shaky(arc(radius, 1.0), noise), self.shaky(arc(radius - width, -1.0), noise)],
            3 => vec![self.shaky(arc(radius, 0.7).chain(arc(radius - width, 0.7).rev()), noise)],
            4 => {
                let teeth = (0..8).flat_map(|tooth| {
                    let right = f64::from(15 - 2 * tooth) * width;
                    [(right, width), (right, radius), (right - width, radius), (right - width, width)]
                });
                let comb = [(0.0, 0.0), (15.0 * width, 0.0)].into_iter().chain(teeth);
                vec![self.shaky(comb.map(|point| turned.rotate(point.into())), noise)]
            }
            _ => {
                let waves = self.between(1.0, 6.0);
                let edge = |side: f64| {
                    (0..=points).map(move |index| {
                        let along = 2.0 * radius * index as f64 / points as f64;
                        let normal = DVec2::new(-0.1 * waves * (waves * along).cos(), 1.0).normalize();
                        turned.rotate(DVec2::new(along, 0.1 * (waves * along).sin()) + normal * side * width / 2.0)
                    })
                };
                vec![self.shaky(edge(-1.0).chain(edge(1.0).rev()), noise)]
            }
        }
    }
}
