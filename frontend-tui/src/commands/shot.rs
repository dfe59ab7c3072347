//! `gardariki shot`: one picture from the software renderer.

use std::path::PathBuf;

use gardariki_core::{
    formats::Output,
    scene::Source,
    view::{PictureArgs, Visuals},
};

use crate::render;

#[derive(clap::Args)]
pub struct Shot {
    #[command(flatten)]
    source: Source,
    /// The file to write
    #[arg(long, short, value_name = "OUT.png")]
    out: PathBuf,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Shot {
    pub fn run(self) -> anyhow::Result<()> {
        let stage = super::open(&self.source)?;
        Output::PNG.check(&self.out)?;
        let (viewer, mut visuals) = (self.picture.compose(&stage), Visuals::load(&stage, &|_, _| ()));
        let picture = render::photograph(&mut visuals, &viewer, self.picture.size());
        crate::warn(visuals.take_warnings());
        Ok(picture.save_png(&self.out)?)
    }
}
