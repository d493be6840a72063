//! What the index keeps of a thing, and in which fields.

use super::tokenizer::{AS_WRITTEN, STEMMED};
use crate::vocab::{dblp, dc, dcterms, foaf, op, rdfs, skos, swrc};
use oxigraph::model::NamedNodeRef;
use tantivy::schema::{Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions};

/// What can be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searched {
    Works,
    People,
    Venues,
    Organisations,
}

impl Searched {
    pub const ALL: [Self; 4] = [Self::Works, Self::People, Self::Venues, Self::Organisations];

    /// The class of all of them.
    pub fn class(self) -> NamedNodeRef<'static> {
        match self {
            Self::Works => dblp::PUBLICATION,
            Self::People => dblp::CREATOR,
            Self::Venues => dblp::STREAM,
            Self::Organisations => foaf::ORGANIZATION,
        }
    }
}

/// Where a search looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchScope {
    pub searched: Searched,
    /// Of a work, for the words that name no part themselves. `None` for all parts.
    pub part: Option<TextPart>,
}

impl From<Searched> for SearchScope {
    fn from(searched: Searched) -> Self {
        Self { searched, part: None }
    }
}

/// The names of whatever is no work.
pub const NAME_PREDICATES: [NamedNodeRef<'static>; 6] =
    [rdfs::LABEL, skos::ALT_LABEL, foaf::NAME, dblp::CREATOR_NAME, dblp::STREAM_TITLE, dblp::ISO4];

/// A part of a work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextPart {
    Title,
    Abstract,
    Keyword,
    Author,
    Venue,
    Year,
}

impl TextPart {
    pub const ALL: [Self; 6] = [Self::Title, Self::Abstract, Self::Keyword, Self::Author, Self::Venue, Self::Year];

    fn name(self) -> &'static str {
        ["title", "abstract", "keyword", "author", "venue", "year"][self as usize]
    }

    /// As a search names it before a colon.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.strip_suffix(['s', 'S']).unwrap_or(word);
        Self::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(word))
    }

    pub fn predicates(self) -> &'static [NamedNodeRef<'static>] {
        match self {
            Self::Title => &[rdfs::LABEL, dc::TITLE, dcterms::ALTERNATIVE],
            Self::Abstract => &[swrc::ABSTRACT],
            Self::Keyword => &[dc::SUBJECT, op::MESH_HEADING],
            Self::Author => &[op::BYLINE],
            Self::Venue => &[dblp::PUBLISHED_IN],
            Self::Year => &[op::YEAR],
        }
    }

    /// How many times each of its words counts in a ranking.
    pub fn weight(self) -> usize {
        match self {
            Self::Title => 3,
            Self::Keyword => 2,
            _ => 1,
        }
    }

    /// Williams is not William.
    pub fn is_stemmed(self) -> bool {
        self != Self::Author
    }
}

/// All of a thing's text.
#[derive(Clone, Copy)]
pub struct WholeText {
    pub stems: Field,
    /// For prefixes, which a stem may be too short for.
    pub words: Field,
}

pub struct TextFields {
    pub schema: Schema,
    pub iri: Field,
    pub class: Field,
    pub work: WholeText,
    pub names: WholeText,
    parts: [Field; 6],
}

impl TextFields {
    pub fn new() -> Self {
        let mut schema = Schema::builder();
        let iri = schema.add_text_field("iri", key_options() | STORED);
        let class = schema.add_text_field("class", key_options());
        let mut whole = |name: &str| WholeText {
            stems: schema.add_text_field(name, ranked_options(STEMMED)),
            words: schema.add_text_field(&format!("{name}_words"), listed_options(AS_WRITTEN)),
        };
        let (work, names) = (whole("work"), whole("names"));
        let parts = TextPart::ALL.map(|part| {
            schema.add_text_field(part.name(), ranked_options(if part.is_stemmed() { STEMMED } else { AS_WRITTEN }))
        });
        Self { schema: schema.build(), iri, class, work, names, parts }
    }

    pub fn part(&self, part: TextPart) -> Field {
        self.parts[part as usize]
    }
}

fn key_options() -> TextOptions {
    STRING.set_indexing_options(TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false))
}

fn listed_options(tokenizer: &str) -> TextOptions {
    TextOptions::default()
        .set_indexing_options(TextFieldIndexing::default().set_tokenizer(tokenizer).set_fieldnorms(false))
}

fn ranked_options(tokenizer: &str) -> TextOptions {
    let indexing = TextFieldIndexing::default().set_index_option(IndexRecordOption::WithFreqsAndPositions);
    TextOptions::default().set_indexing_options(indexing.set_tokenizer(tokenizer))
}
