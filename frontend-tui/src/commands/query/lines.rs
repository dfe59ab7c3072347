//! Lines of text from a stream, each as soon as it has come.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{anyhow, ensure};
use gardariki_core::formats::text::decode;

/// Bytes in the longest line.
const LONGEST_LINE: usize = 4096;

/// Takes every encoding and line end that [`decode`] does.
pub struct Lines<R> {
    input: BufReader<R>,
    /// A line feed as the stream spells it, once its start has shown that.
    line_feed: &'static [u8],
    after_return: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::new(input), line_feed: b"", after_return: false }
    }

    /// Whether the next line may have to be waited for.
    pub fn may_wait(&self) -> bool {
        // The first may be the rest of a CRLF.
        self.input.buffer().iter().filter(|&&byte| byte == b'\n').nth(1).is_none()
    }

    /// The next line without its end, or `None` after the last.
    pub fn next(&mut self) -> anyhow::Result<Option<String>> {
        if self.line_feed.is_empty() {
            self.line_feed = match self.input.fill_buf()? {
                [0xff, 0xfe, ..] => b"\n\0",
                [0xfe, 0xff, ..] => b"\0\n",
                _ => b"\n",
            };
            // Each line is given a byte order mark of its own.
            self.input.consume(if self.line_feed.len() == 2 { 2 } else { 0 });
        }
        let mut line = match self.line_feed {
            [_] => Vec::new(),
            [0, _] => vec![0xfe, 0xff],
            _ => vec![0xff, 0xfe],
        };
        let (start, mut unit) = (line.len(), [0; 2]);
        let unit = &mut unit[..self.line_feed.len()];
        loop {
            match self.input.read_exact(unit) {
                Err(end) if end.kind() == io::ErrorKind::UnexpectedEof && line.len() == start => return Ok(None),
                Err(end) if end.kind() == io::ErrorKind::UnexpectedEof => break,
                other => other?,
            }
            let is =
                |end: u8| unit.iter().zip(self.line_feed).all(|(&byte, &feed)| byte == if feed == 0 { 0 } else { end });
            let after_return = std::mem::replace(&mut self.after_return, is(b'\r'));
            match is(b'\n') {
                true if after_return => {}
                ends if ends || self.after_return => break,
                _ => line.extend_from_slice(unit),
            }
            ensure!(line.len() < LONGEST_LINE, "longer than {LONGEST_LINE} bytes");
        }
        decode(&line).map(Some).map_err(|error| anyhow!("{}", error.cause()))
    }
}
