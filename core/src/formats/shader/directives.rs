//! The directives of one script.

use glam::{Affine2, Vec2, Vec3};

use super::{wave::Form, *};
use crate::{
    formats::tokens::{Tokens, leading_number},
    math::{MAP_UNITS_PER_METRE, from_map},
};

// Each at least twice what the game allows.
const MAX_STAGES: usize = 16;
const MAX_FRAMES: usize = 64;
const MAX_CHANGES: usize = 8;
const MAX_PARMS: usize = 64;
const MAX_WORD_BYTES: usize = 1024;

/// Parses from just inside a script's opening brace. Also gives the line and cause of the first directive left out.
pub(super) fn parse(tokens: &mut Tokens) -> (Script, Option<(usize, String)>) {
    let mut parser = Parser { tokens, fault: None };
    let mut script = Script::default();
    while let Some(token) = parser.tokens.next().filter(|token| !token.is("}")) {
        let understood = if token.is("{") {
            parser.stage().map_or(Some(()), |stage| push(&mut script.stages, stage, MAX_STAGES))
        } else {
            parser.script_directive(&token.text.to_ascii_lowercase(), &mut script)
        };
        parser.recover(understood, token.text);
    }
    // Later games of the family multiply here, and their scripts count on it. Quake III would paint over the texture.
    if let [.., before, last] = &mut script.stages[..]
        && last.map == Map::Lightmap
        && last.blend.is_none()
        && matches!(before.map, Map::Images { .. })
    {
        last.blend = Some(Blend::FILTER);
        last.depth_equal |= before.alpha_test.is_some();
        last.depth_write = false;
    }
    (script, parser.fault)
}

fn push<T>(list: &mut Vec<T>, item: T, limit: usize) -> Option<()> {
    (list.len() < limit).then(|| list.push(item))
}

/// Its methods give `None` for what they do not understand.
struct Parser<'a, 'text> {
    tokens: &'a mut Tokens<'text>,
    fault: Option<(usize, String)>,
}

/// A stage, and what is still open to defaults that depend on the rest of it.
#[derive(Default)]
struct Draft {
    stage: Stage,
    map: Option<Map>,
    uv_source: Option<UvSource>,
    alpha: Option<AlphaSource>,
    implied_alpha: AlphaSource,
}

impl Parser<'_, '_> {
    fn recover(&mut self, understood: Option<()>, keyword: &str) {
        if understood.is_none() {
            let keyword: String = keyword.chars().take(40).collect();
            self.fault.get_or_insert((
                self.tokens.line(),
                format!("left out \"{keyword}\": unknown, malformed or one too many"),
            ));
            self.skip_line();
        }
    }

    fn skip_line(&mut self) {
        while self.tokens.argument().is_some() {}
    }

    fn word(&mut self) -> Option<String> {
        self.tokens.argument().filter(|word| word.len() <= MAX_WORD_BYTES).map(str::to_ascii_lowercase)
    }

    /// Bounded, so that no product of a few of them overflows.
    fn number(&mut self) -> Option<f32> {
        self.tokens.argument().map(|word| leading_number(word).clamp(-1e6, 1e6))
    }

    fn numbers<const N: usize>(&mut self) -> Option<[f32; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Some(numbers)
    }

    /// Three numbers, in brackets or not.
    fn vector(&mut self) -> Option<[f32; 3]> {
        self.skip("(");
        self.numbers().inspect(|_| self.skip(")"))
    }

    fn skip(&mut self, mark: &str) {
        if self.tokens.clone().argument() == Some(mark) {
            self.tokens.next();
        }
    }

    fn wave(&mut self) -> Option<Wave> {
        let form = match self.word()?.as_str() {
            "sin" => Form::Sine,
            "triangle" => Form::Triangle,
            "square" => Form::Square,
            "sawtooth" => Form::Sawtooth,
            "inversesawtooth" => Form::InverseSawtooth,
            "noise" => Form::Noise,
            _ => return None,
        };
        self.wave_of(form)
    }

    fn wave_of(&mut self, form: Form) -> Option<Wave> {
        let [base, amplitude, phase, frequency] = self.numbers()?;
        Some(Wave { form, base, amplitude, phase, frequency })
    }

