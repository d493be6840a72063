//! Each matcher on a few made-up records.

use super::*;
use crate::identity::{Aliases, Correction, Corrections, Resolver};
use crate::merge::merge;
use crate::model::{BodyStatus, Site};
use crate::source::{Syntax, recognise};
use serde_json::{Value, json};

/// A work with the DOI `10.5555/{name}`, or for a name that is a number, with that id in OpenAlex and no DOI.
fn work(name: &str, title: &str, authors: &[&str], more: Value) -> WorkProfile {
    let person = |written: &&str| {
        let (name, orcid) = written.split_once(" = ").map_or((*written, None), |(name, orcid)| (name, Some(orcid)));
        let (given, family) = name.rsplit_once(' ').unwrap();
        json!({ "given": given, "family": family, "ORCID": orcid })
    };
    let mut record = json!({
        "DOI": format!("10.5555/{name}"), "type": "journal-article", "title": [title],
        "author": authors.iter().map(person).collect::<Vec<_>>(), "issued": { "date-parts": [[2020]] },
    });
    more.as_object().into_iter().flatten().for_each(|(key, value)| record[key] = value.clone());
    let (record, _) = recognise(Syntax::Json, &record.to_string()).unwrap();
    let id = if name.parse::<u32>().is_ok() { id(&format!("W{name}")) } else { record.origin.id.clone() };
    WorkProfile::of(&merge(id, vec![record], Resolver::idle()), Resolver::idle())
}

fn id(text: &str) -> Id {
    Id::candidates(text, "-").remove(0)
}

fn placed(journal: &str, volume: &str, pages: &str) -> Value {
    json!({ "container-title": [journal], "volume": volume, "page": pages })
}

/// Each proposal as `action subject object`, with a `?` after it unless it is sure.
fn proposed(matcher: Matcher, mut works: Vec<WorkProfile>, bodies: &[Arc<Body>]) -> Vec<String> {
    works.sort_by(|a, b| a.id.cmp(&b.id));
    let none = Corrections::default();
    let holdings = Holdings { works: &works, bodies, verdicts: &Verdicts::new(&none, Aliases::default()) };
    let spell = |Suggestion { row, cells, .. }: Suggestion| {
        let subject = match &row {
            Correction::Signed { work, position, .. } => format!("{work}#{position}"),
            other => other.subject().map_or_else(|| other.subject_text(""), Id::to_string),
        };
        let mark = if cells.0.contains(&("sure", Cell::Flag(true))) { "" } else { " ?" };
        format!("{} {subject} {}{mark}", row.action(), row.object()).replace("10.5555/", "")
    };
    let mut rows: Vec<_> = matcher.suggestions(&holdings).into_iter().filter(|row| !row.is_open).map(spell).collect();
    rows.sort();
    rows
}

const TITLE: &str = "Sparse tests of nested sets in practice";
const PAIR: [&str; 2] = ["Ann Testwood", "Bo Sampleton"];

#[test]
fn copies_join_the_one_with_the_doi_and_two_dois_are_only_suggested() {
    let copy = |name, title| work(name, title, &PAIR, placed("J. Tests", "3", "10-9"));
    let found = proposed(
        Matcher::Works,
        vec![copy("a", TITLE), copy("1", "Sparse Tests of Nested Sets in Practise."), copy("2", TITLE)],
        &[],
    );
    assert_eq!(found, ["same W1 a", "same W2 a"]);
    assert_eq!(proposed(Matcher::Works, vec![copy("a", TITLE), copy("b", TITLE)], &[]), ["same b a ?"]);
    let torn = proposed(Matcher::Works, vec![copy("a", TITLE), copy("b", TITLE), copy("1", TITLE)], &[]);
    assert_eq!(torn, ["same W1 a ?", "same b a ?"]);
    let many = (1..=70).map(|number| work(&number.to_string(), TITLE, &PAIR, json!({}))).collect();
    assert_eq!(proposed(Matcher::Works, many, &[]).iter().filter(|row| row.ends_with(" W1")).count(), 69);
}

