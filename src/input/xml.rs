//! Cuts `dblp.xml` and PubMed's XML, each one document of any size, into their records.

use super::{FileSink, Item, MAX_RECORD_BYTES, Stoppage, text, too_large};
use crate::model::{Deletion, Id, Scheme, Source};
use crate::source::{Syntax, WarningKind};
use encoding_rs::Encoding;
use quick_xml::events::Event;
use quick_xml::{Reader, Writer};
use std::io::{BufRead, Read};

pub fn is_record(syntax: Syntax, element: &[u8]) -> bool {
    let records = match syntax {
        Syntax::PubMedXml => "PubmedArticle PubmedBookArticle",
        _ => "article inproceedings proceedings book incollection phdthesis mastersthesis data",
    };
    records.split(' ').any(|name| name.as_bytes() == element)
}

pub fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(head).read_event() else { return None };
    Encoding::for_label(&declaration.encoding()?.ok()?).map(Encoding::output_encoding)
}

/// The record being read.
struct OpenXmlRecord {
    first_line: u64,
    element: Vec<u8>,
    text: Writer<Vec<u8>>,
}

pub fn frame(syntax: Syntax, text: &mut impl BufRead, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut reader = Reader::from_reader(text.take(MAX_RECORD_BYTES as u64));
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    let mut line = 1;
    let mut people = 0_u64;
    let mut record: Option<OpenXmlRecord> = None;
    let root = if syntax == Syntax::PubMedXml { "PubmedArticleSet" } else { "dblp" };
    let mut open_roots = 0;
    let mut lists_deleted = false;
    loop {
        buffer.clear();
        let event = reader
            .read_event_into(&mut buffer)
            .map_err(|error| Stoppage::at(line, format!("invalid XML: {error}; the rest of the file is not read")));
        if reader.get_ref().limit() == 0 {
            return Err(Stoppage::at(record.map_or(line, |open| open.first_line), too_large()));
        }
        let event = event?;
        match &event {
            Event::Eof => break,
            Event::Start(element) if is_record(syntax, element.name().as_ref()) => {
                let element = element.name().as_ref().to_vec();
                let opened = OpenXmlRecord { first_line: line, element, text: Writer::new(Vec::new()) };
                if let Some(unclosed) = record.replace(opened) {
                    out.reject(unclosed.first_line, "an XML record without its end tag")?;
                }
            }
            Event::Start(element) if element.name().as_ref() == b"www" => people += 1,
            Event::Start(element) if element.name().as_ref() == root.as_bytes() => {
                open_roots += 1;
                if open_roots > 1 {
                    out.reject(
                        line,
                        format!("<{root}> where </{root}> should end the file, so records may be missing"),
                    )?;
                }
            }
            Event::End(element) if element.name().as_ref() == root.as_bytes() => open_roots -= 1,
            Event::Start(element) if element.name().as_ref() == b"DeleteCitation" => lists_deleted = true,
            Event::End(element) if element.name().as_ref() == b"DeleteCitation" => lists_deleted = false,
            Event::Text(pmid)
                if lists_deleted && let Some(id) = Id::spelt(Scheme::Pmid, &String::from_utf8_lossy(pmid)) =>
            {
                out.send(Item::Deletion(Deletion { source: Source::PubMed, id, day: None }))?;
            }
            _ => {}
        }
        if let Some(open) = &mut record {
            open.text.write_event(event.borrow())?;
        }
        let ends = |name: &[u8]| matches!(&event, Event::End(element) if element.name().as_ref() == name);
        if let Some(closed) = record.take_if(|open| ends(open.element.as_slice())) {
            out.document(closed.first_line, syntax, closed.text.into_inner())?;
        }
        if record.is_none() {
            reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
        }
        line += text::line_ends(&event);
    }
    if people > 0 {
        let detail = format!("{people} <www> elements, which are people's pages and not works");
        out.warn(1, WarningKind::Skipped, detail)?;
    }
    match record {
        Some(open) => out.reject(open.first_line, "the XML is cut short"),
        None if open_roots == 1 => {
            out.reject(line, format!("the file ends before </{root}>, so records may be missing"))
        }
        None => Ok(()),
    }
}
