//! Oxigraph is the judge of what is written for it.

use super::*;
use crate::index::{Builder, Editor};
use crate::term;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::{NamedNode, Quad};
use oxigraph::store::Store;
use std::sync::Arc;

/// Each kind of term, with texts on both sides of the 15 bytes that a key can hold.
const OBJECTS: &str = r#":iri, _:a, _:b7, _:abc123, _:0abc, _:fifteen_bytes_x, _:sixteen_bytes_xy, "", "fifteen bytes x",
    "sixteen bytes xy", "http://www.w3.org/2001/XMLSchema#iri", "é"@fr, "a rather long text"@en, "a"@en-x-a-long-private-tag,
    "a rather long text"@en-x-a-long-private-tag, "a"@ar--rtl, "a rather long text"@ar--rtl, "a"@en--ltr,
    "a"@en-x-a-long-private-tag--ltr, "a rather long text"@en-x-a-long-private-tag--rtl, true, false, 0, -7, 4000000000,
    -4000000000, 99999999999999999999, "01"^^:int, "x"^^:int, 1.5, 1e3, "-0"^^:double, "NaN"^^:double, "2.5"^^:float,
    "2020-01-02T03:04:05Z"^^:dateTime, "2020-01-02T03:04:05+01:00"^^:dateTimeStamp, "2020-01-02T03:04:05"^^:dateTime,
    "03:04:05"^^:time, "2020-01-02"^^:date, "2020-01"^^:gYearMonth, "2020"^^:gYear, "800"^^:gYear, "--01-02"^^:gMonthDay,
    "---02"^^:gDay, "--01"^^:gMonth, "P1YT90M"^^:duration, "P14M"^^:yearMonthDuration, "PT90M"^^:dayTimeDuration,
    "a"^^:anyURI, "https://example.org/long"^^:anyURI, <<( :s :p "+1"^^:long )>>, <<( _:a :p <<( :s :q "a rather long text" )>> )>>"#;

fn quads() -> Vec<Quad> {
    let triples = format!(":s :p {OBJECTS} . _:a :q {OBJECTS} .");
    let trig =
        format!("@prefix : <http://www.w3.org/2001/XMLSchema#> . {triples} :g {{ {triples} }} _:a {{ :s :p 1 }}");
    RdfParser::from_format(RdfFormat::TriG).for_slice(&trig).map(|quad| term::canonical_quad(quad.unwrap())).collect()
}

fn entries(folder: &Path) -> Vec<(Family, Vec<u8>, Vec<u8>)> {
    let database = RocksDatabase::open(folder, Opening::Read).unwrap();
    let mut entries = Vec::new();
    for family in Family::ALL {
        database.scan(family, |key, value| entries.push((family, key.to_vec(), value.to_vec()))).unwrap();
    }
    entries
}

#[test]
fn the_tables_have_the_very_entries_that_oxigraph_writes_before_and_after_changes() {
    let scratch = tempfile::tempdir().unwrap();
    let path = |name: &str| scratch.path().join(name);
    let (quads, empty) = (quads(), NamedNode::new_unchecked("urn:test:empty"));
    let (first, later) = quads.split_at(quads.len() - 80);
    let stock = Store::open(path("stock")).unwrap();
    stock.extend(first.iter().cloned()).unwrap();
    stock.insert_named_graph(&empty).unwrap();
    stock.flush().unwrap();
    let graphs_of = |store: &Store| store.named_graphs().map(|name| (name.unwrap(), true)).collect::<GraphNames>();

    let builder = Builder::new(scratch.path()).unwrap();
    builder.add(first.iter().map(Quad::as_ref)).unwrap();
    builder.finish(1).unwrap();
    let index = Arc::new(Index::open(scratch.path(), 1).unwrap());
    assert_eq!(write_whole(&path("whole"), &index, &graphs_of(&stock)).unwrap(), 2);
    assert_eq!(entries(&path("whole")), entries(&path("stock")));
    assert!(holds_exactly(&path("stock"), &index).unwrap());

    let mut editor = Editor::new(index.clone());
    for (quad, is_added) in
        first.iter().step_by(3).map(|quad| (quad, false)).chain(later.iter().map(|quad| (quad, true)))
    {
        let filling = editor.filling(quad.as_ref());
        editor.flip(filling, is_added);
        if is_added { stock.insert(quad) } else { stock.remove(quad) }.unwrap();
    }
    stock.remove_named_graph(&empty).unwrap();
    stock.flush().unwrap();
    let mut graphs = graphs_of(&stock);
    graphs.insert(empty.into(), false);
    editor.look_up();
    let changes = editor.contents().unwrap();
    let next = index.with(&changes, scratch.path()).unwrap();
    assert_eq!(write_changes(&path("whole"), &path("changed"), &next, &changes, &graphs).unwrap(), 2);
    assert_eq!(entries(&path("changed")), entries(&path("stock")));
    assert!(holds_exactly(&path("changed"), &next).unwrap() && !holds_exactly(&path("changed"), &index).unwrap());
    Store::open_read_only(path("changed")).unwrap().validate().unwrap();
}