#[test]
fn versions_sequels_and_editorials_are_not_merged() {
    let article = || work("a", TITLE, &PAIR, placed("Journal of Tests", "3", "10-19"));
    let paper = work("1", TITLE, &PAIR, placed("Workshop on Samples", "", "70-75"));
    let sequel = work("2", &format!("{TITLE}: part II"), &PAIR, placed("Journal of Tests", "3", ""));
    assert_eq!(proposed(Matcher::Works, vec![article(), paper, sequel], &[]), [""; 0]);
    let editorial = |name, page| work(name, "Editorial", &PAIR, placed("Journal of Tests", "3", page));
    assert_eq!(proposed(Matcher::Works, vec![editorial("1", "2"), editorial("2", "101")], &[]), [""; 0]);
}

#[test]
fn a_word_apart_or_a_shared_first_page_is_not_enough() {
    let both = |titles: [&str; 2], pages| {
        let paper = |name, title| work(name, title, &PAIR, placed("Journal of Tests", "3", pages));
        proposed(Matcher::Works, vec![paper("1", titles[0]), paper("2", titles[1])], &[])
    };
    assert_eq!(both([&format!("{TITLE} in Iran"), &format!("{TITLE} in Iraq")], ""), ["same W2 W1 ?"]);
    assert_eq!(both([TITLE, "Dense proofs about ordered rings"], "1-12"), [""; 0]);
    assert_eq!(both(["Editorial", "Editorial"], "1-2"), ["same W2 W1 ?"]);
}

#[test]
fn a_preprint_and_an_erratum_are_related() {
    let article = work("a", TITLE, &PAIR, placed("Journal of Tests", "3", "10-19"));
    let preprint = work("1", TITLE, &PAIR, json!({ "container-title": ["arXiv"] }));
    let erratum = work("2", &format!("Erratum: {TITLE}"), &PAIR, placed("Journal of Tests", "3", "10-19"));
    assert_eq!(proposed(Matcher::Works, vec![article, preprint, erratum], &[]), ["erratum W2 a", "preprint W1 a"]);
}

#[test]
fn a_reference_is_found_in_any_style_and_not_by_a_near_miss() {
    for (text, is_meant) in [
        ("A. Testwood and B. Sampleton. 2020. Sparse tests of nested sets in practice. J. Appl. Tests 31.", true),
        ("Testwood A, 2020, J APPL TESTS, V31, P410", true),
        ("Testwood, A., Sampleton, B., (2020) J. Appl. Tests, 31, p. 410", true),
        ("Testwood A, 2020, J APPL TESTS, V31, P977", false),
        ("Testwood A, 2020, J APPL TESTS, V31, ARTN 977", false),
        ("Testwood K, 2020, J APPL TESTS, V31", false),
        (
            "Testwood, A., Sampleton, B., Sparse tests of nested rings in practice (2020) J. Appl. Tests, 31, pp. 77-81",
            false,
        ),
        ("Testwood, A., Dense proofs about ordered rings (2020) J. Appl. Tests, 31", false),
        ("A. Testwood and B. Sampleton. Sparse tests of nested sets in practice. Technical report, 2014.", false),
        ("C. Otherby. 2020. Sparse tests of nested sets in practice.", false),
    ] {
        let cited = work("a", TITLE, &PAIR, placed("Journal of Applied Tests", "31", "410-419"));
        let citing = work("b", "Citing", &[], json!({ "reference": [{ "unstructured": text }] }));
        assert_eq!(proposed(Matcher::References, vec![cited, citing], &[]) == ["cites b a"], is_meant, "{text}");
    }
}

#[test]
fn a_reference_of_any_length_may_end_in_a_range() {
    for words in 140..160 {
        let text = format!("A. Testwood and B. Sampleton. 2020. {TITLE}. {}410-419", "and ".repeat(words - 14));
        let cited = work("a", TITLE, &PAIR, placed("Journal of Applied Tests", "31", "410-419"));
        let citing = work("b", "Citing", &[], json!({ "reference": [{ "unstructured": text }] }));
        assert_eq!(proposed(Matcher::References, vec![cited, citing], &[]), ["cites b a"]);
    }
}

const ORCIDS: [&str; 2] = ["0000-0002-1825-0097", "0000-0002-1694-233X"];

