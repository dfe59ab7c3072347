//! A pipeline for each way of drawing, made when first needed.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use gardariki_core::view::{Blend, Cull, Factor, Layer};
use macroquad::miniquad::{
    BlendFactor, BlendState, BlendValue, BufferLayout, Comparison, CullFace, Equation, Pipeline, PipelineParams,
    RenderingBackend, ShaderId, ShaderMeta, ShaderSource, UniformBlockLayout, UniformDesc, UniformType,
    VertexAttribute, VertexFormat,
};

use super::glsl::{self, ProgramKey};

/// The fields of the core's `Vertex`.
const ATTRIBUTES: [VertexAttribute; 5] = [
    VertexAttribute::new("position", VertexFormat::Float3),
    VertexAttribute::new("uv", VertexFormat::Float2),
    VertexAttribute::new("lightmap_uv", VertexFormat::Float2),
    VertexAttribute::new("normal", VertexFormat::Float3),
    VertexAttribute::new("colour", VertexFormat::Byte4),
];
const _: () = assert!(size_of::<gardariki_core::view::Vertex>() == 44);

#[derive(Default)]
pub struct Pipelines {
    programs: HashMap<ProgramKey, ShaderId>,
    pipelines: HashMap<(ProgramKey, Option<Blend>, Cull, bool), Pipeline>,
}

impl Pipelines {
    /// The pipeline that draws these layers in one pass.
    pub fn get(&mut self, gl: &mut dyn RenderingBackend, layers: &[Layer], cull: Cull) -> Result<Pipeline> {
        let (program_key, first) = (glsl::program_key(layers), &layers[0]);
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
        let pipeline = gl.new_pipeline(&[BufferLayout::default()], &ATTRIBUTES, program, parameters);
        self.pipelines.insert(key, pipeline);
        Ok(pipeline)
    }
}

fn compile(gl: &mut dyn RenderingBackend, program_key: &ProgramKey) -> Result<ShaderId> {
    let (vertex, fragment) = glsl::sources(program_key);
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
