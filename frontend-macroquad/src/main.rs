//! The Gardariki demo: the simulation in a window.

mod gpu;

use clap::Parser;
use gardariki_core::{formats::GameFiles, level::Level, view::*};

#[derive(Parser)]
struct Arguments {
    source: std::path::PathBuf,
    #[arg(long)]
    map: String,
    #[arg(long)]
    screenshot: std::path::PathBuf,
    #[command(flatten)]
    picture: PictureArgs,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let files = GameFiles::open(&arguments.source)?;
    let level = Level::from_map(files.read_map(&arguments.map)?)?;
    let mut visuals = Visuals::new(level.into(), &arguments.map, &files, &|_, _| ());
    visuals.take_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    macroquad::Window::new("Gardariki", async move {
        let (camera, mut plan) = (arguments.picture.pose(Default::default()), Plan::default());
        visuals.plan(&camera, &DrawList::default(), 0.0, &mut plan);
        let picture = gpu::Gpu::default().capture(&visuals, &plan, &camera, arguments.picture.size());
        if let Err(error) = picture.and_then(|picture| Ok(picture.save_png(&arguments.screenshot)?)) {
            eprintln!("error: {error}");
        }
    });
    Ok(())
}
