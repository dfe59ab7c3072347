//! Writes the GLSL program that draws a run of layers in one pass, and the numbers that it reads.

use std::fmt::Write;

use gardariki_core::{
    glam::{Mat4, Vec3, Vec4},
    view::{AlphaTest, Blend, Factor, Layer, Ripple, Sheen, UvSource},
};

/// Keeps a program within the eight textures and varyings that every GPU has.
pub const MOST_LAYERS: usize = 4;

/// The vectors that come before the layers' own: a matrix and the eye.
const SHARED_VECTORS: usize = 5;
const LAYER_VECTORS: usize = 10;

/// All that tells one program from another, besides whether it draws instances.
pub type ProgramKey = [Option<Step>; MOST_LAYERS];

/// A layer without its numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step {
    /// The expression for its texture coordinates. None if its texture is plain white.
    uv: Option<&'static str>,
    ripple: bool,
    vertex_colour: bool,
    /// The expression that multiplies its alpha.
    sheen: Option<&'static str>,
    haze: bool,
    blend: Option<Blend>,
    alpha_test: Option<AlphaTest>,
}

pub fn program_key(layers: &[Layer]) -> ProgramKey {
    std::array::from_fn(|index| {
        let layer = layers.get(index)?;
        Some(Step {
            uv: (layer.texture != Layer::WHITE).then_some(match layer.uv_source {
                UvSource::Texture => "uv",
                UvSource::Lightmap => "lightmap_uv",
                UvSource::Environment => "(0.5 - 0.5 * reflection.zy)",
                UvSource::Planes(_) => "vec2(dot(position, PLANE_U.xyz), dot(position, PLANE_V.xyz))",
            }),
            ripple: layer.ripple.is_some(),
            vertex_colour: layer.vertex_weight != Vec4::ZERO,
            sheen: layer.sheen.map(|sheen| match sheen {
                Sheen::Specular => "pow(max(dot(reflection, LIGHT), 0.0), 4.0)",
                Sheen::Distance(_) => "min(distance(position, EYE) / SHIFT.w, 1.0)",
            }),
            haze: layer.haze.is_some(),
            // The first layer's blend is the pipeline's business.
            blend: layer.blend.filter(|_| index > 0),
            alpha_test: layer.alpha_test,
        })
    })
}

/// The names of a layer's vectors in GLSL, in the order of [`fill`].
const NAMES: [&str; LAYER_VECTORS] =
    ["TINT", "MATRIX", "SHIFT", "WEIGHT", "RIPPLE", "PLANE_U", "PLANE_V", "FOG_PLANE", "CLEAR", "THICK"];

/// The length of a program's one uniform array.
pub fn vector_count(program_key: &ProgramKey) -> usize {
    SHARED_VECTORS + LAYER_VECTORS * program_key.iter().flatten().count()
}

/// Fills that array.
pub fn fill(vectors: &mut Vec<Vec4>, view_projection: &Mat4, eye: Vec3, layers: &[Layer]) {
    vectors.clear();
    vectors.extend((0..4).map(|column| view_projection.col(column)).chain([eye.extend(1.0)]));
    for layer in layers {
        let (reach, phase) =
            layer.ripple.map_or(([0.0; 4], 0.0), |ripple| (ripple.reach.to_cols_array(), ripple.phase));
        let distance = if let Some(Sheen::Distance(metres)) = layer.sheen { metres } else { 1.0 };
        let [u, v] = if let UvSource::Planes(planes) = layer.uv_source { planes } else { [Vec3::ZERO; 2] };
        let (fog, depth) =
            layer.haze.map_or(([Vec4::ZERO; 3], 1.0), |haze| ([haze.plane, haze.clear, haze.thick], haze.depth));
        let matrix = Vec4::from(layer.uv_transform.matrix2.to_cols_array());
        let shift = layer.uv_transform.translation.extend(phase).extend(distance);
        // The fog's depth rides in the spare part of `PLANE_U`.
        vectors.extend([
            layer.tint,
            matrix,
            shift,
            layer.vertex_weight,
            Vec4::from(reach),
            u.extend(depth),
            v.extend(0.0),
        ]);
        vectors.extend(fog);
    }
}

/// The start of a vertex shader, for vertices that are in the world.
const AS_GIVEN: &str = "void main() {
vec3 position = given_position, normal = given_normal;
vec2 uv = given_uv;
vec4 colour = given_colour;
";

