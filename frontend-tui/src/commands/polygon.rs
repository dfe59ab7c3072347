//! `gardariki polygon`: an outline to convex pieces.

use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, ValueEnum};
use gardariki_core::{
    bodies::{Body, BodyShape},
    formats::read_argument,
    glam::Vec2,
    outline::{self, Settings},
};

#[derive(Args)]
#[command(
    after_help = "Example:\n  printf '0 0\\n2 0\\n2 1\\n1 1\\n1 2\\n0 2\\n' | gardariki polygon - --format svg > pieces.svg"
)]
pub struct Polygon {
    /// Lines of `X Y` (a blank line starts another ring), JSON or SVG; `-` is standard input
    file: PathBuf,
    /// The file's units in a metre
    #[arg(long, default_value_t = 1.0, value_name = "UNITS")]
    scale: f64,
    /// How far simplifying may move the outline
    #[arg(long, default_value_t = Settings::default().tolerance, value_name = "METRES")]
    tolerance: f64,
    /// The least interior angle of a piece
    #[arg(long, default_value_t = Settings::default().min_angle, value_name = "DEGREES")]
    min_angle: f64,
    /// The most vertices in a piece
    #[arg(long, default_value_t = Settings::default().max_vertices, value_name = "COUNT")]
    max_vertices: usize,
    /// The distance under which the target engine welds two vertices
    #[arg(long, default_value_t = Settings::default().weld_distance, value_name = "METRES")]
    weld_distance: f64,
    /// The height off its neighbours' chord under which the target engine drops a corner
    #[arg(long, default_value_t = Settings::default().corner_height, value_name = "METRES")]
    corner_height: f64,
    /// Leave the pieces as triangles
    #[arg(long)]
    no_merge: bool,
    /// What to print
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// The thickness of the body in a scene
    #[arg(long, default_value_t = 0.2, value_name = "METRES")]
    thickness: f32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The pieces, their area and the repairs
    Json,
    /// A scene in which the body drops onto a floor
    Ron,
    /// A picture of the pieces
    Svg,
}

impl Polygon {
    pub fn run(self) -> anyhow::Result<()> {
        let (name, bytes) = read_argument(&self.file, outline::MAX_FILE_BYTES)?;
        Ok(crate::output::print(self.convert(&bytes).context(name)?)?)
    }

    fn convert(&self, bytes: &[u8]) -> anyhow::Result<String> {
        let rings = outline::read(bytes, self.scale, self.tolerance)?;
        let body = outline::decompose(&rings, &self.settings())?;
        Ok(match self.format {
            Format::Json => serde_json::to_string(&body)? + "\n",
            Format::Ron => scene(&body.pieces, self.thickness)?,
            Format::Svg => outline::picture(&rings, &body),
        })
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.tolerance = self.tolerance;
        settings.merge = !self.no_merge;
        settings.min_angle = self.min_angle;
        settings.max_vertices = self.max_vertices;
        settings.weld_distance = self.weld_distance;
        settings.corner_height = self.corner_height;
        settings
    }
}

fn scene(pieces: &[Vec<Vec2>], thickness: f32) -> anyhow::Result<String> {
    Body::new(BodyShape::Pieces { pieces: pieces.to_vec(), thickness }, [0.0; 3]).validate()?;
    let reach = pieces.iter().flatten().map(|corner| corner.length()).fold(1.0, f32::max).ceil();
    let corners = |piece: &Vec<Vec2>| piece.iter().map(|at| format!("({}, {})", at.x, at.y)).collect::<Vec<_>>();
    let lines: String = pieces.iter().map(|piece| format!("            [{}],\n", corners(piece).join(", "))).collect();
    let (floor, back) = (16.0 * reach, 4.0 * reach);
    Ok(format!(
        "(
    solids: [(shape: Box({floor}, 1, {floor}), at: (0, -1, 0))],
    spawns: [(at: (0, 0, {back}))],
    bodies: [
        (at: (0, {reach}, 0), shape: Pieces(thickness: {thickness}, pieces: [
{lines}        ])),
    ],
)
"
    ))
}
