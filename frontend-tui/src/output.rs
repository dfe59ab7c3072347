//! Results to standard output, and all else to standard error.

use std::io::{self, BufWriter, StdoutLock, Write};

use gardariki_core::formats::text::printable;

/// Standard output, whose errors name it.
pub struct Output(StdoutLock<'static>);

/// Flush it at the end, to learn of a full disk.
pub fn buffered() -> BufWriter<Output> {
    BufWriter::new(Output(io::stdout().lock()))
}

/// Writes a whole result.
pub fn print(result: impl AsRef<[u8]>) -> io::Result<()> {
    let mut output = buffered();
    output.write_all(result.as_ref())?;
    output.flush()
}

pub fn failure(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write standard output: {error}"))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(failure)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(failure)
    }
}

/// Writes as `\uXXXX` each character of compact JSON that a terminal might obey. The value stays the same.
///
/// serde_json escapes only those below the space, which leaves DEL, the C1 controls and those that reorder text.
pub fn printable_json(json: String) -> String {
    if json.bytes().all(|byte| byte < 0x7f) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for (letter, shown) in json.chars().zip(printable(&json).chars()) {
        if letter == shown {
            escaped.push(letter);
        } else {
            escaped += &format!("\\u{:04x}", u32::from(letter));
        }
    }
    escaped
}

/// Writes to standard error, with control characters made harmless.
pub fn tell(text: &str) {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    // With standard error closed there is nobody left to tell.
    let _ = io::stderr().write_all(lines.as_bytes());
}

pub fn warn(warnings: impl IntoIterator<Item = String>) {
    warnings.into_iter().for_each(|warning| tell(&format!("warning: {warning}")));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_keeps_its_value_and_holds_no_control_character() {
        let name = "é?\x1b\x7f\u{9b}2J\u{202e}";
        let json = printable_json(serde_json::to_string(name).unwrap());
        assert_eq!(json, r#""é?\u001b\u007f\u009b2J\u202e""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), name);
    }
}
