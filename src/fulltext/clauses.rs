//! From a search to tantivy's queries.

use super::fields::{SearchScope, Searched, WholeText};
use super::syntax::{SearchPhrase, SearchWord, TextSearch};
use super::tokenizer::NAME_SLOP;
use super::words::{is_syllabic, stem};
use super::{TextIndex, TextPart};
use std::collections::{BTreeMap, BTreeSet};
use tantivy::query::{
    BooleanQuery, ConstScoreQuery, DisjunctionMaxQuery, EmptyQuery, Occur, PhraseQuery, Query, RegexPhraseQuery,
    RegexQuery, TermQuery,
};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{Result, Term};

/// Of all the words that a prefix finds, only the commonest count in the ranking.
const STEMS_RANKED: usize = 16;

pub type Clause = Box<dyn Query>;

/// Makes the queries for works, or for one other kind of thing.
pub struct Clauses<'a> {
    pub text: &'a TextIndex,
    pub scope: SearchScope,
}

fn has_term(field: Field, text: &str) -> Clause {
    Box::new(TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::WithFreqs))
}

fn unscored(clause: Clause) -> Clause {
    Box::new(ConstScoreQuery::new(clause, 0.0))
}

fn combined(mut clauses: Vec<(Occur, Clause)>) -> Clause {
    if clauses.len() == 1 { clauses.remove(0).1 } else { Box::new(BooleanQuery::new(clauses)) }
}

impl Clauses<'_> {
    /// The field of the plain words.
    pub fn usual_field(&self) -> Field {
        self.scope.part.map_or(self.whole().stems, |part| self.text.fields.part(part))
    }

    fn whole(&self) -> WholeText {
        if self.scope.searched == Searched::Works { self.text.fields.work } else { self.text.fields.names }
    }

    fn every_thing(&self) -> Clause {
        unscored(has_term(self.text.fields.class, self.scope.searched.class().as_str()))
    }

    /// People, venues and organisations share their fields.
    fn of_this_kind(&self, clause: Clause) -> Clause {
        if self.scope.searched == Searched::Works {
            return clause;
        }
        combined(vec![(Occur::Must, clause), (Occur::Must, self.every_thing())])
    }

    /// What has all that is asked for.
    pub fn strict(&self, search: &TextSearch) -> Result<Clause> {
        Ok(self.of_this_kind(self.clause(search)?))
    }

    /// What has any of the plain words, and all else. `None` where that is no more than [`Clauses::strict`].
    pub fn loose(&self, search: &TextSearch) -> Result<Option<Clause>> {
        let parts = match search {
            TextSearch::All { parts, is_loose: true } => &parts[..],
            TextSearch::Phrase(_) => std::slice::from_ref(search),
            _ => return Ok(None),
        };
        let mut pieces = BTreeSet::new();
        let mut other_spellings = Vec::new();
        let mut clauses = Vec::new();
        for part in parts {
            match part {
                TextSearch::Phrase(phrase) if phrase.is_plain() => {
                    pieces.extend(pieces_of(phrase, self.scope.part));
                    other_spellings.extend(other_spelling(phrase, self.scope.part));
                }
                other => clauses.push(self.occurrence(other)?),
            }
        }
        if pieces.len() < 2 {
            return Ok(None);
        }
        pieces.extend(other_spellings);
        let any = pieces.iter().map(|piece| (Occur::Should, in_a_row(self.usual_field(), piece, 0)));
        clauses.push((Occur::Must, combined(any.collect())));
        Ok(Some(self.of_this_kind(combined(clauses))))
    }

    fn occurrence(&self, search: &TextSearch) -> Result<(Occur, Clause)> {
        Ok(match search {
            TextSearch::Not(inner) => (Occur::MustNot, self.clause(inner)?),
            other => (Occur::Must, self.clause(other)?),
        })
    }

    fn clause(&self, search: &TextSearch) -> Result<Clause> {
        let parts = match search {
            TextSearch::Phrase(phrase) => return self.phrase(phrase),
            TextSearch::Any(parts) => {
                let any = parts.iter().map(|part| Ok((Occur::Should, self.clause(part)?)));
                return Ok(combined(any.collect::<Result<_>>()?));
            }
            TextSearch::All { parts, .. } => &parts[..],
            TextSearch::Not(_) => std::slice::from_ref(search),
        };
        let mut clauses = parts.iter().map(|part| self.occurrence(part)).collect::<Result<Vec<_>>>()?;
        if clauses.iter().all(|(occur, _)| *occur == Occur::MustNot) {
            // Nobody who leaves out a subject asks for every name.
            let rest = if self.scope.searched == Searched::Works { self.every_thing() } else { Box::new(EmptyQuery) };
            clauses.push((Occur::Must, rest));
        }
        Ok(combined(clauses))
    }

    fn phrase(&self, phrase: &SearchPhrase) -> Result<Clause> {
        let part = phrase.part.or(self.scope.part);
        let field = match part {
            None => self.whole().stems,
            Some(part) if self.scope.searched == Searched::Works => self.text.fields.part(part),
            Some(_) => return Ok(Box::new(EmptyQuery)),
        };
        let is_name = part == Some(TextPart::Author) && !phrase.words[0].text.starts_with(is_syllabic);
        let slop = if is_name { NAME_SLOP } else { 0 };
        let term = |word: &SearchWord| term_in(part, &word.text);
        // An initial stands for any name that starts with it.
        let is_prefix =
            |word: &SearchWord| word.is_prefix || (is_name && word.text.len() == 1 && phrase.words.len() > 1);
        if !phrase.words.iter().any(is_prefix) {
            let mut spellings = vec![phrase.words.iter().map(term).collect()];
            spellings.extend(other_spelling(phrase, part));
            let any = spellings.iter().map(|terms: &Vec<_>| (Occur::Should, in_a_row(field, terms, slop)));
            return Ok(combined(any.collect()));
        }
        let mut clauses = Vec::new();
        let mut patterns = Vec::new();
        for word in &phrase.words {
            if !is_prefix(word) {
                patterns.push(regex::escape(&term(word)));
                continue;
            }
            // The stems say where a word stands, and the words that it is really there: "universe" has the stem of
            // "university", and not the prefix "universit".
            let start = format!("{}.*", regex::escape(&word.text));
            clauses.push((Occur::Must, unscored(Box::new(RegexQuery::from_pattern(&start, self.whole().words)?))));
            let terms = self.terms_from(&word.text, part)?;
            let shorter = terms.iter().filter(|term| !term.starts_with(&word.text)).map(|term| regex::escape(term));
            patterns.push(shorter.chain([start]).collect::<Vec<_>>().join("|"));
            let commonest = terms.iter().take(STEMS_RANKED).map(|term| has_term(field, term));
            clauses.push((Occur::Should, Box::new(DisjunctionMaxQuery::new(commonest.collect()))));
        }
        if patterns.len() > 1 {
            let mut in_place = RegexPhraseQuery::new(field, patterns);
            in_place.set_slop(slop);
            in_place.set_max_expansions(u32::MAX);
            clauses.push((Occur::Must, unscored(Box::new(in_place))));
        } else if part.is_some() {
            clauses.push((Occur::Must, unscored(Box::new(RegexQuery::from_pattern(&patterns[0], field)?))));
        }
        Ok(combined(clauses))
    }

    /// The terms of the words that start so, the commonest first.
    fn terms_from(&self, prefix: &str, part: Option<TextPart>) -> Result<Vec<String>> {
        let mut counts = BTreeMap::<String, u32>::new();
        // No UTF-8 text has this byte.
        let beyond = [prefix.as_bytes(), &[0xFF]].concat();
        for segment in self.text.searcher.segment_readers() {
            let words = segment.inverted_index(self.whole().words)?;
            let mut found = words.terms().range().ge(prefix).lt(&beyond).into_stream()?;
            while let Some((word, about)) = found.next() {
                *counts.entry(term_in(part, &String::from_utf8_lossy(word))).or_default() += about.doc_freq;
            }
        }
        let mut terms: Vec<_> = counts.keys().cloned().collect();
        terms.sort_by_cached_key(|term| std::cmp::Reverse(counts[term]));
        Ok(terms)
    }
}

