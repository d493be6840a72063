use super::*;
use crate::index::{Builder, Index};
use crate::vocab::PREFIXES;
use oxigraph::io::{RdfFormat, RdfParser};
use tempfile::TempDir;

const GRAPH: &str = r#"
:a a dblp:Publication ; rdfs:label "Entity resolution" ; op:byline "Ryan E. Test; Ann Williams" ; op:year 2020 .
:b a dblp:Publication ; rdfs:label "Resolution of entities in C++" ; op:byline "Ann Test; Ryan William" .
:c a dblp:Publication ; rdfs:label "The universe" ; swrc:abstract "An entity that we optimize, at a high resolution." .
:d a dblp:Publication ; rdfs:label "Record linkage at universities" ; dc:subject "AI", "entity" .
:e a dblp:Publication ; rdfs:label "数据库系统 in C" ; dblp:publishedIn "Optimal Aid" .
:f a dblp:Publication ; rdfs:label "数据分析 of COVID19 and IL-6" .
:p a dblp:Creator ; rdfs:label "Ann Williams" ; skos:altLabel "Ann Müller" .
:x rdfs:label "Entity resolution" .
"#;

fn indexed(turtle: &str) -> (TextIndex, TempDir) {
    let folder = TempDir::new().unwrap();
    let prefixes: String = PREFIXES.iter().map(|(prefix, iri)| format!("PREFIX {prefix}: <{iri}>\n")).collect();
    let builder = Builder::new(folder.path()).unwrap();
    for quad in RdfParser::from_format(RdfFormat::Turtle).for_slice(&format!("{prefixes}PREFIX : <urn:>\n{turtle}")) {
        builder.add([quad.unwrap().as_ref()]).unwrap();
    }
    builder.finish(1).unwrap();
    let path = folder.path().join(TEXT_FOLDER);
    write_whole(&path, &Index::open(folder.path(), 1).unwrap()).unwrap();
    (TextIndex::open(&path).unwrap(), folder)
}

fn search(text: &str) -> TextSearch {
    TextSearch::parse(text).unwrap().unwrap()
}

fn everywhere() -> [SearchScope; 4] {
    Searched::ALL.map(Into::into)
}

fn letters<'a>(iris: impl IntoIterator<Item = &'a String>) -> String {
    iris.into_iter().map(|iri| &iri["urn:".len()..]).collect()
}

#[test]
fn a_selection_has_the_works_with_all_that_is_asked_for() {
    let (text, _folder) = indexed(GRAPH);
    for (words, expected) in [
        ("entities resolution", "abc"),
        ("\"entity resolution\" OR \"record link*\"", "ad"),
        ("entity NOT resolution", "d"),
        ("NOT entity", "ef"),
        ("title:entity", "ab"),
        ("abstract:entity OR keyword:entity", "cd"),
        ("author:williams", "a"),
        ("author:\"Test, Ryan\"", "a"),
        ("author:will*", "ab"),
        ("universit*", "d"),
        ("optimiz*", "c"),
        ("title:universit* OR venue:opti*", "de"),
        ("C++", "b"),
        ("C", "e"),
        ("AI", "d"),
        ("year:2019-2021", "a"),
        ("author:\"Test, R.\"", "a"),
        ("covid-19 il6", "f"),
        ("2020", "a"),
        ("数据", "ef"),
        ("数据库", "e"),
        ("据数", ""),
    ] {
        let mut found = text.matching(&search(words)).unwrap();
        found.sort();
        assert_eq!(letters(&found), expected, "{words}");
    }
}

#[test]
fn all_words_rank_above_some_and_a_title_above_an_abstract() {
    let (text, _folder) = indexed(GRAPH);
    let hits = text.ranked(&search("entity resolution"), &everywhere(), None).unwrap();
    assert_eq!(letters(hits.iter().map(|hit| &hit.iri)), "abcd");
    assert!(hits[2].score > 1.0 && hits[3].score < 1.0);
    let hits = text.ranked(&search("数据库技术"), &everywhere(), None).unwrap();
    assert_eq!(letters(hits.iter().map(|hit| &hit.iri)), "ef");
    assert_eq!(text.ranked(&search("muller"), &everywhere(), None).unwrap()[0].iri, "urn:p");
    assert_eq!(text.ranked(&search("muller"), &[Searched::Venues.into()], None).unwrap(), []);
}

#[test]
fn a_limit_gives_the_start_of_the_whole_ranking() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut turtle = String::new();
    for work in 0..600 {
        let title: Vec<_> = (0..random.usize(1..8)).map(|_| format!("w{}", random.usize(..12))).collect();
        turtle += &format!(":w{work} a dblp:Publication ; rdfs:label {:?} .\n", title.join(" "));
    }
    let (text, _folder) = indexed(&turtle);
    for words in ["w1", "w1 w2", "w3 w4 w5 w6", "w1 OR w2 w3"] {
        let whole = text.ranked(&search(words), &everywhere(), None).unwrap();
        for limit in [1, 20, 99, 100, 150] {
            let expected: Vec<_> = whole.iter().filter(|hit| hit.score >= whole[limit - 1].score).cloned().collect();
            assert_eq!(text.ranked(&search(words), &everywhere(), Some(limit)).unwrap(), expected, "{words} {limit}");
        }
    }
}

#[test]
fn a_changed_byte_is_an_error_or_changes_no_answer() {
    let (text, folder) = indexed(GRAPH);
    let (path, words) = (folder.path().join(TEXT_FOLDER), search("entity resolution"));
    let expected = text.ranked(&words, &everywhere(), None).unwrap();
    drop(text);
    for entry in std::fs::read_dir(&path).unwrap() {
        let file = entry.unwrap().path();
        let sound = std::fs::read(&file).unwrap();
        let mut damaged = sound.clone();
        damaged[sound.len() / 3] ^= 1;
        std::fs::write(&file, damaged).unwrap();
        assert!(TextIndex::open(&path).and_then(|text| text.check_whole()).is_err(), "{file:?}");
        let found = TextIndex::open(&path).and_then(|text| text.ranked(&words, &everywhere(), None));
        assert!(found.is_err() || found.unwrap() == expected, "{file:?}");
        std::fs::write(&file, sound).unwrap();
    }
}
