use proptest::prelude::*;

use super::{wave::Form, *};
use crate::formats::GameFiles;

fn script(body: &str) -> (Script, Vec<String>) {
    let files = GameFiles::in_memory([("scripts/a.shader", format!("// first\nTextures\\Wall\n{{\n{body}\n}}"))]);
    let (mut library, mut warnings) = (Library::default(), Vec::new());
    library.add_files(&files, &mut warnings);
    (library.script("textures/wall.TGA", &mut warnings).unwrap(), warnings)
}

#[test]
fn directives_and_braces_may_share_lines() {
    let (wall, warnings) =
        script("cull none { map a.tga rgbGen vertex } { map $lightmap BLENDFUNC filter tcMod scroll 1 2 }{}");
    let [base, light] = &wall.stages[..] else { panic!("{wall:?}") };
    assert_eq!((wall.cull, wall.sort(), warnings.len()), (Cull::None, sort::OPAQUE, 0));
    assert_eq!((base.alpha, base.depth_write), (AlphaSource::Vertex, true));
    assert_eq!((light.uv_source, light.blend, light.depth_write), (UvSource::Lightmap, Some(Blend::FILTER), false));
    assert_eq!(light.uv_changes, [UvChange::Scroll(Vec2::new(1.0, 2.0))]);
}

#[test]
fn an_unknown_directive_costs_only_its_own_line() {
    let (wall, warnings) = script("{\nmap a.tga\nshimmer 1 2\nblendFunc add\n}\nsparkle");
    assert_eq!((wall.stages[0].blend, wall.sort()), (Some(Blend::ADD), sort::BLENDED));
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("scripts/a.shader, line 6:") && only.contains("shimmer"))
    );
}

#[test]
fn lengths_arrive_in_metres() {
    let (wall, _) = script("fogParms (1 .5 0) 320\ndeformVertexes move 0 32 64 sin 0 1 0 1");
    assert_eq!(wall.fog, Some((Vec3::new(1.0, 0.5, 0.0), 10.0)));
    assert!(matches!(wall.deforms[..], [Deform::Move { direction, .. }] if direction == Vec3::new(0.0, 2.0, -1.0)));
}

#[test]
fn the_last_file_listed_wins_and_within_it_the_first_definition() {
    let newer = GameFiles::in_memory([("scripts/b.shader", "wall { sort 1 }")]);
    let older = GameFiles::in_memory([("scripts/a.shader", "wall { sort 2 } wall { sort 3 }")]);
    let mut library = Library::default();
    library.add_files(&newer.over(older), &mut Vec::new());
    assert_eq!(library.script("wall", &mut Vec::new()).unwrap().sort, Some(2.0));
}

#[test]
fn waves_have_their_shapes() {
    let at = |form| {
        [0.125, 0.25, 0.75]
            .map(|time| Wave { form, base: 1.0, amplitude: 2.0, phase: 0.0, frequency: 1.0 }.at(1e6 + time))
    };
    assert_eq!(at(Form::Sine)[1..], [3.0, -1.0]);
    assert_eq!(at(Form::Triangle), [2.0, 3.0, -1.0]);
    assert_eq!(at(Form::Square), [3.0, 3.0, -1.0]);
    assert_eq!(at(Form::Sawtooth), [1.25, 1.5, 2.5]);
    assert_eq!(at(Form::InverseSawtooth), [2.75, 2.5, 1.5]);
}

proptest! {
    #[test]
    fn any_text_gives_a_bounded_script(body in r#"(( |\n)(\{ map x|\{|\}|\(|"|/\*|tcMod|scale|animMap|rgbGen|wave|sin|1|é)){0,200}"#) {
        let (wall, warnings) = script(&body);
        prop_assert!(wall.stages.len() <= 16 && warnings.len() <= 2);
    }
}