/// A word as the field of a part has it, or that of all parts.
pub fn term_in(part: Option<TextPart>, word: &str) -> String {
    if part.is_none_or(TextPart::is_stemmed) { stem(word).into_owned() } else { word.to_owned() }
}

fn in_a_row(field: Field, terms: &[String], slop: u32) -> Clause {
    if let [term] = terms {
        return has_term(field, term);
    }
    let mut phrase = PhraseQuery::new(terms.iter().map(|term| Term::from_field_text(field, term)).collect());
    phrase.set_slop(slop);
    Box::new(phrase)
}

/// "IL-6" is also written "IL6", and the other way round.
fn other_spelling(phrase: &SearchPhrase, part: Option<TextPart>) -> Option<Vec<String>> {
    let joined: String = phrase.words.iter().map(|word| word.text.as_str()).collect();
    let (letters, digits) = joined.split_at(joined.find(|c: char| !c.is_ascii_alphabetic())?);
    if letters.len() < 2 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    match &phrase.words[..] {
        [_] => Some(vec![term_in(part, letters), digits.to_owned()]),
        [first, _] if first.text == letters => Some(vec![term_in(part, &joined)]),
        _ => None,
    }
}

/// What of a plain phrase is worth finding alone: each stem or, in a script without spaces, each two neighbours.
fn pieces_of(phrase: &SearchPhrase, part: Option<TextPart>) -> Vec<Vec<String>> {
    let is_syllable = |word: &SearchWord| word.text.starts_with(is_syllabic);
    let mut pieces = Vec::new();
    for run in phrase.words.chunk_by(|a, b| is_syllable(a) && is_syllable(b)) {
        for piece in run.windows(run.len().min(2)) {
            pieces.push(piece.iter().map(|word| term_in(part, &word.text)).collect());
        }
    }
    pieces
}
