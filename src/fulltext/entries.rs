//! From a thing's triples to its entry in the index.

use super::fields::{NAME_PREDICATES, Searched, TextFields, TextPart};
use crate::index::{Contents, Cursor, DEFAULT_GRAPH, Direction, Index, Property, TermId};
use crate::term;
use crate::vocab::rdf;
use oxigraph::model::NamedNodeRef;
use tantivy::TantivyDocument;

fn properties(index: &Index, predicates: &[NamedNodeRef<'_>]) -> Vec<Property> {
    let ids = predicates.iter().filter_map(|&predicate| index.id(predicate.into()));
    ids.map(|predicate| Property { graph: DEFAULT_GRAPH, predicate }).collect()
}

/// Reads entries from the default graph.
pub struct EntryReader<'a> {
    index: &'a Index,
    /// `rdf:type`, if the graph has it.
    is_a: Vec<Property>,
    classes: Vec<(Searched, TermId)>,
    parts: [Vec<Property>; 6],
    names: Vec<Property>,
    cursor: Cursor,
}

impl<'a> EntryReader<'a> {
    pub fn new(index: &'a Index) -> Self {
        let class = |searched: Searched| Some((searched, index.id(searched.class().into())?));
        Self {
            index,
            is_a: properties(index, &[rdf::TYPE]),
            classes: Searched::ALL.into_iter().filter_map(class).collect(),
            parts: TextPart::ALL.map(|part| properties(index, part.predicates())),
            names: properties(index, &NAME_PREDICATES),
            cursor: Cursor::default(),
        }
    }

    /// All that have an entry, sorted.
    pub fn subjects(&self) -> Vec<TermId> {
        let mut subjects = Vec::new();
        for &is_a in &self.is_a {
            let members = self.index.relation(is_a, Direction::Backward);
            for &(_, class) in &self.classes {
                members.values(class).append_to(&mut subjects);
            }
        }
        subjects.sort_unstable();
        subjects.dedup();
        subjects
    }

    /// `None` for a blank node.
    pub fn iri(&mut self, subject: TermId) -> Option<String> {
        let iri = self.index.bytes(subject, &mut self.cursor).strip_prefix(&[term::IRI])?;
        Some(String::from_utf8_lossy(iri).into_owned())
    }

    fn class_of(&self, subject: TermId) -> Option<Searched> {
        let types = self.index.objects(*self.is_a.first()?, subject);
        self.classes.iter().find(|(_, class)| types.contains(class)).map(|&(searched, _)| searched)
    }

    /// `None` for what is not searched.
    pub fn entry(&mut self, subject: TermId, fields: &TextFields) -> Option<TantivyDocument> {
        let searched = self.class_of(subject)?;
        let mut entry = TantivyDocument::new();
        entry.add_text(fields.iri, self.iri(subject)?);
        entry.add_text(fields.class, searched.class().as_str());
        if searched != Searched::Works {
            for_each_text(self.index, &self.names, subject, &mut self.cursor, |name| {
                entry.add_text(fields.names.stems, name);
                entry.add_text(fields.names.words, name);
            });
            return Some(entry);
        }
        for (part, properties) in TextPart::ALL.into_iter().zip(&self.parts) {
            let mut add = |text: &str| {
                entry.add_text(fields.part(part), text);
                entry.add_text(fields.work.words, text);
                for _ in 0..part.weight() {
                    entry.add_text(fields.work.stems, text);
                }
            };
            for_each_text(self.index, properties, subject, &mut self.cursor, |text| match part {
                TextPart::Author => text.split("; ").for_each(&mut add),
                _ => add(text),
            });
        }
        Some(entry)
    }
}

/// Visits each different literal that a subject has under these properties.
fn for_each_text(
    index: &Index,
    properties: &[Property],
    subject: TermId,
    cursor: &mut Cursor,
    mut visit: impl FnMut(&str),
) {
    let mut objects: Vec<_> = properties.iter().flat_map(|&property| index.objects(property, subject)).collect();
    objects.sort_unstable();
    objects.dedup();
    for object in objects {
        let encoded = index.encoded(object, cursor);
        if let Some(text) = term::text_of_encoded(&encoded).filter(|_| encoded[0] != term::IRI) {
            visit(&String::from_utf8_lossy(text));
        }
    }
}

/// The subjects whose entries these changes make, alter or take away. `index` has the changes.
pub fn changed_subjects(index: &Index, changes: &Contents) -> Vec<TermId> {
    let reader = EntryReader::new(index);
    let pairs_of = |property| {
        let pairs = changes.properties.get(property).into_iter();
        pairs.flat_map(|pairs| pairs.added.iter().chain(&pairs.removed))
    };
    let texts = reader.parts.iter().flatten().chain(&reader.names);
    let mut subjects: Vec<_> = texts.flat_map(pairs_of).map(|&(subject, _)| subject).collect();
    subjects.sort_unstable();
    subjects.dedup();
    subjects.retain(|&subject| reader.class_of(subject).is_some());
    for &(subject, class) in reader.is_a.iter().flat_map(pairs_of) {
        if reader.classes.iter().any(|&(_, searched)| searched == class) {
            subjects.push(subject);
        }
    }
    subjects.sort_unstable();
    subjects.dedup();
    subjects
}
