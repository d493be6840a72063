//! Whatever happens to a store, its graph is the one that a rebuild gives.

mod faults;
mod world;

use super::*;
use crate::fulltext::{Searched, TextSearch};
use crate::model::{NamedSet, SetMember, Years};
use world::World;

fn seeds() -> u64 {
    std::env::var("OFFPRINT_TEST_SEEDS").map_or(8, |count| count.parse().unwrap())
}

/// Each word of the graph, with the things that the text index finds for it.
fn found_by_words(world: &World) -> BTreeMap<String, BTreeSet<String>> {
    let generation = Reader::new(world.folder.clone()).snapshot().unwrap().generation;
    let texts: String =
        world.graph().iter().filter_map(|triple| triple.split('"').nth(1)).flat_map(|text| [text, " "]).collect();
    let words: BTreeSet<_> = texts.split(|c: char| !c.is_alphanumeric()).chain(["title", "mine"]).collect();
    let mut found = BTreeMap::new();
    for word in words {
        let Some(search) = TextSearch::parse(word).unwrap() else { continue };
        let hits = generation.read_text(|text| text.ranked(&search, &Searched::ALL.map(Into::into), None)).unwrap();
        found.insert(word.to_owned(), hits.into_iter().map(|hit| hit.iri).collect());
    }
    found
}

/// Makes a set of every work, person, organisation and venue that there is now.
fn keep_all_in_a_set(world: &World) {
    let graph = world.graph();
    let labelled =
        graph.iter().filter(|triple| triple.contains("#label>")).filter_map(|triple| triple.split(' ').next());
    let ids = labelled.filter_map(|iri| Id::candidates(iri, mapping::DEFAULT_BASE).into_iter().next());
    let set = NamedSet::new("all", ids.map(|id| SetMember { id, is_funder: false, stay: Years::ALL }).collect());
    assert!(!set.members.is_empty());
    revise_set(&world.folder, "all", |_| Some(set), &Silent).unwrap();
}

#[test]
fn any_sequence_of_writes_gives_the_graph_and_the_text_index_of_a_rebuild() {
    for seed in 0..seeds() {
        let mut world = World::new(seed);
        let mut history = vec![world.records(4)];
        world.load(&history[0]).unwrap();
        keep_all_in_a_set(&world);
        for _ in 0..3 {
            history.extend((0..8).map(|_| world.act()));
            let (before, works) = (world.graph(), Reader::new(world.folder.clone()).snapshot().unwrap().manifest.works);
            let found = found_by_words(&world);
            let rebuilt = rebuild(&world.folder, Shape::default(), Discard::default(), &Silent).unwrap();
            let after = world.graph();
            let difference: Vec<_> =
                before.symmetric_difference(&after).map(|triple| (before.contains(triple), triple)).collect();
            assert!(difference.is_empty(), "seed {seed}: {difference:#?}\nafter\n{}", history.join("\n"));
            assert_eq!(works, rebuilt.works, "seed {seed}");
            assert_eq!(found, found_by_words(&world), "seed {seed}");
        }
    }
}

#[test]
fn updates_that_share_a_commit_do_what_they_do_in_turn_and_one_that_fails_does_nothing() {
    for seed in 0..seeds() {
        let [mut together, mut in_turn] = [World::new(seed), World::new(seed)];
        for world in [&mut together, &mut in_turn] {
            let records = world.records(8);
            world.load(&records).unwrap();
        }
        let mut updates = Vec::new();
        let mut outcomes = Vec::new();
        for place in 0..12 {
            let edit = together.edit();
            let fails = place % 4 == 1;
            if !fails {
                assert_eq!(in_turn.update(&[&edit]).unwrap(), [true]);
            }
            updates.push(if fails { format!("{edit} ; CLEAR ALL ; DROP GRAPH <urn:test:absent>") } else { edit });
            outcomes.push(!fails);
        }
        assert_eq!(together.update(&updates.iter().map(String::as_str).collect::<Vec<_>>()).unwrap(), outcomes);
        assert_eq!(together.graph(), in_turn.graph(), "seed {seed}: {updates:#?}");
        // Newer records show whether the same edits were kept.
        let records = together.records(8);
        for world in [&together, &in_turn] {
            world.load(&records).unwrap();
        }
        assert_eq!(together.graph(), in_turn.graph(), "seed {seed}: {updates:#?}");
    }
}

