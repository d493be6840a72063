//! `describe`: one thing's facts, each once, and what a reader has to know about them.

use super::Consultation;
use super::call::ToolInput;
use super::text::{ToolAnswer, cell, one_line, value_of};
use crate::export::ReferenceList;
use crate::failure::{Cause, Failure};
use crate::ingest;
use crate::model::Id;
use crate::model::text::is_among;
use crate::query::{self, Window, collect};
use crate::sparql::replay::Rows;
use oxigraph::model::{NamedNode, Term};

const MOST_VALUES: usize = 25;
const MOST_LINKS: usize = 5;
const ROOM_OF_A_VALUE: usize = 4000;

/// Properties that repeat another one, or lead to a node that does.
const REPEATS: &str = "\
    dc:creator dc:identifier dc:publisher dc:title dc:type dcterms:issued dcterms:partOf dcterms:references \
    swrc:address swrc:editor swrc:isbn swrc:journal swrc:month swrc:number swrc:pages swrc:series swrc:volume \
    foaf:homepage foaf:maker foaf:name foaf:page datacite:hasIdentifier prov:wasDerivedFrom schema:name \
    dblp:bibtexType dblp:createdBy dblp:creatorName dblp:documentPage dblp:doi dblp:hasSignature dblp:monthOfPublication \
    dblp:primaryCreatorName dblp:primaryStreamTitle dblp:publishedInBook dblp:publishedInJournal dblp:signatureCreator \
    dblp:signaturePublication dblp:streamTitle dblp:title dblp:yearOfPublication \
    op:hasTopic op:nameKey op:reference op:shortNameKey op:titleKey";
/// A work's signatures give its people in order, and its first page is its IRI.
const REPEATS_OF_A_WORK: &str = "dblp:authoredBy dblp:editedBy op:byline dblp:primaryDocumentPage";

const MENTIONS: &str = "SELECT ?property ?kind (COUNT(?subject) AS ?subjects) {
    ?subject ?property ?thing FILTER(?subject != ?thing && NOT EXISTS { ?subject a dblp:Signature })
    BIND(IF(EXISTS { ?subject a dblp:Publication }, 'works', 'other things') AS ?kind)
} GROUP BY ?property ?kind ORDER BY ?property DESC(?kind)";
const PROPERTIES: &str = "SELECT ?property (COUNT(?value) AS ?values) { ?thing ?property ?value FILTER(?value != ?thing) } GROUP BY ?property ORDER BY ?property";

