//! Scores: BM25, and a little more where neighbours in the search are neighbours in the text.
//!
//! Every match is scored. Tantivy could skip some, but by bounds that are only nearly right, and then one page of an
//! answer would disagree with the next.

use super::TextIndex;
use super::clauses::{Clause, Clauses, term_in};
use super::fields::{SearchScope, Searched};
use super::syntax::TextSearch;
use rayon::prelude::*;
use std::collections::BTreeSet;
use tantivy::postings::Postings;
use tantivy::query::{Bm25StatisticsProvider, Bm25Weight, EnableScoring};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocAddress, DocSet, Result, Searcher, Term};

/// So many of the best are looked at for neighbours, and those that tie with them unless they are too many.
const LOOKED_AT: usize = 100;
const MOST_LOOKED_AT: usize = 1000;
/// What a pair of neighbours counts for, beside a word that is as rare.
const NEIGHBOURS_WEIGHT: f32 = 0.12;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub iri: String,
    /// At least 1 for what has all the words, and below 1 for the rest.
    pub score: f64,
}

#[derive(Clone, Copy)]
struct Scored {
    entry: DocAddress,
    bm25: f32,
}

pub fn ranked(text: &TextIndex, search: &TextSearch, among: &[SearchScope], limit: Option<usize>) -> Result<Vec<Hit>> {
    let limit = limit.unwrap_or(usize::MAX);
    let mut hits = Vec::new();
    let mut rankers = Vec::new();
    for &scope in among {
        let ranker = Ranker::new(text, search, scope)?;
        let whole = ranker.scored(&ranker.clauses.strict(search)?)?;
        let entries: Vec<_> = whole.iter().map(|scored| scored.entry).take(limit).collect();
        hits.extend(ranker.best(whole, limit, |bm25| 1.0 + bm25)?);
        rankers.push((ranker, entries));
    }
    if hits.len() < limit {
        for (ranker, whole) in rankers {
            let Some(loose) = ranker.clauses.loose(search)? else { continue };
            let mut partial = ranker.scored(&loose)?;
            partial.retain(|scored| whole.binary_search(&scored.entry).is_err());
            hits.extend(ranker.best(partial, limit, |bm25| bm25 / (1.0 + bm25))?);
        }
    }
    keep_best(&mut hits, limit, |hit| hit.score);
    hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.iri.cmp(&b.iri)));
    Ok(hits)
}

pub fn matching(text: &TextIndex, search: &TextSearch) -> Result<Vec<DocAddress>> {
    let ranker = Ranker::new(text, search, Searched::Works.into())?;
    Ok(ranker.scored(&ranker.clauses.strict(search)?)?.into_iter().map(|scored| scored.entry).collect())
}

/// Keeps the `count` highest, and all that tie with the last of them, in their order.
fn keep_best<T>(items: &mut Vec<T>, count: usize, score: impl Fn(&T) -> f64) {
    let least = least_of_best(items, count, &score);
    items.retain(|item| score(item) >= least);
}

fn least_of_best<T>(items: &[T], count: usize, score: impl Fn(&T) -> f64) -> f64 {
    if count == 0 {
        return f64::INFINITY;
    }
    if items.len() <= count {
        return f64::NEG_INFINITY;
    }
    let mut best: Vec<f64> = Vec::new();
    let mut least = f64::NEG_INFINITY;
    let cut = |best: &mut Vec<f64>| {
        let last = *best.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1;
        best.truncate(count);
        last
    };
    for score in items.iter().map(score) {
        if score > least {
            best.push(score);
            if best.len() > count * 2 {
                least = cut(&mut best);
            }
        }
    }
    cut(&mut best)
}

struct Ranker<'a> {
    searcher: &'a Searcher,
    clauses: Clauses<'a>,
    /// How many works there are, or how many other things. Each has statistics of its own.
    entries: u64,
    /// The stems that follow each other in the search.
    neighbours: BTreeSet<[String; 2]>,
}

impl Bm25StatisticsProvider for Ranker<'_> {
    fn total_num_tokens(&self, field: Field) -> Result<u64> {
        self.searcher.total_num_tokens(field)
    }

    fn total_num_docs(&self) -> Result<u64> {
        Ok(self.entries)
    }

    fn doc_freq(&self, term: &Term) -> Result<u64> {
        Ok(self.searcher.doc_freq(term)?.min(self.entries))
    }
}