#[test]
fn a_rare_name_is_linked_alone_and_a_common_one_needs_more() {
    let both = |name: &str, friends: [&str; 2]| {
        let known = work("a", "One", &[&format!("{name} = {}", ORCIDS[0]), friends[0]], json!({}));
        proposed(Matcher::People, vec![known, work("b", "Other", &[name, friends[1]], json!({}))], &[])
    };
    assert_eq!(both("Zelda Testwood", ["Bo Left", "Cy Right"]), [format!("same Zelda Testwood {}", ORCIDS[0])]);
    for name in ["Wei Wang", "John Smith"] {
        assert_eq!(both(name, ["Bo Left", "Cy Right"]), [format!("author b#1 {} ?", ORCIDS[0])]);
        assert_eq!(both(name, ["Bo Left", "Bo Left"]), [format!("author b#1 {}", ORCIDS[0])]);
    }
}

#[test]
fn a_name_alone_does_not_span_a_generation() {
    let known = work("a", "One", &[&format!("Zelda Testwood = {}", ORCIDS[0])], json!({}));
    let early = work("b", "Other", &["Zelda Testwood"], json!({ "issued": { "date-parts": [[1975]] } }));
    assert_eq!(proposed(Matcher::People, vec![known, early], &[]), [format!("same Zelda Testwood {} ?", ORCIDS[0])]);
}

#[test]
fn of_many_namesakes_each_signature_finds_its_own() {
    let mut works = Vec::new();
    for number in 0..100 {
        let friend = format!("Bo Test{}{}", char::from(b'a' + number / 10), char::from(b'a' + number % 10));
        let mut known = work(&format!("k{number}"), "One", &["Wei Wang", &friend], json!({}));
        known.signers[0].person = id(&format!("1/{number}"));
        works.extend([known, work(&format!("u{number}"), "Other", &["Wei Wang", &friend], json!({}))]);
    }
    works.push(work("stranger", "Third", &["Wei Wang", "Cy Unknown"], json!({})));
    let mut expected: Vec<_> = (0..100).map(|number| format!("author u{number}#1 1/{number}")).collect();
    expected.sort();
    assert_eq!(proposed(Matcher::People, works, &[]), expected);
}

fn body(number: u8, name: &str, city: &str, country: &str) -> Body {
    let site = Site { city: Some(city.into()), region: None, country: Some(country.into()) };
    let named = Body::named(id(&format!("0aaaaaa{number:02}")), name.into());
    Body { status: Some(BodyStatus::Active), kinds: vec!["education".into()], sites: vec![site], ..named }
}

/// The numbers of the bodies that the text surely names.
fn located(text: &str, bodies: &[Body]) -> Vec<u8> {
    let bodies: Vec<_> = bodies.iter().cloned().map(Arc::new).collect();
    let signed = work("a", "One", &[], json!({ "author": [{ "family": "Test", "affiliation": [{ "name": text }] }] }));
    let rows = proposed(Matcher::Affiliations, vec![signed], &bodies);
    rows.iter().filter_map(|row| row[row.len() - 2..].parse().ok()).collect()
}

#[test]
fn namesakes_are_told_apart_by_country_and_city() {
    let both =
        [body(1, "Northeastern University", "Boston", "US"), body(2, "Northeastern University", "Shenyang", "CN")];
    for (text, with_both, with_bostons_only) in [
        ("Northeastern University, Shenyang, China", &[2][..], &[][..]),
        ("Northeastern Univ, Sch Comp Sci, Shenyang 110819, Peoples R China", &[2], &[]),
        ("Dept. of Tests, Northeastern Univ., Boston, MA 02115", &[1], &[1]),
        ("Northeastern University", &[], &[1]),
    ] {
        assert_eq!(located(text, &both), with_both, "{text}");
        assert_eq!(located(text, &both[..1]), with_bostons_only, "{text}");
    }
}

