//! The command-line arguments of a single picture, which the window and the terminal share.

use glam::Vec3;

use super::{ViewInput, Viewer};
use crate::{
    cameras::{CameraPose, Lens},
    math::Gaze,
    scene::Stage,
    simulation::Simulation,
};

const MAX_SIDE: usize = 8192;

/// `--size`, `--eye`, `--yaw`, `--pitch`, `--fov` and `--seconds`.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Picture", about = None, long_about = None)]
pub struct PictureArgs {
    /// Width and height in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(usize, usize)>,
    /// Where the picture is taken from, in metres with Y up [default: the player's camera]
    #[arg(long, value_name = "X,Y,Z", value_parser = eye, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// The heading: 0 faces -Z, and positive turns left
    #[arg(long, value_name = "DEGREES", value_parser = number, allow_hyphen_values = true)]
    yaw: Option<f32>,
    /// Positive looks up
    #[arg(long, value_name = "DEGREES", value_parser = pitch, allow_hyphen_values = true)]
    pitch: Option<f32>,
    /// The vertical field of view [default: 60]
    #[arg(long, value_name = "DEGREES", value_parser = fov)]
    fov: Option<f32>,
    /// Simulate this long first, so that doors, bodies and animated materials have moved [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    seconds: Option<f32>,
}

impl PictureArgs {
    /// Width and height in pixels.
    pub fn size(&self) -> (usize, usize) {
        self.size.unwrap_or((1280, 720))
    }

    /// Whether there is any argument but the size.
    pub fn chooses_view(&self) -> bool {
        *self != Self { size: self.size, ..Self::default() }
    }

    /// A viewer that shows the picture asked for. With `--eye`, that stands in for the player, who is not drawn.
    pub fn compose(&self, stage: &Stage) -> Viewer {
        let mut simulation = Simulation::new(stage);
        for _ in 0..(self.seconds.unwrap_or(0.0) / simulation.tick_seconds()).round() as u32 {
            simulation.step(&[]);
        }
        let (mut frame, (width, height)) = (simulation.frame(), self.size());
        frame.characters.retain(|character| self.eye.is_none() || character.id != Simulation::PLAYER);
        let mut viewer = Viewer::new(stage.clone(), frame);
        viewer.update(0.0, &ViewInput::new(width as f32 / height as f32));
        viewer.redraw_from(self.pose(viewer.pose()));
        viewer
    }

    /// The camera asked for, taking what was left out from `default`. With `--eye`, a pitch left out is level.
    fn pose(&self, default: CameraPose) -> CameraPose {
        let ((width, height), gaze) = (self.size(), default.gaze());
        let (pitch, lens) = if self.eye.is_some() { (0.0, Lens::default()) } else { (gaze.pitch, default.lens) };
        let pose = CameraPose::new(
            self.eye.unwrap_or(default.eye),
            Gaze { yaw: self.yaw.unwrap_or(gaze.yaw), pitch: self.pitch.unwrap_or(pitch) },
            Lens { fov: self.fov.unwrap_or(lens.fov), aspect: width as f32 / height as f32, ..lens },
        );
        // A camera whose up is not +Y has a roll, which a yaw and a pitch cannot say.
        let is_as_it_was = (self.eye, self.yaw, self.pitch) == (None, None, None);
        if is_as_it_was { CameraPose { rotation: default.rotation, ..pose } } else { pose }
    }
}

fn number(text: &str) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.abs() <= 1e6);
    number.ok_or_else(|| "expected a number from -1000000 to 1000000".to_owned())
}

fn pitch(text: &str) -> Result<f32, String> {
    Some(number(text)?).filter(|pitch| pitch.abs() <= 90.0).ok_or_else(|| "expected -90 to 90 degrees".to_owned())
}

fn seconds(text: &str) -> Result<f32, String> {
    Some(number(text)?).filter(|time| (0.0..=3600.0).contains(time)).ok_or_else(|| "expected 0 to 3600".to_owned())
}

fn fov(text: &str) -> Result<f32, String> {
    Some(number(text)?).filter(|fov| (1.0..=179.0).contains(fov)).ok_or_else(|| "expected 1 to 179 degrees".to_owned())
}

fn eye(text: &str) -> Result<Vec3, String> {
    let numbers = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    <[f32; 3]>::try_from(numbers).map(Vec3::from).map_err(|_| "expected three numbers, as in 1,2.5,-3".to_owned())
}

fn size(text: &str) -> Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| format!("expected a width and a height from 1 to {MAX_SIDE}, as in 800x600"))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        picture: PictureArgs,
    }

    fn parse(line: &str) -> Result<PictureArgs, clap::Error> {
        Line::try_parse_from(["test"].into_iter().chain(line.split(' '))).map(|line| line.picture)
    }

    #[test]
    fn negative_numbers_need_no_equals_sign() {
        let pose = parse("--size 800x400 --eye -1,2,3 --yaw -90 --fov=50").unwrap().pose(CameraPose::default());
        assert_eq!((pose.eye, pose.lens.aspect, pose.lens.fov), (Vec3::new(-1.0, 2.0, 3.0), 2.0, 50.0));
        assert!(pose.forward().abs_diff_eq(Vec3::X, 1e-6));
    }

    #[test]
    fn nonsense_is_refused() {
        for line in
            ["--size 0x5", "--size 99999x5", "--eye 1,2", "--eye 1,2,nan", "--fov 180", "--pitch 91", "--yaw inf"]
        {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
