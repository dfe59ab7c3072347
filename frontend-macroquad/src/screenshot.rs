//! Pictures without the HUD, saved as files.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use gardariki_core::{
    cameras::CameraPose,
    formats::Image,
    scene::Stage,
    view::{PictureArgs, Visuals},
};

use crate::{
    display::{self, Window},
    gpu::Gpu,
    report_warnings,
};

/// `--screenshot`. The window is there only for its OpenGL context: the picture is drawn off the screen.
pub fn take_one(stage: Stage, picture: PictureArgs, path: PathBuf) -> Result<()> {
    stage.warnings().for_each(|warning| crate::tell("warning", warning));
    let own = stage.clone();
    let loading = std::thread::spawn(move || Visuals::load(&own, &|_, _| ()));
    display::run(Window { size: (64, 64), full_screen: false, antialias: false, vsync: false }, async move {
        let (viewer, mut plan) = (picture.compose(&stage), Gpu::plan());
        let mut visuals = loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        visuals.set_rows(picture.size().1);
        visuals.plan(&viewer.pose(), viewer.draw_list(), viewer.time(), &mut plan);
        report_warnings(&mut visuals);
        Ok(Gpu::default().capture(&visuals, &plan, &viewer.pose(), picture.size())?.save_png(path)?)
    })
}

/// Saves under the first free name in the working folder, and prints that with the arguments that take the same view.
pub fn save_next(picture: &Image, camera: &CameraPose) -> Result<String> {
    let name = |number: u32| format!("gardariki-{number:03}.png");
    let name = name((1..u32::MAX).find(|&number| !Path::new(&name(number)).exists()).unwrap_or(0));
    picture.save_png(&name)?;
    let ([x, y, z], gaze) = (camera.eye.to_array(), camera.gaze());
    let (size, fov) = (format!("{}x{}", picture.width, picture.height), camera.lens.fov);
    // The picture is saved whether or not anyone is still reading.
    let _ = writeln!(
        io::stdout(),
        "{name} --size={size} --eye={x:.3},{y:.3},{z:.3} --yaw={:.2} --pitch={:.2} --fov={fov:.2}",
        gaze.yaw,
        gaze.pitch
    );
    Ok(name)
}
