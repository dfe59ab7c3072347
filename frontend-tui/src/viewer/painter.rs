//! The picture of the level, in perspective or as a plan, as cells.

use std::time::Instant;

use gardariki_core::{
    formats::Image,
    glam::{Vec2, Vec3, Vec3Swizzles},
    math::Gaze,
    view::{Viewer, Visuals},
};

use super::plan::Plan;
use crate::{
    render::{Picture, Renderer, overlay, to_picture},
    screen::{Area, Developer, Glyphs, Grid, Ink},
};

/// Textures are filtered for this share of a half block. At 1 they blur, and at 0.5 they alias.
const TEXTURE_DETAIL: f32 = 0.7;
const SCREENSHOT_HEIGHT: usize = 720;

pub struct Painter {
    pub visuals: Visuals,
    renderer: Renderer,
    developer: Developer,
    last_drawn: Instant,
    /// The last plan without its overlays, since probing it is slow and it seldom changes.
    ground: (Option<(f32, Vec3, Area, Glyphs)>, Picture),
}

impl Painter {
    pub fn new(visuals: Visuals) -> Self {
        let (renderer, developer, ground) = Default::default();
        Self { visuals, renderer, developer, last_drawn: Instant::now(), ground }
    }

    /// Whether the same view would come out differently a moment later.
    pub fn is_adapting(&self) -> bool {
        self.developer.is_adapting()
    }

    pub fn perspective(&mut self, grid: &mut Grid, area: Area, viewer: &Viewer) {
        let (size, camera) = (grid.style.glyphs.picture_size(area), viewer.pose());
        self.renderer.draw(&mut self.visuals, viewer, size, (size.0 / area.columns) as f32 * TEXTURE_DETAIL);
        let seconds = std::mem::replace(&mut self.last_drawn, Instant::now()).elapsed().as_secs_f32();
        let picture = &mut self.renderer.picture;
        self.developer.develop(picture, grid.style, seconds);
        let pen = grid.style.glyphs.pixel_size(area);
        overlay::draw(picture, viewer.draw_list(), to_picture(&camera, size), camera.lens.near, pen);
        grid.paint(area, picture);
    }

    /// Gives the height of the cut.
    pub fn plan(&mut self, grid: &mut Grid, area: Area, viewer: &Viewer, plan: Plan) -> f32 {
        self.developer.reset();
        let (glyphs, frame) = (grid.style.glyphs, viewer.frame());
        let (size, pen) = (glyphs.picture_size(area), glyphs.pixel_size(area));
        let samples = Vec2::new((size.0 / area.columns) as f32, (size.1 / area.rows) as f32);
        let centre = plan.centre(viewer.focus());
        let key = Some((plan.scale, centre, area, glyphs));
        if self.ground.0 != key {
            self.ground.0 = key;
            self.ground.1.clear(size, 0);
            let block = if glyphs == Glyphs::Ascii { (size.0 / area.columns, size.1 / area.rows) } else { pen };
            plan.draw(&mut self.ground.1, viewer.stage().level(), centre, samples, block);
        }
        let picture = &mut self.renderer.picture;
        picture.clone_from(&self.ground.1);
        let to_picture = plan.to_picture(centre, samples);
        overlay::draw(picture, &super::plan::outlines(viewer, centre.y), to_picture, 0.5, pen);
        overlay::draw(picture, viewer.draw_list(), to_picture, 0.5, pen);
        let heading = Gaze { pitch: 0.0, ..viewer.pose().gaze() }.forward();
        overlay::draw(picture, &plan.marker(viewer.focus(), heading), to_picture, 0.5, pen);
        grid.paint(area, picture);

        let mut write = |at: Vec3, text: &str, ink| {
            let size = Vec2::new(area.columns as f32, area.rows as f32);
            let (cell, width) = (to_picture.transform_point3(at).xy() / samples + size / 2.0, text.chars().count());
            // The subject stays at the edge when the plan is moved away from it.
            let first = cell - Vec2::X * (width / 2) as f32;
            let shown = first.min(size - Vec2::new(width as f32, 1.0)).max(Vec2::ZERO);
            if ink == Ink::Marker || cell.cmpge(Vec2::ZERO).all() && cell.cmplt(size).all() {
                grid.write(area.column + shown.x as usize, area.row + shown.y as usize, text, ink);
            }
        };
        for figure in &frame.characters {
            write(figure.feet, arrow(figure.character.gaze.forward(), glyphs), Ink::Accent);
        }
        // It comes last, so that no other hides it.
        write(viewer.focus(), &format!("[{}]", arrow(heading, glyphs)), Ink::Marker);
        centre.y
    }

    /// The view as `shot` would draw it.
    pub fn screenshot(&mut self, viewer: &Viewer) -> Image {
        let width = (SCREENSHOT_HEIGHT as f32 * viewer.pose().lens.aspect).round().clamp(1.0, 8192.0) as usize;
        crate::render::photograph(&mut self.visuals, viewer, (width, SCREENSHOT_HEIGHT))
    }
}

fn arrow(heading: Vec3, glyphs: Glyphs) -> &'static str {
    let turns = heading.x.atan2(-heading.z) / std::f32::consts::TAU + 1.0;
    let arrows: &[&str] = if glyphs == Glyphs::Ascii {
        &["^", ">", "v", "<"]
    } else {
        &["↑", "↗", "→", "↘", "↓", "↙", "←", "↖"]
    };
    arrows[(turns * arrows.len() as f32).round() as usize % arrows.len()]
}
