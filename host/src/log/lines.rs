//! Reads a log line by line in bounded memory, whatever the file holds.

use std::io::{self, BufRead, Read};

/// Bytes of a line. No record comes near it.
const LINE_LIMIT: u64 = 4 << 20;

pub struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
}

pub struct Line<'a> {
    /// Without the white space around it and a byte-order mark. One that is too long is cut.
    pub text: &'a [u8],
    /// Bytes that it takes in the file.
    pub length: u64,
    /// Otherwise the file ends in it.
    pub is_ended: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new() }
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.buffer.clear();
        let mut length = self.reader.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut self.buffer)? as u64;
        let mut is_ended = self.buffer.ends_with(b"\n");
        if length == LINE_LIMIT && !is_ended {
            length += self.reader.skip_until(b'\n')? as u64;
            is_ended = true;
        }
        let text = self.buffer.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.buffer).trim_ascii();
        Ok((length > 0).then_some(Line { text, length, is_ended }))
    }
}
