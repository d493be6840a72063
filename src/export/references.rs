//! Works as a formatted list of references, in a CSL style.

use super::bibliography::{self, Entry, Name};
use super::citation_style::{has_dashes, is_sorted, read_style};
use super::csl;
use crate::failure::{Cause, Failure};
use crate::model::Date;
use crate::model::text::fold;
use crate::query::Evaluator;
use crate::sparql::replay::Rows;
use crate::vocab::rdfs;
use hayagriva::archive;
use hayagriva::citationberg::json::Item;
use hayagriva::citationberg::{
    FontStyle, FontVariant, FontWeight, IndependentStyle, Locale, TextDecoration, VerticalAlign,
};
use hayagriva::{BibliographyDriver, BibliographyRequest, CitationItem, CitationRequest, ElemChild, Formatted};
use html_escape::{encode_double_quoted_attribute, encode_text};
use rayon::prelude::*;
use std::sync::LazyLock;

const USUAL_STYLE: &str = "apa";
/// Hayagriva's time grows with the square of a list's length, so a longer one is ordered here and given to it in pieces.
const LONGEST_PIECE: usize = 100;

/// Hayagriva looks through them in order for each term.
static LOCALES: LazyLock<Vec<Locale>> = LazyLock::new(|| {
    let mut locales = archive::locales();
    locales.sort_by_key(|locale| !locale.lang.as_ref().is_some_and(|language| language.is_english()));
    locales
});

pub struct ReferenceList(Vec<FormattedReference>);

#[derive(Default)]
struct FormattedReference {
    text: String,
    html: String,
}

impl ReferenceList {
    /// `style` is a style's name, or its XML.
    pub fn of(rows: &Rows, style: Option<&str>, evaluator: &Evaluator) -> Result<Self, Failure> {
        let style = read_style(style.unwrap_or(USUAL_STYLE))?;
        let mut entries = bibliography::entries(rows, evaluator)?;
        if is_sorted(&style) {
            entries.sort_by_cached_key(|entry| (creators(entry), entry.date(), title(entry)));
        }
        let mut pieces = Vec::new();
        if entries.len() <= LONGEST_PIECE {
            pieces.push(&entries[..]);
        } else {
            // The works of the same authors and year stay together, for "2020a" and "2020b"; and those of all years, where
            // a dash stands for repeated authors.
            let year = |entry: &Entry| entry.date().map(Date::year).filter(|_| !has_dashes(&style));
            let of_same_authors = entries.chunk_by(|a, b| year(a) == year(b) && creators(a) == creators(b));
            pieces.extend(of_same_authors.flat_map(|works| works.chunks(LONGEST_PIECE)));
        }
        let mut numbered = Vec::new();
        let mut before = 0;
        for piece in pieces {
            numbered.push((piece, before));
            before += piece.len();
        }
        // Hayagriva cites each work three times, to tell it from the others of its piece.
        let mut uncited = style.clone();
        uncited.citation.layout.elements.clear();
        let style_for = |piece: &[Entry]| if piece.len() == 1 { &uncited } else { &style };
        let formatted = numbered.into_par_iter().map(|(piece, before)| format(piece, before, style_for(piece)));
        Ok(Self(formatted.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()))
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|reference| reference.text.clone())
    }

    /// Each is HTML, without an element around it.
    pub fn fragments(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|reference| reference.html.as_str())
    }

    /// Each paragraph has its own style, which a word processor keeps when it is pasted.
    pub fn page(&self) -> String {
        let paragraph = |html| format!("<p style=\"margin: 0 0 6pt 36pt; text-indent: -36pt\">{html}</p>\n");
        let body: String = self.fragments().map(paragraph).collect();
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\"><title>References</title></head>\n<body>\n{body}</body>\n</html>\n"
        )
    }
}

fn title(entry: &Entry) -> String {
    fold(entry.get(rdfs::LABEL).unwrap_or(&entry.iri))
}

/// Family names with initials. A work without any is filed under its title.
fn creators(entry: &Entry) -> Vec<(String, String)> {
    let names = if entry.authors.is_empty() { &entry.editors } else { &entry.authors };
    let filed = |name: &Name| match name {
        Name::Parted { family, given, .. } => {
            let given = fold(given.as_deref().unwrap_or_default());
            // "van der Berg" is filed under B.
            let capital = family.split(' ').skip_while(|word| word.starts_with(char::is_lowercase));
            let family =
                Some(capital.collect::<Vec<_>>().join(" ")).filter(|rest| !rest.is_empty()).unwrap_or(family.clone());
            (fold(&family), given.split(' ').filter_map(|word| word.chars().next()).collect())
        }
        Name::Whole(name) => (fold(name), String::new()),
    };
    if names.is_empty() { vec![(title(entry), String::new())] } else { names.iter().map(filed).collect() }
}

