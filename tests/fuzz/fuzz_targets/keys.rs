#![no_main]

use gardariki_core::controls::Bindings;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let shown = match Bindings::from_ron("keys.ron", bytes) {
        Ok(bindings) => bindings.help().into_iter().fold(bindings.hint(), |all, (keys, _)| all + &keys),
        Err(error) => error.to_string().replace('\n', ""),
    };
    assert!(!shown.contains(char::is_control));
});
