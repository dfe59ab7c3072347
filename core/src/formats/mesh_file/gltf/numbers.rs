//! glTF lets an integer be written as `24.0` or `2.4e1`, and serde does not.

use std::fmt::Write;

/// The same JSON with each such number as an integer, padded so that errors keep their columns.
pub(super) fn with_integers(json: String) -> String {
    let (bytes, mut out, mut copied, mut at) = (json.as_bytes(), String::new(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'"') {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else if byte == b'-' || byte.is_ascii_digit() {
            at += bytes[at..].iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
            let word = &json[start..at];
            let number = (byte != b'-' && word.contains(['.', 'e', 'E'])).then(|| word.parse::<f64>().ok()).flatten();
            if let Some(whole) = number.filter(|&number| number.fract() == 0.0 && number < 1e15) {
                _ = write!(out, "{}{:<width$}", &json[copied..start], whole as u64, width = word.len().min(64));
                copied = at;
            }
        }
    }
    if copied == 0 { json } else { out + &json[copied..] }
}

#[test]
fn only_whole_numbers_outside_strings_change() {
    let json = r#"{"a\\": [24.0, 1e3, 0.5, -0.0, 7], "\"2.0": 1.0e-1, "é": 0.0}"#;
    assert_eq!(with_integers(json.into()), r#"{"a\\": [24  , 1000, 0.5, -0.0, 7], "\"2.0": 1.0e-1, "é": 0  }"#);
}
