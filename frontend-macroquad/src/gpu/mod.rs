//! Draws the core's plans through miniquad. The level's vertices and textures are uploaded once.

mod glsl;
mod pipelines;
mod raw;

use anyhow::{Result, ensure};
use gardariki_core::{
    cameras::CameraPose,
    formats::Image,
    glam::Vec4,
    view::{Layer, Plan, Texture, Visuals},
};
use macroquad::miniquad::{
    BufferId, BufferSource, BufferType, BufferUsage, FilterMode, MipmapFilterMode, PassAction, RenderPass,
    RenderingBackend, TextureFormat, TextureId, TextureParams, TextureWrap,
};
use pipelines::Pipelines;

/// A software driver keeps some hundreds of bytes for each triangle until it has drawn it. So it gets instances in lots
/// of so many triangles, and is waited for after so many lots.
const SOFTWARE_TRIANGLES: usize = 1 << 13;
const LOTS_UNDER_WAY: usize = 4;

/// What the GPU holds.
#[derive(Default)]
pub struct Gpu {
    pipelines: Pipelines,
    level_vertices: Option<BufferId>,
    textures: Vec<TextureId>,
    /// The buffers of the last plan drawn.
    passing: Vec<BufferId>,
    uniforms: Vec<Vec4>,
}

impl Gpu {
    /// An empty plan of the kind that this graphics driver can draw.
    pub fn plan() -> Plan {
        if raw::with_backend(|gl| gl.info().features.instancing) { Plan::instanced() } else { Plan::default() }
    }

    /// Frees what belongs to one level. Call it before drawing with other visuals.
    pub fn forget_level(&mut self) {
        raw::with_backend(|gl| {
            self.textures.drain(..).for_each(|texture| gl.delete_texture(texture));
            self.level_vertices.take().into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        });
    }

    /// Draws a plan in the window, beneath whatever macroquad draws in this frame.
    pub fn draw(&mut self, visuals: &Visuals, plan: &Plan, camera: &CameraPose) -> Result<()> {
        raw::with_backend(|gl| self.draw_into(gl, None, visuals, plan, camera))
    }

    /// Draws a plan into a picture of any size.
    pub fn capture(
        &mut self,
        visuals: &Visuals,
        plan: &Plan,
        camera: &CameraPose,
        size: (usize, usize),
    ) -> Result<Image> {
        let (width, height) = size;
        raw::with_backend(|gl| {
            let limit = raw::longest_side(gl);
            ensure!(width.max(height) <= limit, "this graphics driver draws at most {limit} pixels a side");
            let colours = TextureParams { width: width as u32, height: height as u32, ..TextureParams::default() };
            let depths = gl.new_render_texture(TextureParams { format: TextureFormat::Depth32, ..colours });
            let colours = gl.new_render_texture(colours);
            let target = gl.new_render_pass(colours, Some(depths));
            let drawn = self.draw_into(gl, Some(target), visuals, plan, camera);
            let mut bottom_up = vec![[0; 4]; width * height];
            gl.texture_read_pixels(colours, bottom_up.as_flattened_mut());
            gl.delete_render_pass(target);
            drawn.map(|()| Image::from_fn(width, height, |x, y| bottom_up[(height - 1 - y) * width + x]))
        })
    }

    fn draw_into(
        &mut self,
        gl: &mut dyn RenderingBackend,
        target: Option<RenderPass>,
        visuals: &Visuals,
        plan: &Plan,
        camera: &CameraPose,
    ) -> Result<()> {
        for texture in &visuals.textures()[self.textures.len()..] {
            self.textures.push(upload(gl, texture));
        }
        let level = *self.level_vertices.get_or_insert_with(|| {
            gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(visuals.vertices()))
        });
        // Fresh buffers, since writing into the last ones would wait for the GPU to finish reading them.
        self.passing.drain(..).for_each(|buffer| gl.delete_buffer(buffer));
        let moving = gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, BufferSource::slice(&plan.vertices));
        let indices = gl.new_buffer(BufferType::IndexBuffer, BufferUsage::Stream, BufferSource::slice(&plan.indices));
        self.passing.extend([moving, indices]);

        let view_projection = camera.view_projection_gl();
        gl.begin_pass(target, PassAction::clear_color(0.0, 0.0, 0.0, 1.0));
        let lot = if raw::is_software(gl) { SOFTWARE_TRIANGLES } else { usize::MAX };
        let (mut unflushed, mut lots) = (0, 0);
        for batch in &plan.batches {
            let vertices = if batch.moving { moving } else { level };
            let mut draw = |gl: &mut dyn RenderingBackend, instances: BufferId, count: usize| -> Result<()> {
                let mut layers = &plan.layers[batch.layers.clone()];
                while let Some(first) = layers.first() {
                    let pass;
                    (pass, layers) = layers.split_at(Layer::single_pass(layers).min(glsl::MOST_LAYERS));
                    let pipeline = self.pipelines.get(gl, pass, batch)?;
                    gl.apply_pipeline(&pipeline);
                    raw::set_depth(gl, first.depth_write, batch.decal);
                    let textures: [_; glsl::MOST_LAYERS] =
                        std::array::from_fn(|index| self.textures[pass.get(index).unwrap_or(first).texture]);
                    gl.apply_bindings_from_slice(&[vertices, instances], indices, &textures);
                    glsl::fill(&mut self.uniforms, &view_projection, camera.eye, pass);
                    gl.apply_uniforms_from_bytes(self.uniforms.as_ptr().cast(), size_of_val(&self.uniforms[..]));
                    gl.draw(batch.indices.start as i32, batch.indices.len() as i32, count as i32);
                }
                Ok(())
            };
            if batch.instances.is_empty() {
                draw(gl, vertices, 1)?;
            }
            let triangles = (batch.indices.len() / 3).max(1);
            for instances in plan.instances[batch.instances.clone()].chunks(lot.div_ceil(triangles)) {
                // A buffer for each draw, since miniquad cannot start in the middle of one.
                let buffer =
                    gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Stream, BufferSource::slice(instances));
                self.passing.push(buffer);
                draw(gl, buffer, instances.len())?;
                unflushed += instances.len() * triangles;
                if unflushed >= lot {
                    (unflushed, lots) = (0, lots + 1);
                    raw::flush(gl, lots % LOTS_UNDER_WAY == 0);
                }
            }
        }
        raw::set_depth(gl, true, false);
        gl.end_render_pass();
        Ok(())
    }
}

fn upload(gl: &mut dyn RenderingBackend, texture: &Texture) -> TextureId {
    let (Image { width, height, pixels }, smaller) = (&texture.mips[0], &texture.mips[1..]);
    let software = raw::is_software(gl);
    let parameters = TextureParams {
        width: *width as u32,
        height: *height as u32,
        wrap: if texture.clamp { TextureWrap::Clamp } else { TextureWrap::Repeat },
        min_filter: FilterMode::Linear,
        mipmap_filter: match smaller {
            [] => MipmapFilterMode::None,
            _ if software => MipmapFilterMode::Nearest,
            _ => MipmapFilterMode::Linear,
        },
        ..TextureParams::default()
    };
    let uploaded = gl.new_texture_from_data_and_format(pixels.as_flattened(), parameters);
    raw::add_mips(gl, uploaded, smaller, !software && !smaller.is_empty());
    uploaded
}
