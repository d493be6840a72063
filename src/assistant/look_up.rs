//! `look_up`: whom or what a name or an identifier means.

use super::Consultation;
use super::call::ToolInput;
use super::text::{ToolAnswer, value_of};
use crate::failure::Failure;
use crate::fulltext::name_search;
use crate::input::identifier_fault;
use crate::query::{self, Excerpt, Window};
use crate::sparql::replay::Rows;
use oxigraph::model::{Literal, NamedNode, Term, Variable};

struct NameKind {
    name: &'static str,
    class: &'static str,
    /// The property from a work to it.
    link: &'static str,
    /// As `site-cards` calls that.
    role: &'static str,
}

const KINDS: [NameKind; 4] = [
    NameKind { name: "person", class: "dblp:Creator", link: "dblp:authoredBy", role: "author" },
    NameKind { name: "venue", class: "dblp:Stream", link: "dblp:publishedInStream", role: "venue" },
    NameKind { name: "funder", class: "foaf:Organization", link: "schema:funder", role: "funder" },
    NameKind { name: "institution", class: "foaf:Organization", link: "op:institution", role: "institution" },
];
const COLUMNS: [&str; 8] = ["id", "name", "kind", "works", "firstYear", "lastYear", "place", "latestTitle"];
const ONLY_A_NAME: &str = "person, by name only";

struct NamedThing {
    iri: String,
    name: String,
    kind: &'static NameKind,
    works: u64,
    has_just_this_name: bool,
}

impl Consultation<'_> {
    pub(super) fn look_up(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let text = input.text("query").trim();
        let iri = query::resolve(self.evaluator, text, self.base())?;
        if let Some(iri) = &iri
            && query::is_mentioned(self.evaluator, iri)?
        {
            return self.identified(iri);
        }
        let window = input.window();
        let (mut bearers, mut total) = self.bearers(text, input.text("kind"), true, window)?;
        if total == 0 {
            (bearers, total) = self.bearers(text, input.text("kind"), false, window)?;
        }
        if total == 0 {
            let headline = match iri {
                Some(iri) => format!("The collection has nothing with the identifier {}.", iri.as_str()),
                None if let Some(fault) = identifier_fault(text) => format!("{text:?} {fault}."),
                None => {
                    "Nothing of that kind has this name. Try fewer words of it; search finds works by title.".into()
                }
            };
            return Ok(ToolAnswer { headline, notes: vec![self.limits_of_the_collection()], body: String::new() });
        }
        let table = self.cards(&bearers)?;
        let has_bare_name = table.rows.iter().any(|row| value_of(&table, row, "kind") == ONLY_A_NAME);
        let mut answer = ToolAnswer::of_excerpt(&Excerpt { table, total }, window.start);
        if total > 1 {
            answer
                .notes
                .push("One person or body may have several rows. Where it is unclear which is meant, ask.".into());
        }
        if has_bare_name {
            answer.notes.push("A person who is known by name only may be several people.".into());
        }
        Ok(answer)
    }

    fn identified(&self, iri: &NamedNode) -> Result<ToolAnswer, Failure> {
        let work = self.consult("work", &[("work", iri.as_str())], Window::WHOLE)?;
        if work.total > 0 {
            return Ok(ToolAnswer {
                headline: "The collection holds this work.".into(),
                notes: self.retractions_among(&work.table)?,
                ..ToolAnswer::of_excerpt(&work, 0)
            });
        }
        self.description(iri)
    }

    /// Those in the window, and how many there are. Unless `is_whole`, the starts of the name's words are enough.
    fn bearers(
        &self,
        name: &str,
        wanted: &str,
        is_whole: bool,
        window: Window,
    ) -> Result<(Vec<NamedThing>, usize), Failure> {
        let words = name_search(name, is_whole);
        let mut bearers = Vec::new();
        let mut total = 0;
        for kind in KINDS.iter().filter(|kind| !words.is_empty() && (wanted.is_empty() || wanted == kind.name)) {
            let arguments = [("words", words.as_str()), ("name", name), ("class", kind.class), ("link", kind.link)];
            let found =
                self.consult("site-names", &arguments, Window { start: 0, size: window.start + window.size })?;
            total += found.total;
            for row in &found.table.rows {
                let value = |column| value_of(&found.table, row, column);
                bearers.push(NamedThing {
                    iri: value("thing"),
                    name: value("name"),
                    kind,
                    works: value("works").parse().unwrap_or_default(),
                    has_just_this_name: value("isExact") == "true",
                });
            }
        }
        bearers.sort_by_key(|bearer| std::cmp::Reverse((bearer.has_just_this_name, bearer.works)));
        Ok((bearers.into_iter().skip(window.start).take(window.size).collect(), total))
    }

    /// A row for each, with what tells it from its namesakes.
    fn cards(&self, bearers: &[NamedThing]) -> Result<Rows, Failure> {
        let mut table = Rows { variables: COLUMNS.map(Variable::new_unchecked).into(), rows: Vec::new() };
        if bearers.is_empty() {
            return Ok(table);
        }
        let things: Vec<_> = bearers.iter().map(|bearer| ("thing", bearer.iri.as_str())).collect();
        let cards = self.consult("site-cards", &things, Window::WHOLE)?.table;
        for bearer in bearers {
            let own: Vec<_> = cards.rows.iter().filter(|row| value_of(&cards, row, "thing") == bearer.iri).collect();
            let fact = |column| own.first().map(|row| value_of(&cards, row, column)).unwrap_or_default();
            let in_role = own.iter().find(|row| value_of(&cards, row, "role") == bearer.kind.role);
            let dated = in_role.filter(|row| value_of(&cards, row, "lastYear") != "0");
            let year = |column| dated.map(|row| value_of(&cards, row, column)).unwrap_or_default();
            let kind = if fact("isOnlyName") == "true" { ONLY_A_NAME } else { bearer.kind.name };
            let texts = [
                bearer.name.clone(),
                kind.into(),
                bearer.works.to_string(),
                year("firstYear"),
                year("lastYear"),
                fact("place"),
                fact("latestTitle"),
            ];
            let mut row = vec![Some(Term::from(NamedNode::new_unchecked(&bearer.iri)))];
            row.extend(texts.map(|text| Some(Literal::from(text).into())));
            table.rows.push(row);
        }
        Ok(table)
    }
}
