//! Sound files with seeded damage: each is read or refused, and what is read runs.

use gardariki_core::{controls::Bindings, math::Random, outline, simulation::Simulation};

use super::shell::open;

const WORDS: [&str; 16] =
    ["NaN", "-1", "0", "1e38", "99999", "1e-9", "(", ")", "[", ",", "\"", "/*", "\\", "é", "\n", "\u{1b}[2J"];

/// Replaces a few words or signs.
fn damaged(text: &str, random: &mut Random) -> String {
    let mut parts: Vec<&str> =
        text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '.').collect();
    let mut joined = Vec::new();
    for _ in 0..1 + random.below(2) {
        let at = random.below(parts.len());
        let sign = parts[at].trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '.');
        let word =
            if random.below(4) == 0 { parts[random.below(parts.len())] } else { WORDS[random.below(WORDS.len())] };
        parts[at] = sign;
        joined.push((at, word));
    }
    let word = |at| joined.iter().find(|(place, _)| *place == at).map_or("", |(_, word)| word);
    parts.iter().enumerate().flat_map(|(at, part)| [word(at), part]).collect()
}

/// Both outcomes must be common, or the damage tests little.
#[track_caller]
fn try_many(text: &str, times: usize, read: impl Fn(&[u8]) -> Result<(), String>) {
    read(text.as_bytes()).unwrap();
    let (mut random, mut refused) = (Random::new(11), 0);
    for _ in 0..times {
        if let Err(error) = read(damaged(text, &mut random).as_bytes()) {
            assert!(error.lines().count() <= 3 && !error.contains('\u{1b}'), "{error:?}");
            refused += 1;
        }
    }
    assert!((times / 10..times - times / 50).contains(&refused), "{refused} of {times} were refused");
}

#[test]
fn a_damaged_scene_is_refused_or_runs() {
    for (_, text) in gardariki_scenes::ALL.iter().filter(|(name, _)| ["movers", "tumble", "cameras"].contains(name)) {
        let without_comments: String = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .map(str::trim)
            .collect::<Vec<_>>()
            .join("\n");
        try_many(&without_comments, 600, |bytes| {
            let mut simulation = Simulation::new(&open(bytes).map_err(|error| error.to_string())?);
            (0..3).for_each(|_| simulation.step(&[]));
            assert!(simulation.frame().characters.iter().all(|seen| seen.character.centre.is_finite()));
            Ok(())
        });
    }
}

#[test]
fn damaged_key_bindings_are_refused_or_work() {
    try_many(r#"(mouse_sensitivity:0.2,turn_speed:90,keys:{Jump:["j","F1"],Quit:["Escape"]})"#, 2000, |bytes| {
        let bindings = Bindings::from_ron("keys.ron", bytes).map_err(|error| error.to_string())?;
        assert!(bindings.turn_speed.is_finite() && !bindings.hint().contains('\u{1b}'));
        Ok(())
    });
}

#[test]
fn a_damaged_outline_is_refused_or_cut() {
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg"><path transform="scale(2)" d="M0 0 C1 0 2 1 2 2 A1 1 0 0 1 0 2 z"/></svg>"#;
    for text in ["x,y\n0,0\n2,0\n2,1\n1,1\n1,2\n0,2", "[[0,0],[2,0],[2,1],[1,1],[1,2],[0,2]]", svg] {
        try_many(text, 600, |bytes| {
            let rings = outline::read(bytes, 1.0, 0.005).map_err(|error| error.to_string())?;
            let body = outline::decompose(&rings, &Default::default()).map_err(|error| error.to_string())?;
            assert!(body.area > 0.0 && body.pieces.iter().flatten().all(|corner| corner.is_finite()));
            Ok(())
        });
    }
}
