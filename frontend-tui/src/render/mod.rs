//! The software renderer.
//!
//! Opaque triangles are first drawn for depth alone, so that each pixel is textured once, and a triangle that ends
//! up hidden costs no set-up. Cut-outs, liquids, decals and the sky follow in the plan's order.

pub mod overlay;
mod picture;
mod pixel;
mod raster;
mod shade;

use std::cell::Cell;

use gardariki_core::{
    cameras::CameraPose,
    formats::Image,
    glam::{Affine3A, Vec3},
    view::{Batch, Cull, Plan, Vertex, Viewer, Visuals},
};

pub use self::picture::{Facing, Picture};
use self::{
    raster::{Gradients, Span, Viewport, winding},
    shade::{Shader, Triangle},
};

const NOBODY: u32 = u32::MAX;
/// A picture's triangles may cover each pixel so many times. Further ones are left out, lest a stack of them take hours.
const MOST_OVERDRAW: usize = 256;

/// An opaque triangle that was the nearest somewhere.
struct OpaqueTriangle {
    batch: usize,
    source: Source,
    gradients: Gradients,
}

/// Where a triangle is in the plan.
#[derive(Clone, Copy)]
struct Source {
    first_index: u32,
    /// It means nothing in a batch that has none.
    instance: u32,
}

pub struct Renderer {
    pub picture: Picture,
    plan: Plan,
    opaque_triangles: Vec<OpaqueTriangle>,
    /// Which of the opaque triangles is the nearest at each pixel.
    owners: Vec<u32>,
    runs: Vec<(u32, Span)>,
    spans: Vec<Span>,
}

impl Default for Renderer {
    fn default() -> Self {
        let (picture, opaque_triangles, owners, runs, spans) = Default::default();
        Self { picture, plan: Plan::instanced(), opaque_triangles, owners, runs, spans }
    }
}

/// The world to the homogeneous points of a picture.
pub fn to_picture(camera: &CameraPose, (width, height): (usize, usize)) -> Affine3A {
    let (wide, high) = camera.lens.spread();
    let scale = Vec3::new(width as f32 / 2.0 / wide, height as f32 / -2.0 / high, -1.0);
    Affine3A::from_scale(scale) * Affine3A::from_mat4(camera.view())
}

/// A picture as the game would show it, with overlays but without exposure or edges.
pub fn photograph(visuals: &mut Visuals, viewer: &Viewer, size: (usize, usize)) -> Image {
    let mut renderer = Renderer::default();
    renderer.draw(visuals, viewer, size, 1.0);
    let (mut picture, camera) = (renderer.picture, viewer.pose());
    overlay::draw(&mut picture, viewer.draw_list(), to_picture(&camera, size), camera.lens.near, (1, 1));
    Image::from_fn(size.0, size.1, |x, y| (picture.colors[y * size.0 + x] | 0xff << 24).to_le_bytes())
}

impl Renderer {
    /// Textures are filtered for pixels `blur` times their size, for a picture that will be shrunk.
    pub fn draw(&mut self, visuals: &mut Visuals, viewer: &Viewer, size: (usize, usize), blur: f32) {
        let Self { picture, plan, opaque_triangles, owners, runs, spans } = self;
        visuals.set_rows(size.1);
        let camera = viewer.pose();
        visuals.plan(&camera, viewer.draw_list(), viewer.time(), plan);
        picture.clear(size, 0);
        let viewport = Viewport { width: size.0, height: size.1, near: camera.lens.near };
        let room = Cell::new(MOST_OVERDRAW.saturating_mul((size.0 * size.1).max(1 << 16)));
        let scene = Scene { visuals, plan, viewport, to_picture: to_picture(&camera, size), room };
        let shader = Shader { textures: visuals.textures(), viewport, eye: camera.eye, blur };
        let mut placed = [Vertex::default(); 3];

        owners.clear();
        owners.resize(size.0 * size.1, NOBODY);
        opaque_triangles.clear();
        for (number, batch) in plan.batches.iter().enumerate().filter(|(_, batch)| scene.is_opaque(batch)) {
            scene.triangles(batch, |source, corners| {
                let (owner, mut gradients, mut won) = (opaque_triangles.len() as u32, None, false);
                scene.cover(corners, 1, |span| {
                    let slope = gradients.get_or_insert_with(|| Gradients::of(corners)).depth;
                    let (first, range) = (slope.dot(viewport.pixel(span.start, span.row)), viewport.range(span));
                    let pixels = picture.depths[range.clone()].iter_mut().zip(&mut owners[range]);
                    for (step, (nearest, nearest_owner)) in (0..).zip(pixels) {
                        let depth = first + slope.x * step as f32;
                        let nearer = depth >= *nearest;
                        (*nearest, *nearest_owner) = if nearer { (depth, owner) } else { (*nearest, *nearest_owner) };
                        won |= nearer;
                    }
                });
                opaque_triangles.extend(gradients.filter(|_| won).map(|gradients| OpaqueTriangle {
                    batch: number,
                    source,
                    gradients,
                }));
            });
        }

        runs.clear();
        for (row, line) in (0..).zip(owners.chunks_exact(size.0.max(1))) {
            let mut start = 0;
            for run in line.chunk_by(|a, b| a == b) {
                let end = start + run.len() as u16;
                runs.extend((run[0] != NOBODY).then_some((run[0], Span { row, start, end })));
                start = end;
            }
        }
        runs.sort_unstable_by_key(|run| run.0);
        for runs in runs.chunk_by(|a, b| a.0 == b.0) {
            let OpaqueTriangle { batch, source, gradients } = opaque_triangles[runs[0].0 as usize];
            let batch = &plan.batches[batch];
            spans.clear();
            spans.extend(runs.iter().map(|run| run.1));
            shader.paint(
                picture,
                &scene.triangle(batch, source, gradients, &mut placed),
                &plan.layers[batch.layers.clone()],
                spans,
            );
        }

        for batch in plan.batches.iter().filter(|batch| !scene.is_opaque(batch)) {
            let lift = Shader::lift(batch) * 1.001;
            scene.triangles(batch, |source, corners| {
                let gradients = Gradients::of(corners);
                spans.clear();
                scene.cover(corners, batch.layers.len(), |span| {
                    // Trimming the hidden ends saves texturing most of the sky, and water behind walls.
                    let (first, depths) = (
                        gradients.depth.dot(viewport.pixel(span.start, span.row)),
                        &picture.depths[viewport.range(span)],
                    );
                    let shows = |step: &u16| {
                        (first + gradients.depth.x * f32::from(*step)) * lift >= depths[usize::from(*step)]
                    };
                    let mut steps = 0..span.end - span.start;
                    if let Some(start) = steps.find(shows) {
                        let last = steps.rfind(shows).unwrap_or(start);
                        spans.push(Span { start: span.start + start, end: span.start + last + 1, ..span });
                    }
                });
                if !spans.is_empty() {
                    let triangle = scene.triangle(batch, source, gradients, &mut placed);
                    shader.paint_tested(picture, &triangle, batch, &plan.layers[batch.layers.clone()], spans);
                }
            });
        }
    }
}

