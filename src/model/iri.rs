//! Spelling text as part of an IRI.

use oxigraph::model::NamedNode;
use percent_encoding::percent_decode_str;
use std::fmt::Write;

/// Escapes what an IRI's path cannot hold, and `#`, `?` and `%`. Slashes stay.
pub fn escape_path(text: &str) -> String {
    escape(text, |c| c == '/' || is_path_character(c))
}

/// One path segment, with `_` for a space. `%5F` would be the same URI as that, so an underscore is `~u`.
pub fn escape_name(name: &str) -> String {
    escape(&name.replace('~', "~t").replace('_', "~u").replace(' ', "_"), is_path_character)
}

pub fn unescape_name(segment: &str) -> Option<String> {
    Some(unescape(segment)?.replace('_', " ").replace("~u", "_").replace("~t", "~"))
}

pub fn unescape(text: &str) -> Option<String> {
    Some(percent_decode_str(text).decode_utf8().ok()?.into_owned())
}

/// A web address as sources write it, made a valid IRI.
pub fn web_address(text: &str) -> Option<String> {
    let text = text.trim();
    let (scheme, rest) = text.split_once("://")?;
    if !["http", "https", "ftp"].iter().any(|known| scheme.eq_ignore_ascii_case(known)) {
        return None;
    }
    let (rest, fragment) = rest.split_once('#').map_or((rest, None), |(a, b)| (a, Some(b)));
    let mend = |part| escape(part, |c| "/?%".contains(c) || is_path_character(c));
    let mut address = format!("{scheme}://{}", mend(rest));
    if let Some(fragment) = fragment {
        address = format!("{address}#{}", mend(fragment));
    }
    NamedNode::new(address).ok().map(NamedNode::into_string)
}

fn escape(text: &str, stays: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if stays(c) {
            escaped.push(c);
        } else {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(escaped, "%{byte:02X}");
            }
        }
    }
    escaped
}

/// RFC 3987's `ipchar`, less the spaces and direction marks that it advises against.
fn is_path_character(c: char) -> bool {
    match u32::from(c) {
        ..0x80 => c.is_ascii_alphanumeric() || "-._~!$&'()*+,;=:@".contains(c),
        0x200E | 0x200F | 0x202A..=0x202E => false,
        0xA0..=0xD7FF | 0xF900..=0xFDCF | 0xFDF0..=0xFFEF => !c.is_whitespace(),
        code @ 0x1_0000..=0xD_FFFF => code & 0xFFFF <= 0xFFFD,
        _ => false,
    }
}