/// The same for those of an instance. It repeats `Instance::vertex`.
const INSTANCED: &str = "attribute vec3 x_axis, y_axis, z_axis;
attribute vec4 translation_and_repeats, low_x, high_x, low_y, high_y, low_z, high_z;
void main() {
vec3 position = mat3(x_axis, y_axis, z_axis) * given_position + translation_and_repeats.xyz;
mat3 cofactors = mat3(cross(y_axis, z_axis), cross(z_axis, x_axis), cross(x_axis, y_axis));
vec3 normal = cofactors * given_normal * (dot(x_axis, cofactors[0]) < 0.0 ? -1.0 : 1.0);
normal = dot(normal, normal) > 0.0 ? normalize(normal) : vec3(0.0, 1.0, 0.0);
vec3 stretch = max(vec3(length(x_axis), length(y_axis), length(z_axis)), 1e-9);
vec3 repeats = stretch * translation_and_repeats.w;
vec2 laid = lightmap_uv.x < 0.5 ? repeats.zy : lightmap_uv.x < 1.5 ? repeats.xz : repeats.xy;
vec2 uv = given_uv * (translation_and_repeats.w > 0.0 ? laid : vec2(1.0));
vec3 facing = normalize(given_normal / stretch), shares = facing * facing / 255.0;
vec4 colour = given_colour * ((facing.x > 0.0 ? high_x : low_x) * shares.x
    + (facing.y > 0.0 ? high_y : low_y) * shares.y + (facing.z > 0.0 ? high_z : low_z) * shares.z);
";

/// The vertex and fragment shaders. They repeat [`Layer::uv`], [`Layer::colour`] and [`Blend::apply`].
pub fn sources(program_key: &ProgramKey, instanced: bool) -> (String, String) {
    let Vec3 { x, y, z } = Sheen::LIGHT;
    let mut shared = format!(
        "#version 100\nprecision highp float;\nuniform vec4 numbers[{}];\n#define EYE numbers[4].xyz\n\
         #define LIGHT vec3({x:?}, {y:?}, {z:?})\nvarying vec3 point;\n",
        vector_count(program_key)
    );
    let (mut vertex, mut fragment) = (String::new(), String::new());
    for (index, step) in program_key.iter().flatten().enumerate() {
        let _ =
            writeln!(shared, "uniform sampler2D texture{index};\nvarying vec2 uv{index};\nvarying vec4 colour{index};");
        let first = SHARED_VECTORS + LAYER_VECTORS * index;
        let numbered = |code: String| {
            let code = code.replace('$', &index.to_string());
            NAMES.iter().zip(first..).fold(code, |code, (name, at)| code.replace(name, &format!("numbers[{at}]")))
        };
        vertex += &numbered(step.vertex_code());
        fragment += &numbered(step.fragment_code(index == 0));
    }
    let start = if instanced { INSTANCED } else { AS_GIVEN };
    let vertex = format!(
        "{shared}attribute vec3 given_position, given_normal;\nattribute vec2 given_uv, lightmap_uv;\n\
         attribute vec4 given_colour;\ninvariant gl_Position;\n{start}\
         gl_Position = mat4(numbers[0], numbers[1], numbers[2], numbers[3]) * vec4(position, 1.0);\n\
         point = position;\nvec3 reflection = reflect(normalize(position - EYE), normal);\n{vertex}}}\n"
    );
    (
        vertex,
        format!(
            "{shared}void main() {{\nvec4 source, result;\nfloat near, far;\n{fragment}gl_FragColor = result;\n}}\n"
        ),
    )
}

/// In this code, `$` stands for the layer's number.
impl Step {
    fn varies(&self) -> bool {
        self.vertex_colour || self.sheen.is_some()
    }

    fn vertex_code(&self) -> String {
        let mut code = String::new();
        if let Some(uv) = self.uv {
            code += &format!("uv$ = mat2(MATRIX) * {uv} + SHIFT.xy;\n");
            if self.ripple {
                let cycles = format!("vec2(position.x + position.y, -position.z) / {:?} + SHIFT.z", Ripple::WAVELENGTH);
                code += &format!("uv$ += mat2(RIPPLE) * sin(6.2831853 * ({cycles}));\n");
            }
        }
        if self.varies() {
            code +=
                &format!("colour$ = TINT + WEIGHT * colour / 255.0;\ncolour$.a *= {};\n", self.sheen.unwrap_or("1.0"));
        }
        code
    }

    fn fragment_code(&self, is_first: bool) -> String {
        let mut code = format!("source = {};\n", if self.varies() { "colour$" } else { "TINT" });
        if self.uv.is_some() {
            code += "source *= texture2D(texture$, uv$);\n";
        }
        if self.haze {
            code += "near = dot(FOG_PLANE, vec4(EYE, 1.0));\nfar = dot(FOG_PLANE, vec4(point, 1.0));\n\
                     far = clamp(-min(near, far) / max(abs(near - far), 1e-6), 0.0, 1.0) * distance(point, EYE);\n\
                     source *= mix(CLEAR, THICK, sqrt(min(far / PLANE_U.w, 1.0)));\n";
        }
        let passes = self.alpha_test.map_or("true", |test| match test {
            AlphaTest::AboveZero => "source.a > 0.0",
            AlphaTest::BelowHalf => "source.a < 0.5",
            AlphaTest::AtLeastHalf => "source.a >= 0.5",
        });
        let mixed = self.blend.map_or("source".to_owned(), |blend| {
            format!("min(source * {} + result * {}, 1.0)", factor(blend.source), factor(blend.destination))
        });
        code + &match (is_first, self.alpha_test) {
            (true, Some(_)) => format!("if (!({passes})) discard;\nresult = source;\n"),
            _ => format!("if ({passes}) result = {mixed};\n"),
        }
    }
}

fn factor(factor: Factor) -> &'static str {
    match factor {
        Factor::Zero => "0.0",
        Factor::One => "1.0",
        Factor::SourceColour => "source",
        Factor::OneMinusSourceColour => "(1.0 - source)",
        Factor::SourceAlpha => "source.a",
        Factor::OneMinusSourceAlpha => "(1.0 - source.a)",
        Factor::DestinationColour => "result",
        Factor::OneMinusDestinationColour => "(1.0 - result)",
    }
}
