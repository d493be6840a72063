//! Cuts the text of L3S's pages, of which several may have been saved together.

use super::{FileSink, MAX_RECORD_BYTES, Stoppage, text, too_large};
use crate::source::Syntax;
use std::io::Read;

/// Each page has it at its top.
const PAGE_MARK: &[u8] = b"[RDF data]";

pub fn frame(file: impl Read, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut pages = Vec::new();
    file.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut pages)?;
    if pages.len() > MAX_RECORD_BYTES {
        return out.reject(1, too_large());
    }
    let mut line = 1;
    let mut start = 0;
    for end in memchr::memmem::find_iter(&pages, PAGE_MARK).skip(1).chain([pages.len()]) {
        let page = &pages[start..end];
        out.document(line, Syntax::L3sPage, page.to_vec())?;
        line += text::line_ends(page);
        start = end;
    }
    Ok(())
}
