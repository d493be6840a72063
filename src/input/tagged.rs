//! Cuts the formats that have a tag at the start of a line: RIS, MEDLINE and Web of Science's plain text.

use super::lines::Lines;
use super::{FileSink, MAX_RECORD_BYTES, Stoppage, text, too_large};
use crate::source::{Pairs, Syntax};
use regex::Regex;
use std::borrow::Cow;
use std::io::BufRead;
use std::sync::LazyLock;

struct OpenRecord {
    line: u64,
    pairs: Pairs,
    bytes: usize,
    /// With its line.
    fault: Option<(u64, &'static str)>,
}

struct TagFramer {
    syntax: Syntax,
    record: Option<OpenRecord>,
    /// Whether this RIS has one space before its hyphens, where the standard has two.
    is_narrow: bool,
    after_blank_line: bool,
    /// Whether a blank line came between the last two tags of the open record.
    had_gap: bool,
}

pub fn frame(syntax: Syntax, text: impl BufRead, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut framer = TagFramer { syntax, record: None, is_narrow: false, after_blank_line: false, had_gap: false };
    let mut lines = Lines::new(text);
    while let Some((number, bytes)) = lines.next()? {
        framer.take(number, &as_typed(String::from_utf8_lossy(bytes)), out)?;
        if let Some(record) = &mut framer.record {
            record.bytes += bytes.len() + 1;
            if record.bytes > MAX_RECORD_BYTES {
                return Err(Stoppage::at(record.line, too_large()));
            }
            if str::from_utf8(bytes).is_err() {
                record.fault.get_or_insert((number, text::NOT_UTF8));
            }
        }
    }
    framer.interrupt(out)
}

/// A line that has been through a web page or a word processor has no-break spaces, or a dash after its tag.
fn as_typed(line: Cow<'_, str>) -> Cow<'_, str> {
    static DASH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^([A-Z][A-Z0-9](?:  |[A-Z] |[A-Z]{2}))[‐–—−]").expect("a valid pattern"));
    if line.is_ascii() { line } else { DASH.replace(&line.replace('\u{A0}', " "), "$1-").into_owned().into() }
}

impl TagFramer {
    fn take(&mut self, number: u64, line: &str, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        // Scopus leaves out the line end between some last references and the link.
        match line.find("UR  - https://www.scopus.com/").filter(|&at| !line[..at].trim().is_empty()) {
            Some(at) => {
                self.take_part(number, &line[..at], out).and_then(|()| self.take_part(number, &line[at..], out))
            }
            None => self.take_part(number, line, out),
        }
    }

    fn take_part(&mut self, number: u64, line: &str, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        let follows_gap = std::mem::replace(&mut self.after_blank_line, line.trim().is_empty());
        let Some((tag, value)) = self.split(line) else {
            // Between records there may be anything, such as a provider's heading.
            if let Some((_, value)) = self.record.as_mut().and_then(|record| record.pairs.last_mut())
                && !line.trim().is_empty()
            {
                let joint = if self.syntax == Syntax::Medline { " " } else { "\n" };
                value.extend([if value.is_empty() { "" } else { joint }, line.trim()]);
            }
            return Ok(());
        };
        let (first_tag, absence) = match self.syntax {
            Syntax::Ris => ("TY", Some("a record that does not start with its TY line")),
            Syntax::Medline => ("PMID", Some("a record that does not start with its PMID line")),
            _ => ("PT", None),
        };
        match tag {
            "ER" if self.syntax != Syntax::Medline => {
                self.close(out)?;
                // Files that were joined may lack the line end between them.
                let next = value.trim_start_matches('\u{FEFF}');
                return if next.starts_with(first_tag) { self.take_part(number, next, out) } else { Ok(()) };
            }
            "FN" | "VR" | "EF" if self.record.is_none() => return Ok(()),
            _ if tag == first_tag || (follows_gap && self.is_set_closely()) => self.interrupt(out)?,
            _ => {}
        }
        self.had_gap = follows_gap && self.record.is_some();
        let fault = absence.filter(|_| tag != first_tag).map(|cause| (number, cause));
        let record = self.record.get_or_insert(OpenRecord { line: number, pairs: Pairs::new(), bytes: 0, fault });
        record.pairs.push((tag.to_owned(), value.to_owned()));
        Ok(())
    }

    /// Whether a blank line ends the open record, as in MEDLINE, unless a conversion has put one after every line.
    fn is_set_closely(&self) -> bool {
        self.syntax == Syntax::Medline
            && !self.had_gap
            && self.record.as_ref().is_some_and(|record| record.pairs.len() > 1)
    }

    /// The tag and the value of a line that has them.
    fn split<'l>(&mut self, line: &'l str) -> Option<(&'l str, &'l str)> {
        let line = if self.syntax == Syntax::Ris { line.trim_start() } else { line };
        let length = line.bytes().take(5).take_while(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()).count();
        let (tag, rest) = line.split_at(length);
        let value = match self.syntax {
            _ if length < 2 || !tag.starts_with(|c: char| c.is_ascii_uppercase()) => None,
            Syntax::Medline => {
                rest.trim_start_matches(' ').strip_prefix('-').filter(|value| line.len() - value.len() == 5)
            }
            _ if length > 2 => None,
            Syntax::Ris => {
                if tag == "TY" {
                    self.is_narrow = rest.starts_with(" -");
                }
                let narrow = rest.strip_prefix(" -").filter(|_| self.is_narrow || tag == "ER");
                rest.strip_prefix("  -").or(narrow).or((tag == "ER" && rest.trim().is_empty()).then_some(""))
            }
            _ => Some(rest).filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])),
        };
        Some((tag, value?.trim()))
    }

    /// Ends the open record where no end mark does. Only MEDLINE has none.
    fn interrupt(&mut self, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        if let Some(record) = self.record.as_mut().filter(|_| self.syntax != Syntax::Medline) {
            record.fault.get_or_insert((record.line, "a record without its ER line, so it may be cut short"));
        }
        self.close(out)
    }

    fn close(&mut self, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        match self.record.take() {
            Some(OpenRecord { fault: Some((line, cause)), .. }) => out.reject(line, cause),
            Some(record) => out.fields(record.line, self.syntax, &record.pairs),
            None => Ok(()),
        }
    }
}
