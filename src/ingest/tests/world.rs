//! A store, and seeded things to do to it.

use crate::identity::Correction;
use crate::index::{Cursor, DEFAULT_GRAPH};
use crate::ingest::*;
use crate::model::Scheme;
use crate::query::{self, Dataset, Options};
use fastrand::Rng;
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

/// Few of everything, so that records keep meeting.
const ORCIDS: [&str; 3] = ["0000-0002-1825-0097", "0000-0002-1694-233X", "0000-0001-5109-3700"];
const NAMES: [&str; 4] = ["Ann Test", "Bo Sample", "Cy Example", "A. Test"];
const RORS: [&str; 3] = ["0aaaaaa42", "0bbbbbb17", "0cccccc89"];
const ISSNS: [&str; 3] = ["1111-1119", "2222-2227", "3333-3335"];

pub struct World {
    scratch: TempDir,
    pub folder: Folder,
    random: Rng,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Folder::open_or_create(&scratch.path().join("store")).unwrap();
        Self { scratch, folder, random: Rng::with_seed(seed) }
    }

    /// A store as an earlier release left it.
    pub fn unpacked(fixture: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let archive = fs::File::open(format!("{}/tests/fixtures/{fixture}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(scratch.path()).unwrap();
        let folder = Folder::open(&scratch.path().join("store")).unwrap();
        Self { scratch, folder, random: Rng::with_seed(0) }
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
        match self.random.u8(..7) {
            6 => json!({
                "id": format!("https://ror.org/{}", self.pick(&RORS)), "name": self.pick(&["Test Lab", "Fund", "Test Board"]),
                "status": self.pick(&["active", "withdrawn"]), "external_ids": { "FundRef": { "all": self.some(1, |w| w.pick(&["1", "2"])) } },
                "relationships": self.some(2, |w| json!({ "type": w.pick(&["Parent", "Child", "Successor"]), "id": w.pick(&RORS), "label": "Other" })),
            }),
            0 => json!({
                "DOI": self.doi(), "type": "journal-article", "title": [title], "indexed": { "date-time": version }, "container-title": ["Tests"],
                "ISSN": self.some(2, |w| w.pick(&ISSNS)),
                "author": self.some(2, |w| json!({ "family": w.pick(&NAMES), "ORCID": w.maybe(|w| w.pick(&ORCIDS)), "affiliation": [{ "name": "Test Lab" }] })),
                "reference": self.some(2, |w| json!({ "DOI": w.maybe(|w| w.doi() + w.pick(&["", "."])), "unstructured": "A reference" })),
                "aliases": self.some(1, Self::doi),
                "funder": self.some(1, |w| json!({ "DOI": w.maybe(|w| w.pick(&["10.13039/1", "10.13039/2"])), "id": w.some(1, |w| json!({ "id-type": "ROR", "id": w.pick(&RORS) })), "name": w.pick(&["Fund", "The Fund"]), "award": ["1"] })),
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

    pub fn load(&self, text: &str) -> Result<Summary, IngestError> {
        let file = self.scratch.path().join("input");
        fs::write(&file, text).unwrap();
        load(&self.folder, &[file], &LoadOptions::default(), &Silent)
    }

    pub fn records(&mut self, count: usize) -> String {
        (0..count).map(|_| format!("{}\n", self.record())).collect()
    }

    fn retractions(&mut self) -> String {
        let mut table =
            "Record ID,RetractionDate,RetractionDOI,OriginalPaperDOI,OriginalPaperPubMedID,RetractionNature\n"
                .to_owned();
        for number in 0..self.random.u8(1..4) {
            let nature = self.pick(&["Retraction", "Reinstatement", "Correction"]);
            table += &format!(
                "{number},1/1/202{number} 0:00,{},{},{},{nature}\n",
                self.doi(),
                self.doi(),
                self.random.u8(..4)
            );
        }
        table
    }

    /// Commits them together, and says which took effect.
    pub fn update(&self, texts: &[&str]) -> Result<Vec<bool>, StoreError> {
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
        let venue = |world: &mut Self| match world.random.u8(..3) {
            0 => Id::issn(world.pick(&ISSNS)).unwrap(),
            1 => Id::openalex(Scheme::OpenAlexSource, &format!("S{}", world.random.u8(..2))).unwrap(),
            _ => Id::candidates("https://dblp.org/streams/journals/a", "-").remove(0),
        };
        let work = |world: &mut Self| match world.random.u8(..5) {
            0 => Id::spelt(Scheme::Pmid, &world.pmid()).unwrap(),
            _ => Id::candidates(&world.work(), "-").remove(0),
        };
        let body = |world: &mut Self| {
            Id::candidates(world.pick(&[RORS[0], RORS[1], "10.13039/1", "10.13039/2"]), "-").remove(0)
        };
        match self.random.u8(..17) {
            7 | 8 => Correction::Same { subject: work(self), object: work(self) },
            9 => Correction::Duplicate { subject: work(self), object: work(self) },
            10 => Correction::Different { subject: work(self), object: work(self) },
            11 => Correction::Cites { work: work(self), text: "a reference".into(), cited: work(self) },
            12 => Correction::Preprint { subject: work(self), object: work(self) },
            13 => Correction::Institution { text: "test lab".into(), institution: body(self) },
            14 => Correction::Same { subject: body(self), object: body(self) },
            15 => Correction::Different { subject: body(self), object: body(self) },
            0 | 1 => Correction::Same { subject: person(self), object: person(self) },
            5 => Correction::Same { subject: venue(self), object: venue(self) },
            6 => Correction::Different { subject: venue(self), object: venue(self) },
            2 => Correction::Different { subject: person(self), object: person(self) },
            3 => Correction::Author { work: work(self), position: 1, person: person(self) },
            _ => Correction::Affiliation { text: "test lab".into(), institution: body(self) },
        }
    }

    /// One that succeeds.
    pub fn edit(&mut self) -> String {
        let (work, other) = (self.work(), self.work());
        let graph = format!("<urn:test:g{}>", self.random.u8(..2));
        let verb = self.pick(&["INSERT", "DELETE"]);
        match self.random.u8(..9) {
            0 => format!(
                "DELETE {{ <{work}> dc:title ?t }} INSERT {{ <{work}> dc:title 'Mine' }} WHERE {{ <{work}> dc:title ?t }}"
            ),
            1 => format!(
                "DELETE {{ ?s ?p ?o }} WHERE {{ {{ SELECT * {{ <{work}> ?q ?s . ?s ?p ?o }} ORDER BY ?s ?p ?o LIMIT 3 }} }}"
            ),
            2 => format!("{verb} DATA {{ <{work}> cito:cites <{other}> }}"),
            3 => format!("{verb} DATA {{ <{work}> dc:title 'Title {}' }}", self.random.u8(..3)),
            4 => format!("{verb} {{ ?s <urn:test:p> 1, 'a'@en }} WHERE {{ <{work}> dblp:hasSignature ?s }}"),
            5 => format!("DELETE WHERE {{ <{work}> {} ?o }}", self.pick(&["cito:cites", "dc:title", "?p"])),
            6 => format!("{verb} {{ GRAPH {graph} {{ <{work}> ?p ?o }} }} WHERE {{ <{work}> ?p ?o }}"),
            7 => format!("INSERT {{ ?s ?p ?o }} WHERE {{ GRAPH {graph} {{ ?s ?p ?o }} }}"),
            _ => format!("{} SILENT GRAPH {graph}", self.pick(&["CLEAR", "DROP", "CREATE"])),
        }
    }

    /// Does something, and says what.
    pub fn act(&mut self) -> String {
        let (work, other) = (self.work(), self.work());
        match self.random.u8(..19) {
            14 | 15 => link(&self.folder, &Silent).map(|_| "link".into()).unwrap(),
            16 => unlink(&self.folder, &Silent).map(|_| "link --undo".into()).unwrap(),
            17 | 18 => {
                let (table, text) = (self.scratch.path().join("retractions"), self.retractions());
                fs::write(&table, &text).unwrap();
                load(&self.folder, &[table], &LoadOptions { replace: true, ..LoadOptions::default() }, &Silent)
                    .unwrap();
                format!("load --replace {text}")
            }
            0..=2 => {
                let edits = [self.edit(), self.edit()];
                assert_eq!(self.update(&[&edits[0], &edits[1]]).unwrap(), [true, true]);
                edits.join(" ;\n")
            }
            3 => {
                let outcome = remove(&self.folder, std::slice::from_ref(&work), &Silent);
                assert!(matches!(outcome, Ok(_) | Err(IngestError::NoSuchWork(_))));
                format!("remove {work}")
            }
            4 | 13 => {
                let rows = self.some(5, Self::correction);
                correct(&self.folder, |_| Ok::<_, StoreError>(rows.iter().cloned().collect()), &Silent).unwrap();
                format!("correct {rows:?}")
            }
            12 => {
                let (library, text) = (self.scratch.path().join("library"), self.records(3));
                fs::write(&library, &text).unwrap();
                load(&self.folder, &[library], &LoadOptions { replace: true, ..LoadOptions::default() }, &Silent)
                    .unwrap();
                format!("load --replace {text}")
            }
            kind => {
                let text = if kind == 5 {
                    format!("<{work}> <http://purl.org/spar/cito/cites> <{other}> .\n")
                } else {
                    self.records(3)
                };
                assert_eq!(self.load(&text).unwrap().rejects, 0);
                format!("load {text}")
            }
        }
    }

    /// The quads that oxigraph holds, which the read index has to hold too, and the names of its graphs.
    pub fn graph(&self) -> BTreeSet<String> {
        let generation = Reader::new(self.folder.clone()).snapshot().unwrap().generation;
        let graph = generation.checked_graph().unwrap();
        let mut held: BTreeSet<_> = graph.iter().map(|quad| quad.unwrap().to_string()).collect();
        let index = generation.sound_index().unwrap();
        let mut indexed = BTreeSet::new();
        for id in index.named_graphs().into_iter().chain([DEFAULT_GRAPH]) {
            let name = (id != DEFAULT_GRAPH).then(|| index.term(id, &mut Cursor::default()).unwrap());
            let collect = |triple| {
                indexed.insert(name.as_ref().map_or_else(|| format!("{triple}"), |name| format!("{triple} {name}")));
                std::io::Result::Ok(())
            };
            index.for_each_of(id, collect).unwrap();
        }
        assert_eq!(held, indexed);
        held.extend(graph.named_graphs().map(|name| name.unwrap().to_string()));
        held
    }
}