struct Scene<'a> {
    visuals: &'a Visuals,
    plan: &'a Plan,
    viewport: Viewport,
    to_picture: Affine3A,
    /// The pixels that may still be covered.
    room: Cell<usize>,
}

impl Scene<'_> {
    fn is_opaque(&self, batch: &Batch) -> bool {
        let first = &self.plan.layers[batch.layers.start];
        first.blend.is_none() && first.alpha_test.is_none() && first.depth_write && !first.depth_equal && !batch.decal
    }

    /// An instance's vertices are put in `placed`.
    fn triangle<'b>(
        &'b self,
        batch: &Batch,
        source: Source,
        gradients: Gradients,
        placed: &'b mut [Vertex; 3],
    ) -> Triangle<'b> {
        let all = if batch.moving { &self.plan.vertices } else { self.visuals.vertices() };
        let vertices = std::array::from_fn(|i| &all[self.plan.indices[source.first_index as usize + i] as usize]);
        if batch.instances.is_empty() {
            return Triangle { vertices, gradients };
        }
        *placed = vertices.map(|vertex| self.plan.instances[source.instance as usize].vertex(vertex));
        Triangle { vertices: placed.each_ref(), gradients }
    }

    /// The spans of a triangle that is drawn in so many layers, if there is still room for it.
    #[inline(always)]
    fn cover(&self, corners: [Vec3; 3], layers: usize, mut visit: impl FnMut(Span)) {
        let (room, mut pixels) = (self.room.get(), 0);
        if room > 0 {
            self.viewport.cover(corners, |span| {
                pixels += usize::from(span.end - span.start);
                visit(span);
            });
            self.room.set(room.saturating_sub(pixels * layers));
        }
    }

    /// Visits those that may be in view and face the right way.
    #[inline(always)]
    fn triangles(&self, batch: &Batch, mut visit: impl FnMut(Source, [Vec3; 3])) {
        let all = if batch.moving { &self.plan.vertices } else { self.visuals.vertices() };
        for number in 0..batch.instances.len().max(1) {
            let own = self.plan.instances[batch.instances.clone()].get(number);
            let to_picture = own.map_or(self.to_picture, |own| self.to_picture * own.transform());
            let instance = (batch.instances.start + number) as u32;
            for (number, indices) in self.plan.indices[batch.indices.clone()].as_chunks::<3>().0.iter().enumerate() {
                let place = |corner: usize| to_picture.transform_point3(all[indices[corner] as usize].position);
                let corners = [place(0), place(1), place(2)];
                let drawn = match batch.cull {
                    Cull::Back => winding(corners) < 0.0,
                    Cull::Front => winding(corners) > 0.0,
                    Cull::None => winding(corners).abs() > 0.0,
                };
                let beyond = |corner: usize| self.viewport.sides_beyond(corners[corner]);
                if drawn && beyond(0) & beyond(1) & beyond(2) == 0 {
                    visit(Source { first_index: (batch.indices.start + number * 3) as u32, instance }, corners);
                }
            }
        }
    }
}
