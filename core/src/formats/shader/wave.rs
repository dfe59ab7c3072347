//! The periodic functions that animate materials.

use crate::math::{Random, sin_cos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Sine,
    Triangle,
    Square,
    Sawtooth,
    InverseSawtooth,
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wave {
    pub form: Form,
    pub base: f32,
    pub amplitude: f32,
    /// Cycles.
    pub phase: f32,
    /// Cycles a second.
    pub frequency: f32,
}

/// How far through its cycle something is, from 0 to 1. Time is a double so that this stays smooth for days.
pub(crate) fn cycle(per_second: f32, seconds: f64) -> f32 {
    let cycles = f64::from(per_second) * seconds;
    (cycles - cycles.floor()) as f32
}

impl Wave {
    pub fn at(&self, seconds: f64) -> f32 {
        let cycles = f64::from(self.phase) + f64::from(self.frequency) * seconds;
        let part = cycle(1.0, cycles);
        let height = match self.form {
            Form::Sine => sin_cos(360.0 * part).0,
            Form::Triangle => 4.0 * ((part + 0.75).fract() - 0.5).abs() - 1.0,
            Form::Square => (0.5 - part).signum(),
            Form::Sawtooth => part,
            Form::InverseSawtooth => 1.0 - part,
            Form::Noise => {
                let [from, to] =
                    [0.0, 1.0].map(|step| Random::new((cycles.floor() + step).to_bits()).between(-1.0, 1.0));
                from + (to - from) * part * part * (3.0 - 2.0 * part)
            }
        };
        self.base + self.amplitude * height
    }

    /// The furthest it gets from zero.
    pub fn reach(&self) -> f32 {
        self.base.abs() + self.amplitude.abs()
    }
}
