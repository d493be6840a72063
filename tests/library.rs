//! The library's path from identifiers to a report, as a program would take it.

use offprint::{Fetch, Query, Store};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};
use tempfile::TempDir;

fn empty_store() -> (Store, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Store::open_or_create(folder.path().join("store")).unwrap(), folder)
}

fn works(store: &Store, query: Query) -> Vec<String> {
    store.select(&query).unwrap().rows.into_iter().map(|mut row| row.remove(0).unwrap()).collect()
}

/// Sends every source's requests to a loopback server, which `answer` gives a status and a body for each request line.
fn at_stand_in(mut fetch: Fetch, answer: fn(&str) -> (u16, serde_json::Value)) -> Fetch {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    for source in ["crossref", "openalex", "datacite", "ror", "retractions"] {
        fetch = fetch.api(source, &format!("http://{}/{source}", listener.local_addr().unwrap()));
    }
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = answer(&head[0]);
            let body = body.to_string();
            let headers =
                format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", body.len());
            let _ = write!(stream, "HTTP/1.1 {status} Status\r\n{headers}\r\n\r\n{body}");
        }
    });
    fetch
}

#[test]
fn a_fetch_loads_what_is_found_and_names_the_rest() {
    let (store, _folder) = empty_store();
    let fetch = at_stand_in(Fetch::new(["doi:10.5555/A", "10.5555/none"]), |request| {
        if request.starts_with("GET /crossref/works?") {
            let work = json!({ "DOI": "10.5555/a", "type": "journal-article", "title": ["A test"] });
            (200, json!({ "status": "ok", "message": { "total-results": 1, "items": [work] } }))
        } else if request.starts_with("GET /openalex/works?") {
            (200, json!({ "meta": { "count": 0 }, "results": [] }))
        } else if request.starts_with("GET /datacite/dois?") {
            (200, json!({ "meta": { "total": 0 }, "data": [] }))
        } else {
            (404, json!({}))
        }
    });
    let fetched = store.fetch(&fetch).unwrap();
    assert_eq!((fetched.new_works, fetched.unknown, fetched.warnings), (1, vec!["10.5555/none".into()], vec![]));
    assert_eq!(works(&store, Query::saved("works")), ["https://doi.org/10.5555/a"]);
}

#[test]
fn a_fetch_that_cannot_finish_or_start_is_an_error() {
    let (store, _folder) = empty_store();
    let refusal = |fetch| store.fetch(&at_stand_in(fetch, |_| (403, json!({})))).unwrap_err().to_string();
    assert!(refusal(Fetch::new(["10.5555/a"])).contains("not finished: Crossref"));
    assert!(refusal(Fetch::new(["ror"])).contains("403"));
    assert!(refusal(Fetch::new(["Ann Test"])).contains("is no DOI"));
    assert!(refusal(Fetch::new(["0000-0002-1825-0097"]).years("soon")).contains("2020-2024"));
    assert!(refusal(Fetch::new(["10.5555/a"]).api("crosref", "http://127.0.0.1")).contains("crosref"));
}

#[test]
fn a_library_is_linked_chosen_from_and_reported_on() {
    let (store, folder) = empty_store();
    let library = folder.path().join("library.bib");
    fs::copy("docs/examples/library.bib", &library).unwrap();
    assert_eq!(store.load(["samples".as_ref(), library.as_path()]).unwrap().works, 7);
    assert!(store.link().unwrap() > 0);
    assert_eq!(works(&store, Query::saved("works")).len(), 6);

    let members = store.set("lab", ["Labarta, Jesus", "Nobody Test"]).unwrap();
    assert_eq!(members.iter().map(|member| member.is_found).collect::<Vec<_>>(), [true, false]);
    assert_eq!(members[0].iris, ["http://localhost:7878/id/person/Jesus_Labarta"]);
    assert!(store.set("lab", ["Nobody Test"]).is_err());
    assert_eq!(
        works(&store, Query::saved("works").parameter("set", "lab")),
        ["https://doi.org/10.1109/clustr.2008.4663777"]
    );

    let mut workbook = Vec::new();
    let warnings = store.report(&[("set", "lab"), ("from", "20")], "xlsx", &mut workbook).unwrap();
    assert!(
        workbook.starts_with(b"PK") && warnings.iter().any(|warning| warning.contains("four digits")),
        "{warnings:?}"
    );
    assert!(store.report(&[], "pdf", Vec::new()).is_err());

    fs::write(&library, "@book{other, title = {Another}, author = {Test, Ann}, year = 2020}").unwrap();
    assert_eq!(store.replace([&library]).unwrap().works, 6);
}

#[test]
fn an_empty_table_says_why() {
    let (store, _folder) = empty_store();
    store.load(["samples"]).unwrap();
    let table = store.select(&Query::saved("works").parameter("author", "0000-0002-1825-0097")).unwrap();
    assert!(table.rows.is_empty() && table.warnings[0].contains("knows nothing about"));
}
