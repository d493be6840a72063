//! From bytes to UTF-8 text.

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};

pub const NOT_UTF8: &str = "not UTF-8; name the file's encoding, as in --encoding windows-1252";

/// A byte order mark wins over `encoding`. UTF-8 passes unchecked, so that its faults can be named.
pub fn decode<R: Read>(bytes: R, encoding: Option<&'static Encoding>) -> impl Read {
    let encoding = encoding.filter(|encoding| *encoding != UTF_8);
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(bytes)
}

/// The whole text of a small file, such as a query.
pub fn decode_all(bytes: impl Read, encoding: Option<&'static Encoding>) -> io::Result<String> {
    io::read_to_string(decode(bytes, encoding))
}

pub fn line_ends(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