    fn script_directive(&mut self, keyword: &str, script: &mut Script) -> Option<()> {
        match keyword {
            "cull" => {
                script.cull = match self.word()?.as_str() {
                    "none" | "disable" | "twosided" => Cull::None,
                    "back" | "backside" | "backsided" => Cull::Front,
                    "front" => Cull::Back,
                    _ => return None,
                }
            }
            "surfaceparm" => {
                let parm = self.word()?;
                script.no_draw |= parm == "nodraw";
                push(&mut script.compiler.parms, parm, MAX_PARMS);
            }
            "polygonoffset" => script.decal = true,
            "nomipmaps" | "nomipmap" => script.no_mipmaps = true,
            "portal" => script.sort = Some(sort::PORTAL),
            "sort" => script.sort = Some(self.sort()?),
            "deformvertexes" => return self.deform(&mut script.deforms),
            "fogparms" => {
                script.fog = Some((Vec3::from(self.vector()?), self.number()?.max(1.0) / MAP_UNITS_PER_METRE));
                self.skip_line();
            }
            "skyparms" => {
                let backdrop = self.word().filter(|name| name != "-");
                let height = self.number().filter(|&height| height > 0.0).unwrap_or(512.0);
                let _inner_box = self.word();
                script.sky = Some(Sky { backdrop, cloud_height: height / MAP_UNITS_PER_METRE });
            }
            "nopicmip" | "entitymergable" | "nocompress" => {}
            "tesssize" | "light" | "clamptime" => self.skip_line(),
            _ if ["qer", "q3map", "q3gl"].iter().any(|tool| keyword.starts_with(tool)) => {
                self.compiler_hint(keyword, &mut script.compiler);
                self.skip_line();
            }
            _ => return None,
        }
        Some(())
    }

    /// The game ignores these, so a malformed one is no fault.
    fn compiler_hint(&mut self, keyword: &str, hints: &mut CompilerHints) -> Option<()> {
        match keyword {
            "qer_editorimage" => hints.editor_image = self.word(),
            "q3map_lightimage" => hints.light_image = self.word(),
            "q3map_surfacelight" => hints.surface_light = self.number()?,
            "q3map_skylight" => hints.sky_light = self.number()?,
            "q3map_sun" | "q3map_sunext" | "q3gl2_sun" => push(&mut hints.suns, self.numbers()?, MAX_CHANGES)?,
            _ => {}
        }
        Some(())
    }

    fn sort(&mut self) -> Option<f32> {
        Some(match self.word()?.as_str() {
            "portal" => sort::PORTAL,
            "sky" => 2.0,
            "opaque" => sort::OPAQUE,
            "decal" => sort::DECAL,
            "seethrough" => sort::SEE_THROUGH,
            "banner" => 6.0,
            "underwater" => 8.0,
            "additive" => 10.0,
            "nearest" => 16.0,
            number => Some(leading_number(number)).filter(|&number| number > 0.0)?,
        })
    }

    fn deform(&mut self, deforms: &mut Vec<Deform>) -> Option<()> {
        let deform = match self.word()?.as_str() {
            "autosprite" => Deform::Sprite,
            "autosprite2" => Deform::AxialSprite,
            "move" => Deform::Move { direction: from_map(self.numbers()?), wave: self.wave()? },
            "bulge" => {
                let [width, height, speed] = self.numbers()?;
                Deform::Bulge { width, metres: height / MAP_UNITS_PER_METRE, speed }
            }
            "wave" => {
                let length = Some(self.number()?).filter(|length| length.abs() > 1e-3).unwrap_or(100.0);
                let wave = self.wave()?;
                let [base, amplitude] = [wave.base, wave.amplitude].map(|units| units / MAP_UNITS_PER_METRE);
                Deform::Wave { spread: per_map_unit([1.0 / length; 3]), metres: Wave { base, amplitude, ..wave } }
            }
            // A ripple of the normals alone, which moves nothing.
            "normal" => return self.numbers::<2>().map(drop),
            _ => return None,
        };
        push(deforms, deform, MAX_CHANGES)
    }

    /// A stage without an image draws nothing.
    fn stage(&mut self) -> Option<Stage> {
        let mut draft = Draft::default();
        while let Some(token) = self.tokens.next().filter(|token| !token.is("}")) {
            let understood = self.stage_directive(&token.text.to_ascii_lowercase(), &mut draft);
            self.recover(understood, token.text);
        }
        let (map, stage) = (draft.map?, draft.stage);
        let own_uv = if map == Map::Lightmap { UvSource::Lightmap } else { UvSource::Texture };
        Some(Stage {
            map,
            uv_source: draft.uv_source.unwrap_or(own_uv),
            alpha: draft.alpha.unwrap_or(draft.implied_alpha),
            depth_write: stage.depth_write || stage.blend.is_none(),
            ..stage
        })
    }