#[test]
fn a_name_within_a_longer_one_does_not_count() {
    let members = (10..15).map(|number| body(number, &format!("Member{number} College"), "London", "GB"));
    let mut bodies = vec![body(1, "University of London", "London", "GB"), body(2, "York University", "Toronto", "CA")];
    bodies[0].children = members.clone().map(|member| member.id).collect();
    bodies.extend(members);
    assert_eq!(located("Department of Tests, University of London", &bodies), [1]);
    for text in [
        "Royal Holloway, University of London",
        "University of London (Royal Holloway)",
        "New York University",
        "York University of Tests",
    ] {
        assert_eq!(located(text, &bodies), [0; 0], "{text}");
    }
    bodies.push(body(20, "Royal Holloway University of London", "Egham", "GB"));
    bodies[0].children.push(id("0aaaaaa20"));
    for text in [
        "Royal Holloway, University of London, Egham, UK",
        "Test Group Royal Holloway, University of London",
        "University of London, Royal Holloway",
    ] {
        assert_eq!(located(text, &bodies), [20], "{text}");
    }
}

#[test]
fn a_city_within_a_name_does_not_place_it() {
    let bodies = [body(1, "University of York", "York", "GB"), body(2, "Test College", "Toronto", "CA")];
    assert_eq!(located("University of York", &bodies), [1]);
    assert_eq!(located("University of York, Toronto", &bodies), [0; 0]);
}

#[test]
fn a_name_that_two_funders_bear_goes_by_its_award_numbers() {
    let funded = |name, doi: Option<&str>, awards: &[&str]| {
        let funder = json!({ "name": "National Science Foundation", "DOI": doi, "award": awards });
        work(name, "One", &[], json!({ "funder": [funder] }))
    };
    let with = |awards| {
        let known =
            [funded("a", Some("10.13039/1"), &["CNS-1111111", "2222222"]), funded("b", Some("10.13039/1"), &[])];
        let works =
            known.into_iter().chain([funded("c", Some("10.13039/2"), &["RG/2019/1"]), funded("d", None, awards)]);
        proposed(Matcher::Organisations, works.collect(), &[])
    };
    assert_eq!(with(&["1111111", "IIS 2222222"]), ["same National Science Foundation 10.13039/1"]);
    assert_eq!(with(&[]), ["same National Science Foundation 10.13039/1 ?"]);
}

#[test]
fn two_bodies_without_a_name_are_no_namesakes() {
    let place = json!({ "id": [{ "id": "https://ror.org/02y72wh86", "id-type": "ROR" }] });
    let facts =
        json!({ "funder": [{ "DOI": "10.13039/1" }], "author": [{ "family": "Test", "affiliation": [place] }] });
    assert_eq!(proposed(Matcher::Organisations, vec![work("a", "One", &[], facts)], &[]), [""; 0]);
}

#[test]
fn a_work_from_a_namesakes_country_holds_a_funders_name_back() {
    let name = "National Science Foundation";
    let bodies = [body(1, name, "Alexandria", "US"), body(2, name, "Colombo", "LK")].map(Arc::new);
    let from = |place: &str| {
        let awards = ["1111111", "2222222"];
        let funder = json!([{ "name": name, "DOI": "10.13039/1", "award": awards }]);
        let mut known = work("a", "One", &[], json!({ "funder": funder }));
        known.organisations[0].id = bodies[0].id.clone();
        let author = json!([{ "family": "Test", "affiliation": [{ "name": place }] }]);
        let bare = work("b", "Other", &[], json!({ "funder": [{ "name": name, "award": awards }], "author": author }));
        proposed(Matcher::Organisations, vec![known, bare], &bodies)
    };
    assert_eq!(from("Test Lab, USA"), [format!("same {name} 0aaaaaa01")]);
    assert_eq!(from("Test Lab, Sri Lanka"), [format!("same {name} 0aaaaaa01 ?")]);
}

#[test]
fn a_venues_acronym_needs_a_publisher_in_common() {
    let named = |name: &str, issn: &[&str], prefix: &str| {
        work(
            "a",
            "One",
            &[],
            json!({ "DOI": format!("{prefix}/{name}{}", issn.len()), "container-title": [name], "ISSN": issn }),
        )
    };
    let both = |name, prefix| {
        proposed(Matcher::Venues, vec![named(name, &["1111-1119"], "10.5555"), named(name, &[], prefix)], &[])
    };
    assert_eq!(both("JOT", "10.5555"), ["same jot 1111-1119"]);
    assert_eq!(both("JOT", "10.6666"), ["same jot 1111-1119 ?"]);
}
