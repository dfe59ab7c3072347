#![no_main]

mod support;

use gardariki_core::controls::Bindings;

const SEEDS: [&str; 1] =
    [r#"(version: 1, mouse_sensitivity: 0.2, turn_speed: 90, keys: {Jump: ["j", "MouseRight"], Quit: ["F10"]})"#];

libfuzzer_sys::fuzz_target!(init: support::write_seeds(SEEDS.into_iter().map(Vec::from)), |bytes: &[u8]| {
    let shown = match Bindings::from_ron("keys.ron", bytes) {
        Ok(bindings) => bindings.help().into_iter().fold(bindings.hint(), |all, (keys, _)| all + &keys),
        Err(error) => error.to_string().replace('\n', ""),
    };
    assert!(!shown.contains(char::is_control));
});