    fn stage_directive(&mut self, keyword: &str, draft: &mut Draft) -> Option<()> {
        let stage = &mut draft.stage;
        match keyword {
            "map" | "clampmap" => {
                stage.clamp = keyword == "clampmap";
                draft.map = Some(match self.word()?.as_str() {
                    "$lightmap" => Map::Lightmap,
                    "$whiteimage" | "*white" => Map::White,
                    name => Map::Images { names: vec![name.to_owned()], per_second: 0.0 },
                });
            }
            "animmap" | "clampanimmap" => {
                stage.clamp = keyword == "clampanimmap";
                let per_second = self.number()?;
                let names: Vec<_> = std::iter::from_fn(|| self.word()).take(MAX_FRAMES).collect();
                draft.map = (!names.is_empty()).then_some(Map::Images { names, per_second });
            }
            "blendfunc" => {
                let replaces = Blend { source: Factor::One, destination: Factor::Zero };
                stage.blend = Some(self.blend()?).filter(|&blend| blend != replaces);
            }
            "alphafunc" => {
                stage.alpha_test = Some(match self.word()?.as_str() {
                    "gt0" => AlphaTest::AboveZero,
                    "lt128" => AlphaTest::BelowHalf,
                    "ge128" => AlphaTest::AtLeastHalf,
                    _ => return None,
                })
            }
            "depthfunc" => stage.depth_equal = self.word()? == "equal",
            "depthwrite" => stage.depth_write = true,
            "detail" => {}
            "tcgen" | "texgen" => draft.uv_source = Some(self.uv_source()?),
            "tcmod" => {
                push(&mut stage.uv_changes, self.uv_change()?, MAX_CHANGES)?;
                self.skip_line();
            }
            "rgbgen" => {
                let kind = self.word()?;
                stage.colour = self.colour(&kind)?;
                draft.implied_alpha = if kind == "vertex" { AlphaSource::Vertex } else { AlphaSource::Opaque };
            }
            "alphagen" => draft.alpha = Some(self.alpha()?),
            _ => return None,
        }
        Some(())
    }

    fn blend(&mut self) -> Option<Blend> {
        Some(match self.word()?.as_str() {
            "add" => Blend::ADD,
            "filter" => Blend::FILTER,
            "blend" => Blend::ALPHA,
            source => Blend { source: factor(source)?, destination: factor(&self.word()?)? },
        })
    }

    fn uv_source(&mut self) -> Option<UvSource> {
        Some(match self.word()?.as_str() {
            "base" | "texture" => UvSource::Texture,
            "lightmap" => UvSource::Lightmap,
            "environment" => UvSource::Environment,
            "vector" => UvSource::Planes([self.vector()?, self.vector()?].map(per_map_unit)),
            _ => return None,
        })
    }

    fn uv_change(&mut self) -> Option<UvChange> {
        Some(match self.word()?.as_str() {
            "scale" => UvChange::Transform(Affine2::from_scale(Vec2::from(self.numbers()?))),
            "transform" => UvChange::Transform(Affine2::from_cols_array(&self.numbers()?)),
            "scroll" => UvChange::Scroll(Vec2::from(self.numbers()?)),
            "rotate" => UvChange::Rotate(self.number()?),
            "stretch" => UvChange::Stretch(self.wave()?),
            "turb" => UvChange::Turbulence(self.wave_of(Form::Sine)?),
            _ => return None,
        })
    }

    fn colour(&mut self, kind: &str) -> Option<ColourSource> {
        Some(match kind {
            "identity" | "identitylighting" | "entity" => ColourSource::White,
            "oneminusentity" => ColourSource::Constant(Vec3::ZERO),
            // The light grid reaches a mesh through the colours of its vertices.
            "vertex" | "exactvertex" | "lightingdiffuse" => ColourSource::Vertex,
            "oneminusvertex" => ColourSource::OneMinusVertex,
            "const" | "constant" => ColourSource::Constant(Vec3::from(self.vector()?)),
            "wave" => ColourSource::Wave(self.wave()?),
            _ => return None,
        })
    }

    fn alpha(&mut self) -> Option<AlphaSource> {
        Some(match self.word()?.as_str() {
            "identity" | "entity" => AlphaSource::Opaque,
            "oneminusentity" => AlphaSource::Constant(0.0),
            "vertex" => AlphaSource::Vertex,
            "oneminusvertex" => AlphaSource::OneMinusVertex,
            "const" | "constant" => AlphaSource::Constant(self.number()?),
            "wave" => AlphaSource::Wave(self.wave()?),
            "lightingspecular" => AlphaSource::Specular,
            "portal" => AlphaSource::Distance(self.number().unwrap_or(256.0).max(1.0) / MAP_UNITS_PER_METRE),
            _ => return None,
        })
    }
}

/// Turns a rate for each map unit along the map's axes into one for each metre along the world's.
fn per_map_unit(rates: [f32; 3]) -> Vec3 {
    from_map(rates) * (MAP_UNITS_PER_METRE * MAP_UNITS_PER_METRE)
}

/// The picture keeps no alpha, which OpenGL then takes to be one.
fn factor(name: &str) -> Option<Factor> {
    Some(match name {
        "gl_zero" | "gl_one_minus_dst_alpha" | "gl_src_alpha_saturate" => Factor::Zero,
        "gl_one" | "gl_dst_alpha" => Factor::One,
        "gl_src_color" => Factor::SourceColour,
        "gl_one_minus_src_color" => Factor::OneMinusSourceColour,
        "gl_src_alpha" => Factor::SourceAlpha,
        "gl_one_minus_src_alpha" => Factor::OneMinusSourceAlpha,
        "gl_dst_color" => Factor::DestinationColour,
        "gl_one_minus_dst_color" => Factor::OneMinusDestinationColour,
        _ => return None,
    })
}