impl Consultation<'_> {
    pub(super) fn describe(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let text = input.text("id").trim();
        let Some(iri) = query::resolve(self.evaluator, text, self.base())? else {
            let fault = format!("{text:?} is no identifier; look_up finds one for a name, and search for a title");
            return Err(Cause::Usage.because(fault));
        };
        if !query::is_mentioned(self.evaluator, &iri)? {
            let limits = self.limits_of_the_collection();
            return Err(Cause::NotFound.because(format!("the collection has nothing about {}. {limits}", iri.as_str())));
        }
        self.description(&iri)
    }

    pub(super) fn description(&self, iri: &NamedNode) -> Result<ToolAnswer, Failure> {
        let mut answer =
            ToolAnswer { headline: iri.as_str().into(), notes: Vec::new(), body: "property\tvalue\tlabel\n".into() };
        let work = self.consult("work", &[("work", iri.as_str())], Window::WHOLE)?.table;
        if let Some(row) = work.rows.first() {
            for reference in ReferenceList::of(&work, None, self.evaluator)?.lines() {
                answer.add_fact("reference", &one_line(&reference), "");
            }
            answer.add_fact("sources", &one_line(&value_of(&work, row, "sources")), "");
            self.add_byline(iri, &mut answer)?;
        }
        let held = self.add_own_facts(iri, !work.rows.is_empty(), &mut answer)?;
        let mentions = self.about(MENTIONS, iri)?;
        for row in &mentions.rows {
            let property = spelt(&row[0]);
            if !is_among(&property, REPEATS) {
                answer.add_fact(
                    &format!("is {property} of"),
                    &format!("{} {} here", spelt(&row[2]), spelt(&row[1])),
                    "",
                );
            }
        }
        answer.notes.extend(held.caveats());
        answer.notes.extend(self.namesakes(iri)?);
        answer.notes.extend(self.inferences(iri)?);
        Ok(answer)
    }

    fn about(&self, query: &str, iri: &NamedNode) -> Result<Rows, Failure> {
        collect(self.evaluator.run(query, &[("thing", &[iri.clone().into()])])?)
    }

    fn add_byline(&self, work: &NamedNode, answer: &mut ToolAnswer) -> Result<(), Failure> {
        let signatures =
            self.consult("site-signatures", &[("work", work.as_str())], Window { start: 0, size: MOST_VALUES })?;
        for row in &signatures.table.rows {
            let value = |column| value_of(&signatures.table, row, column);
            let role = if value("role").ends_with("EditorSignature") { "editor" } else { "author" };
            answer.add_fact(
                format!("{role} {}", value("position")).trim_end(),
                &value("person"),
                &one_line(&value("name")),
            );
        }
        answer.note_cut("the authors and editors", signatures.total);
        Ok(())
    }

    fn add_own_facts(&self, iri: &NamedNode, is_work: bool, answer: &mut ToolAnswer) -> Result<StatedFlags, Failure> {
        let mut flags = StatedFlags::default();
        for counted in self.about(PROPERTIES, iri)?.rows {
            let (Some(Term::NamedNode(predicate)), property) = (&counted[0], spelt(&counted[0])) else { continue };
            if is_among(&property, REPEATS) || (is_work && is_among(&property, REPEATS_OF_A_WORK)) {
                continue;
            }
            let values = format!(
                "SELECT ?value (MIN(?any) AS ?label) {{ ?thing {predicate} ?value OPTIONAL {{ ?value rdfs:label ?any }} }}
                 GROUP BY ?value ORDER BY DESC(BOUND(?label)) ?value LIMIT {MOST_VALUES}"
            );
            let values = self.about(&values, iri)?;
            answer.notes.extend(self.retractions_among(&values)?);
            for row in values.rows {
                let value = spelt(&row[0]);
                flags.notice(&property, &value);
                answer.add_fact(&property, &value, &spelt(&row[1]));
            }
            answer.note_cut(&format!("the values of {property}"), spelt(&counted[1]).parse().unwrap_or_default());
        }
        Ok(flags)
    }

    fn namesakes(&self, iri: &NamedNode) -> Result<Option<String>, Failure> {
        let is_person =
            !self.about("SELECT ?class { ?thing a ?class FILTER(?class = dblp:Creator) }", iri)?.rows.is_empty();
        if !is_person {
            return Ok(None);
        }
        let others = self.consult("site-namesakes", &[("author", iri.as_str())], Window { start: 0, size: 1 })?.total;
        let note = format!("Others of this name, whose works are counted apart: {others}. look_up lists them.");
        Ok((others > 0).then_some(note))
    }

    /// What `offprint link` inferred.
    fn inferences(&self, iri: &NamedNode) -> Result<Vec<String>, Failure> {
        let Some(id) = Id::candidates(iri.as_str(), self.base()).into_iter().next() else { return Ok(Vec::new()) };
        let (view, guesses) = self.links.view(self.snapshot)?;
        let links = ingest::links_of(&view, &guesses, &id)?;
        let mut notes = Vec::new();
        for link in links.iter().take(MOST_LINKS) {
            let ingest::ShownLink { action, subject, object, evidence } = link;
            notes.push(format!("Inferred, and stated by no record: {action} {subject} → {object} ({evidence})"));
        }
        if links.len() > MOST_LINKS {
            notes.push(format!("Those are {MOST_LINKS} of {} inferences.", links.len()));
        }
        Ok(notes)
    }
}

impl ToolAnswer {
    fn add_fact(&mut self, property: &str, value: &str, label: &str) {
        self.body += format!("{property}\t{value}\t{label}").trim_end();
        self.body += "\n";
    }

    fn note_cut(&mut self, what: &str, total: usize) {
        if total > MOST_VALUES {
            self.notes.push(format!("Of {what}, {MOST_VALUES} of {total} are shown; the tool sparql gives all."));
        }
    }
}

/// The facts that must not be overlooked in a long table.
#[derive(Default)]
struct StatedFlags {
    has_class: bool,
    warnings: Vec<&'static str>,
}

impl StatedFlags {
    fn notice(&mut self, property: &str, value: &str) {
        self.has_class |= property == "rdf:type";
        self.warnings.push(match (property, value) {
            ("op:retracted", "true") => "This work is RETRACTED. Say so wherever you mention it.",
            ("op:retractionSuspected", "true") => "This work may have been withdrawn, or retracted in part.",
            ("op:authorsTruncated", "true") => "The source cut this work's list of authors short.",
            ("rdf:type", "dblp:AmbiguousCreator") => "This person is known by name only, and may be several people.",
            _ => return,
        });
    }

    fn caveats(mut self) -> impl Iterator<Item = String> {
        if !self.has_class {
            self.warnings.push("The collection mentions this, and holds no record of it.");
        }
        self.warnings.into_iter().map(String::from)
    }
}

fn spelt(value: &Option<Term>) -> String {
    value.as_ref().map(|value| cell(value, ROOM_OF_A_VALUE)).unwrap_or_default()
}