impl<'a> Ranker<'a> {
    fn new(text: &'a TextIndex, search: &TextSearch, scope: SearchScope) -> Result<Self> {
        let searcher = &text.searcher;
        let works = searcher.doc_freq(&Term::from_field_text(text.fields.class, Searched::Works.class().as_str()))?;
        let entries = if scope.searched == Searched::Works { works } else { searcher.total_num_docs()? - works };
        let plain = search.wanted_phrases().into_iter().filter(|phrase| phrase.is_plain());
        let stems: Vec<_> =
            plain.flat_map(|phrase| &phrase.words).map(|word| term_in(scope.part, &word.text)).collect();
        let neighbours = stems.array_windows().cloned().collect();
        Ok(Self { searcher, clauses: Clauses { text, scope }, entries, neighbours })
    }

    /// In the order of their entries.
    fn scored(&self, clause: &Clause) -> Result<Vec<Scored>> {
        if self.entries == 0 {
            return Ok(Vec::new());
        }
        let weight = clause.weight(EnableScoring::enabled_from_statistics_provider(self, self.searcher))?;
        let segments = self.searcher.segment_readers().par_iter().enumerate();
        let by_segment = segments.map(|(number, segment)| {
            let mut found = Vec::new();
            weight.for_each(segment, &mut |entry, bm25| {
                if !segment.is_deleted(entry) {
                    found.push(Scored { entry: DocAddress::new(number as u32, entry), bm25 });
                }
            })?;
            Ok(found)
        });
        Ok(by_segment.collect::<Result<Vec<_>>>()?.concat())
    }

    fn best(&self, mut found: Vec<Scored>, limit: usize, score: impl Fn(f64) -> f64) -> Result<Vec<Hit>> {
        // A sum's last digits depend on its order, which must not part equals.
        let rounded = |scored: &Scored| f64::from((scored.bm25 * 1e3 + 0.5) as u32) / 1e3;
        keep_best(&mut found, limit.max(LOOKED_AT), rounded);
        let least = least_of_best(&found, LOOKED_AT, rounded);
        let mut looked_at: Vec<_> = found.iter_mut().filter(|scored| rounded(scored) >= least).collect();
        if looked_at.len() <= MOST_LOOKED_AT {
            self.reward_neighbours(&mut looked_at)?;
        }
        keep_best(&mut found, limit, rounded);
        let hit = |scored| {
            Ok(Hit { score: (score(rounded(scored)) * 1e9).round() / 1e9, iri: self.clauses.text.iri(scored.entry)? })
        };
        found.iter().map(hit).collect()
    }

    /// A pair counts the more, the fewer of these entries have it.
    fn reward_neighbours(&self, found: &mut [&mut Scored]) -> Result<()> {
        let field = self.clauses.usual_field();
        let entries: Vec<_> = found.iter().map(|scored| scored.entry).collect();
        let mean_length = self.total_num_tokens(field)? as f32 / self.entries as f32;
        for pair in &self.neighbours {
            let counts = self.count_neighbours(field, pair, &entries)?;
            let having = counts.iter().filter(|&&count| count > 0).count();
            let weight = Bm25Weight::for_one_term_without_explain(having as u64, entries.len() as u64, mean_length);
            for (scored, count) in found.iter_mut().zip(counts).filter(|(_, count)| *count > 0) {
                let lengths = self.searcher.segment_reader(scored.entry.segment_ord).get_fieldnorms_reader(field)?;
                scored.bm25 += NEIGHBOURS_WEIGHT * weight.score(lengths.fieldnorm_id(scored.entry.doc_id), count);
            }
        }
        Ok(())
    }

    /// How often each of these entries, which are in order, has the one stem right before the other.
    fn count_neighbours(&self, field: Field, pair: &[String; 2], entries: &[DocAddress]) -> Result<Vec<u32>> {
        let mut counts = Vec::new();
        let mut places = [Vec::new(), Vec::new()];
        for of_segment in entries.chunk_by(|a, b| a.segment_ord == b.segment_ord) {
            let terms = self.searcher.segment_reader(of_segment[0].segment_ord).inverted_index(field)?;
            let read = |stem| {
                terms.read_postings(&Term::from_field_text(field, stem), IndexRecordOption::WithFreqsAndPositions)
            };
            let mut postings = [read(&pair[0])?, read(&pair[1])?];
            for &DocAddress { doc_id, .. } in of_segment {
                for (postings, places) in postings.iter_mut().zip(&mut places) {
                    places.clear();
                    if let Some(postings) = postings
                        && postings.doc() <= doc_id
                        && postings.seek(doc_id) == doc_id
                    {
                        postings.positions(places);
                    }
                }
                let [first, second] = &places;
                counts.push(first.iter().filter(|&&place| second.binary_search(&(place + 1)).is_ok()).count() as u32);
            }
        }
        Ok(counts)
    }
}