/// `before` is how many references come before these.
fn format(entries: &[Entry], before: usize, style: &IndependentStyle) -> Result<Vec<FormattedReference>, Failure> {
    let mut items: Vec<Item> = Vec::new();
    for entry in entries {
        let mut item = csl::item(entry);
        // These are for reference managers, and some styles would print them.
        item.retain(|member, _| !["note", "status"].contains(&member.as_str()));
        let unfit = |error| Cause::Internal.because(format!("{} cannot be cited: {error}", entry.iri));
        items.push(serde_json::from_value(item.into()).map_err(unfit)?);
    }
    let mut driver = BibliographyDriver::new().with_citation_number_offset(before);
    for item in &items {
        driver.citation(CitationRequest::from_items(vec![CitationItem::with_entry(item)], style, &LOCALES));
    }
    let rendered = driver.finish(BibliographyRequest::new(style, None, &LOCALES)).bibliography;
    let mut references = Vec::new();
    for item in rendered.into_iter().flat_map(|list| list.items) {
        let mut reference = FormattedReference::default();
        if let Some(label) = &item.first_field {
            reference.add(label);
            reference.add_space();
        }
        for child in &item.content.0 {
            reference.add(child);
        }
        let entry = entries.iter().find(|entry| entry.key == item.key);
        if entry.is_some_and(Entry::is_retracted) {
            reference.add_space();
            reference.text += "[Retracted]";
            reference.html += "<b>[Retracted]</b>";
        }
        references.push(reference);
    }
    Ok(references)
}

impl FormattedReference {
    fn add_space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with(' ') {
            self.text.push(' ');
            self.html.push(' ');
        }
    }

    /// Hayagriva's own HTML escapes nothing.
    fn add(&mut self, child: &ElemChild) {
        match child {
            ElemChild::Text(text) => self.add_text(text),
            ElemChild::Markup(text) => self.add_text(&Formatted { text: text.clone(), formatting: Default::default() }),
            ElemChild::Link { text, url } if url.starts_with("https://") || url.starts_with("http://") => {
                self.html += &format!("<a href=\"{}\">", encode_double_quoted_attribute(url));
                self.add_text(text);
                self.html += "</a>";
            }
            ElemChild::Link { text, .. } => self.add_text(text),
            ElemChild::Elem(element) => {
                if element.display.is_some() {
                    self.add_space();
                }
                for child in &element.children.0 {
                    self.add(child);
                }
            }
            ElemChild::Transparent { .. } => {}
        }
    }

    /// Hayagriva leaves "Why?." and "2020 ;3" where two parts meet.
    fn without_stray_marks<'t>(&mut self, next: &'t str) -> &'t str {
        if next.starts_with([';', ':', ',', '.']) && self.html.ends_with(' ') {
            self.text.pop();
            self.html.pop();
        }
        match self.text.chars().next_back() {
            Some(' ') => next.trim_start_matches(' '),
            Some('?' | '!') => next.strip_prefix('.').unwrap_or(next),
            _ => next,
        }
    }

    fn add_text(&mut self, Formatted { text, formatting }: &Formatted) {
        let text = text.replace(char::is_control, " ");
        let text = self.without_stray_marks(&text);
        let mut html = encode_text(text).into_owned();
        for (is_on, tag) in [
            (formatting.font_style == FontStyle::Italic, "i"),
            (formatting.font_weight == FontWeight::Bold, "b"),
            (formatting.text_decoration == TextDecoration::Underline, "u"),
            (formatting.vertical_align == VerticalAlign::Sup, "sup"),
            (formatting.vertical_align == VerticalAlign::Sub, "sub"),
        ] {
            if is_on {
                html = format!("<{tag}>{html}</{tag}>");
            }
        }
        if formatting.font_variant == FontVariant::SmallCaps {
            html = format!("<span style=\"font-variant: small-caps\">{html}</span>");
        }
        self.text += text;
        self.html += &html;
    }
}
