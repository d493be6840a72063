//! Whatever happens to a store, its graph is the one that a rebuild gives.

use super::*;
use crate::identity::Correction;
use crate::model::Scheme;
use crate::query::{self, Dataset, Options};
use crate::store::fault;
use fastrand::Rng;
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

/// Few of everything, so that records keep meeting.
const ORCIDS: [&str; 3] = ["0000-0002-1825-0097", "0000-0002-1694-233X", "0000-0001-5109-3700"];
const NAMES: [&str; 4] = ["Ann Test", "Bo Sample", "Cy Example", "A. Test"];
const ISSNS: [&str; 3] = ["1111-1119", "2222-2227", "3333-3335"];

struct World {
    scratch: TempDir,
    folder: Folder,
    random: Rng,
}

impl World {
    fn new(seed: u64) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Folder::open_or_create(&scratch.path().join("store")).unwrap();
        Self { scratch, folder, random: Rng::with_seed(seed) }
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.random.usize(..among.len())]
    }

    fn some<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.random.usize(..=most)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.random.bool().then(|| make(self))
    }

    fn doi(&mut self) -> String {
        format!("10.5555/{}", self.random.u8(..4))
    }

    fn openalex(&mut self) -> String {
        format!("https://openalex.org/W{}", self.random.u8(..4))
    }

    fn pmid(&mut self) -> String {
        self.random.u8(1..4).to_string()
    }

    fn work(&mut self) -> String {
        if self.random.bool() { format!("https://doi.org/{}", self.doi()) } else { self.openalex() }
    }

    fn record(&mut self) -> Value {
        let (title, version) = (
            format!("Title {}", self.random.u8(..3)),
            self.maybe(|w| format!("202{}-01-01T00:00:00Z", w.random.u8(..3))),
        );
        match self.random.u8(..6) {
            0 => json!({
                "DOI": self.doi(), "type": "journal-article", "title": [title], "indexed": { "date-time": version }, "container-title": ["Tests"],
                "ISSN": self.some(2, |w| w.pick(&ISSNS)),
                "author": self.some(2, |w| json!({ "family": w.pick(&NAMES), "ORCID": w.maybe(|w| w.pick(&ORCIDS)), "affiliation": [{ "name": "Test Lab" }] })),
                "reference": self.some(2, |w| json!({ "DOI": w.doi() + w.pick(&["", "."]) })),
                "aliases": self.some(1, Self::doi),
                "funder": self.some(1, |w| json!({ "DOI": "10.13039/1", "name": w.pick(&["Fund", "The Fund"]), "award": ["1"] })),
                "update-to": self.some(1, |w| json!({ "type": w.pick(&["retraction", "reinstatement", "withdrawal"]), "DOI": w.doi() })),
            }),
            1 => json!({
                "id": self.openalex(), "doi": self.maybe(Self::doi), "title": title, "updated_date": version, "referenced_works": self.some(2, Self::openalex),
                "ids": { "pmid": self.maybe(Self::pmid) },
                "primary_location": { "source": { "id": format!("S{}", self.random.u8(..2)), "display_name": "Tests", "issn": self.some(2, |w| w.pick(&ISSNS)) } },
                "authorships": self.some(2, |w| json!({ "author": {
                    "id": format!("A{}", w.random.u8(..3)), "display_name": w.pick(&NAMES), "orcid": w.maybe(|w| w.pick(&ORCIDS)) } })),
            }),
            2 => json!({
                "key": format!("journals/{}/K{}", self.pick(&["a", "b"]), self.random.u8(..2)), "doi": self.maybe(Self::doi), "title": title, "venue": "Tests",
                "authors": { "author": self.some(2, |w| json!({ "@pid": format!("1/{}", w.random.u8(..3)), "text": w.pick(&NAMES) })) },
            }),
            3 | 4 => json!({
                "id": "key", "type": "article-journal", "title": title, "DOI": self.maybe(Self::doi), "PMID": self.maybe(Self::pmid),
                "URL": self.maybe(|w| format!("https://arxiv.org/abs/2401.0000{}", w.random.u8(..2))),
                "container-title": "Tests", "ISSN": self.maybe(|w| w.pick(&ISSNS)), "author": self.some(2, |w| json!({ "family": w.pick(&NAMES) })),
            }),
            _ => {
                json!({ "id": format!("W{}", self.random.u8(..4)), "doi": self.maybe(Self::doi), "title": title, "is_retracted": false, "funders": "Fund" })
            }
        }
    }

    fn load(&self, text: &str) -> Result<Summary, IngestError> {
        let file = self.scratch.path().join("input");
        fs::write(&file, text).unwrap();
        load(&self.folder, &[file], &LoadOptions::default(), &Silent)
    }

    fn records(&mut self, count: usize) -> String {
        (0..count).map(|_| format!("{}\n", self.record())).collect()
    }

    /// Commits them together, and says which took effect.
    fn update(&self, texts: &[&str]) -> Result<Vec<bool>, StoreError> {
        let mut commit = SharedCommit::begin(&self.folder, &Silent)?;
        let mut outcomes = Vec::new();
        for text in texts {
            let outcome = commit
                .add(|editing| query::update(editing, text, None, &Dataset::default(), &Options::default(), None));
            outcomes.push(outcome.is_ok());
        }
        commit.commit().map(|()| outcomes)
    }

    fn correction(&mut self) -> Correction {
        let person = |world: &mut Self| match world.random.u8(..4) {
            0 => Id::minted(Scheme::PersonName, world.pick(&NAMES)),
            1 => Id::orcid(world.pick(&ORCIDS)).unwrap(),
            2 => Id::openalex(Scheme::OpenAlexAuthor, &format!("A{}", world.random.u8(..3))).unwrap(),
            _ => Id::pid(&format!("1/{}", world.random.u8(..3))).unwrap(),
        };
        match self.random.u8(..5) {
            0 | 1 => Correction::Same { subject: person(self), object: person(self) },
            2 => Correction::Different { subject: person(self), object: person(self) },
            3 => Correction::Author {
                work: Id::candidates(&self.work(), "-").remove(0),
                position: 1,
                person: person(self),
            },
            _ => Correction::Affiliation { text: "test lab".into(), institution: Id::ror("000000000").unwrap() },
        }
    }

    /// Does something, and says what.
    fn act(&mut self) -> String {
        let (work, other) = (self.work(), self.work());
        let update = match self.random.u8(..13) {
            0 => format!(
                "DELETE {{ <{work}> dc:title ?t }} INSERT {{ <{work}> dc:title 'Mine' }} WHERE {{ <{work}> dc:title ?t }}"
            ),
            1 => format!(
                "DELETE {{ ?s ?p ?o }} WHERE {{ {{ SELECT * {{ <{work}> ?q ?s . ?s ?p ?o }} ORDER BY ?s ?p ?o LIMIT 3 }} }}"
            ),
            2 => format!("{} DATA {{ <{work}> cito:cites <{other}> }}", self.pick(&["INSERT", "DELETE"])),
            3 => {
                let outcome = remove(&self.folder, std::slice::from_ref(&work), &Silent);
                assert!(matches!(outcome, Ok(_) | Err(IngestError::NoSuchWork(_))));
                return format!("remove {work}");
            }
            4 => {
                let rows = self.some(3, Self::correction);
                correct(&self.folder, rows.iter().cloned().collect(), &Silent).unwrap();
                return format!("correct {rows:?}");
            }
            12 => {
                let (library, text) = (self.scratch.path().join("library"), self.records(3));
                fs::write(&library, &text).unwrap();
                load(&self.folder, &[library], &LoadOptions { replace: true, ..LoadOptions::default() }, &Silent)
                    .unwrap();
                return format!("load --replace {text}");
            }
            kind => {
                let text = if kind == 5 {
                    format!("<{work}> <http://purl.org/spar/cito/cites> <{other}> .\n")
                } else {
                    self.records(3)
                };
                assert_eq!(self.load(&text).unwrap().rejects, 0);
                return format!("load {text}");
            }
        };
        assert_eq!(self.update(&[&update]).unwrap(), [true]);
        update
    }

    /// What oxigraph holds, which the read index has to hold too.
    fn graph(&self) -> BTreeSet<String> {
        let generation = Reader::new(self.folder.clone()).snapshot().unwrap().generation;
        let held: BTreeSet<_> = generation.graph().unwrap().iter().map(|quad| quad.unwrap().to_string()).collect();
        let mut indexed = BTreeSet::new();
        let mut collect = |triple: oxigraph::model::Triple| {
            indexed.insert(triple.to_string());
            std::io::Result::Ok(())
        };
        generation.index().unwrap().for_each_triple(&mut collect).unwrap();
        assert_eq!(held, indexed);
        held
    }
}

