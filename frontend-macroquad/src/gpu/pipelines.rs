//! A pipeline for each way of drawing, made when first needed.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use gardariki_core::view::{Batch, Blend, Cull, Factor, Layer};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Comparison, CullFace, Equation, Pipeline, PipelineParams,
    RenderingBackend, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout, UniformDesc, UniformType,
    VertexAttribute, VertexFormat, VertexStep,
};

use super::glsl::{self, ProgramKey};

/// The fields of the core's `Vertex`.
const ATTRIBUTES: [VertexAttribute; 5] = [
    VertexAttribute::new("given_position", VertexFormat::Float3),
    VertexAttribute::new("given_uv", VertexFormat::Float2),
    VertexAttribute::new("lightmap_uv", VertexFormat::Float2),
    VertexAttribute::new("given_normal", VertexFormat::Float3),
    VertexAttribute::new("given_colour", VertexFormat::Byte4),
];
const _: () = assert!(size_of::<gardariki_core::view::Vertex>() == 44);

/// The fields of its `Instance`, which are in a second buffer.
const INSTANCE_ATTRIBUTES: [VertexAttribute; 10] = [
    VertexAttribute::with_buffer("x_axis", VertexFormat::Float3, 1),
    VertexAttribute::with_buffer("y_axis", VertexFormat::Float3, 1),
    VertexAttribute::with_buffer("z_axis", VertexFormat::Float3, 1),
    VertexAttribute::with_buffer("translation_and_repeats", VertexFormat::Float4, 1),
    VertexAttribute::with_buffer("low_x", VertexFormat::Byte4, 1),
    VertexAttribute::with_buffer("high_x", VertexFormat::Byte4, 1),
    VertexAttribute::with_buffer("low_y", VertexFormat::Byte4, 1),
    VertexAttribute::with_buffer("high_y", VertexFormat::Byte4, 1),
    VertexAttribute::with_buffer("low_z", VertexFormat::Byte4, 1),
    VertexAttribute::with_buffer("high_z", VertexFormat::Byte4, 1),
];
const _: () = assert!(size_of::<gardariki_core::view::Instance>() == 76);

/// Its layers, and whether it draws instances.
type Program = (ProgramKey, bool);

#[derive(Default)]
pub struct Pipelines {
    programs: HashMap<Program, ShaderId>,
    pipelines: HashMap<(Program, Option<Blend>, Cull, bool), Pipeline>,
}

impl Pipelines {
    /// The pipeline that draws these layers in one pass.
    pub fn get(&mut self, gl: &mut dyn RenderingBackend, layers: &[Layer], batch: &Batch) -> Result<Pipeline> {
        let (cull, instanced) = (batch.cull, !batch.instances.is_empty());
        let (program_key, first) = ((glsl::program_key(layers), instanced), &layers[0]);
        let key = (program_key, first.blend, cull, first.depth_equal);
        if let Some(&pipeline) = self.pipelines.get(&key) {
            return Ok(pipeline);
        }
        let program =
            self.programs.get(&program_key).map_or_else(|| compile(gl, &program_key), |&program| Ok(program))?;
        self.programs.insert(program_key, program);
        let parameters = PipelineParams {
            cull_face: match cull {
                Cull::Back => CullFace::Back,
                Cull::Front => CullFace::Front,
                Cull::None => CullFace::Nothing,
            },
            depth_test: if first.depth_equal { Comparison::Equal } else { Comparison::LessOrEqual },
            // To miniquad this means "test depth". Writing is switched by `raw::set_depth`.
            depth_write: true,
            color_blend: first
                .blend
                .map(|blend| BlendState::new(Equation::Add, factor(blend.source), factor(blend.destination))),
            ..PipelineParams::default()
        };
        let (mut buffers, mut attributes) = (vec![BufferLayout::default()], ATTRIBUTES.to_vec());
        if instanced {
            buffers.push(BufferLayout { step_func: VertexStep::PerInstance, ..BufferLayout::default() });
            attributes.extend(INSTANCE_ATTRIBUTES);
        }
        let pipeline = gl.new_pipeline(&buffers, &attributes, program, parameters);
        self.pipelines.insert(key, pipeline);
        Ok(pipeline)
    }
}

fn compile(gl: &mut dyn RenderingBackend, (program_key, instanced): &Program) -> Result<ShaderId> {
    let (vertex, fragment) = glsl::sources(program_key, *instanced);
    let uniforms = vec![UniformDesc::new("numbers", UniformType::Float4).array(glsl::vector_count(program_key))];
    let images = (0..program_key.iter().flatten().count()).map(|index| format!("texture{index}")).collect();
    let meta = ShaderMeta { uniforms: UniformBlockLayout { uniforms }, images };
    gl.new_shader(ShaderSource::Glsl { vertex: &vertex, fragment: &fragment }, meta)
        .map_err(|error| anyhow!("the graphics driver refused a program: {error}"))
}

fn factor(factor: Factor) -> BlendFactor {
    match factor {
        Factor::Zero => BlendFactor::Zero,
        Factor::One => BlendFactor::One,
        Factor::SourceColour => BlendFactor::Value(BlendValue::SourceColor),
        Factor::OneMinusSourceColour => BlendFactor::OneMinusValue(BlendValue::SourceColor),
        Factor::SourceAlpha => BlendFactor::Value(BlendValue::SourceAlpha),
        Factor::OneMinusSourceAlpha => BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        Factor::DestinationColour => BlendFactor::Value(BlendValue::DestinationColor),
        Factor::OneMinusDestinationColour => BlendFactor::OneMinusValue(BlendValue::DestinationColor),
    }
}