#[test]
fn a_refresh_that_outgrows_its_memory_becomes_a_rebuild_and_edits_still_follow() {
    let world = World::new(0);
    world.load(r#"{"id": "https://openalex.org/W1", "title": "Old", "authorships": []}"#).unwrap();
    world.update(&["INSERT DATA { <https://openalex.org/W1> rdfs:comment 'mine' }"]).unwrap();
    let authors: Vec<_> = (0..100).map(|n| format!(r#"{{"author": {{"display_name": "Ann Test{n}"}}}}"#)).collect();
    let members = format!(r#""doi": "10.5555/a", "title": "New", "authorships": [{}]"#, authors.join(","));
    let summary = world.load(&format!(r#"{{"id": "https://openalex.org/W1", {members}}}"#)).unwrap();
    assert_eq!(summary.manifest.works, 1);

    let index = Reader::new(world.folder.clone()).snapshot().unwrap().generation.sound_index().unwrap();
    assert_eq!(index.end(), index.sorted_end(), "a refresh would have left a patch");
    let graph = world.graph();
    assert_eq!(graph.iter().filter(|triple| triple.contains("#hasSignature>")).count(), 100);
    assert!(graph.contains(r#"<https://doi.org/10.5555/a> <http://www.w3.org/2000/01/rdf-schema#comment> "mine""#));
    assert!(matches!(verify(&world.folder, &Silent), Ok(Verdict::Sound { .. })));
}

/// An edit of any other predicate is kept without reading the records.
#[test]
fn records_give_only_predicates_of_our_vocabularies() {
    let world = World::new(0);
    let paths = ["samples", "tests/formats"].map(|path| PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path));
    load(&world.folder, &paths, &LoadOptions::default(), &Silent).unwrap();
    let graph = world.graph();
    let predicates: BTreeSet<_> = graph.iter().filter_map(|triple| triple.split(' ').nth(1)).collect();
    assert!(predicates.len() > 80);
    for predicate in predicates {
        assert!(crate::vocab::is_ours(&predicate[1..]), "{predicate}");
    }
}

#[test]
fn a_graph_of_an_older_mapping_is_rebuilt_and_one_of_a_newer_is_left_alone() {
    let mut world = World::new(2);
    let records = world.records(5);
    world.load(&records).unwrap();
    let right = world.graph();
    let pretend = |version| {
        let mut writer = Writer::begin(&world.folder, &|| ()).unwrap();
        let empty = writer.fresh_draft(true).unwrap();
        writer.manifest.mapping = version;
        writer.commit(Some(empty)).unwrap();
    };
    pretend(mapping::VERSION - 1);
    open_reader(&world.folder, &Silent).unwrap();
    assert_eq!(world.graph(), right);

    pretend(mapping::VERSION + 1);
    assert!(matches!(world.load(&records), Err(IngestError::Store(StoreError::NewerMapping(_)))));
}

#[test]
fn a_patch_that_has_grown_large_becomes_a_new_base() {
    let world = World::new(3);
    let triples = |range: std::ops::Range<u32>| {
        range.map(|n| format!("<urn:test:s{}> <urn:test:p> \"{n}\" .\n", n % 7)).collect::<String>()
    };
    world.load(&triples(0..10)).unwrap();
    world.load(&triples(5..26_000)).unwrap();
    let index = Reader::new(world.folder.clone()).snapshot().unwrap().generation.sound_index().unwrap();
    assert_eq!(index.end(), index.sorted_end());
    assert_eq!(world.graph().len(), 26_000);
}