#[test]
fn any_sequence_of_writes_gives_the_graph_of_a_rebuild() {
    let seeds = std::env::var("OFFPRINT_TEST_SEEDS").map_or(8, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut world = World::new(seed);
        let mut history = vec![world.records(4)];
        world.load(&history[0]).unwrap();
        for _ in 0..3 {
            history.extend((0..8).map(|_| world.act()));
            let (before, works) = (world.graph(), Reader::new(world.folder.clone()).snapshot().unwrap().manifest.works);
            let rebuilt = rebuild(&world.folder, Shape::default(), Discard::default(), &Silent).unwrap();
            let after = world.graph();
            let difference: Vec<_> =
                before.symmetric_difference(&after).map(|triple| (before.contains(triple), triple)).collect();
            assert!(difference.is_empty(), "seed {seed}: {difference:#?}\nafter\n{}", history.join("\n"));
            assert_eq!(works, rebuilt.works, "seed {seed}");
        }
    }
}

#[test]
fn a_fault_at_any_step_of_a_write_leaves_the_old_graph_or_the_new() {
    type Write = fn(&World) -> bool;
    let writes: [Write; 3] = [
        |world| world.load(r#"{"DOI": "10.5555/new", "title": ["New"]}"#).is_ok(),
        |world| world.update(&["INSERT DATA { <urn:test:a> rdfs:label 'new' }"]).is_ok(),
        |world| {
            rebuild(&world.folder, Shape { omit: Some([Part::Legacy].into()), base: None }, Discard::default(), &Silent)
                .is_ok()
        },
    ];
    for write in writes {
        let prepared = || {
            let mut world = World::new(1);
            let records = world.records(5);
            world.load(&records).unwrap();
            world
        };
        let undisturbed = prepared();
        let old = undisturbed.graph();
        assert!(write(&undisturbed));
        let (new, mut left_new) = (undisturbed.graph(), Vec::new());
        assert_ne!(old, new);
        for step in 0.. {
            let world = prepared();
            fault::COUNTDOWN.set(Some(step));
            let succeeded = write(&world);
            fault::COUNTDOWN.set(None);
            if succeeded {
                break;
            }
            let left = world.graph();
            assert!(left == old || left == new, "step {step}");
            left_new.push(left == new);
            assert!(write(&world));
            assert_eq!(world.graph(), new);
            assert_eq!(fs::read_dir(world.folder.path().join("generations")).unwrap().count(), 1);
        }
        // Only the step after the commit point leaves the new graph.
        assert!(left_new.len() >= 8 && left_new.pop() == Some(true) && !left_new.contains(&true), "{left_new:?}");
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
    let patch = world.folder.path().join("generations/2").join(crate::index::PATCH_FILE);
    assert!(fs::metadata(patch).unwrap().len() < 100);
    assert_eq!(world.graph().len(), 26_000);
}
