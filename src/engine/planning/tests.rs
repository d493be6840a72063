//! The plans that the planner finds, on a hundred works by ten people in two venues.

use crate::engine::tests::plans_on;

struct Line {
    rows: u64,
    operator: String,
}

fn planner() -> impl Fn(&str) -> Vec<Line> {
    let work = |n: u32| {
        format!(":w{n} :title 'Title {n}' ; :year {} ; :in :v{} ; :by :p{}, :p{} . ", n % 5, n % 2, n % 10, n / 10)
    };
    let plan = plans_on(&(0..100).map(work).collect::<String>());
    move |query| {
        let read = |line: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            Some(Line {
                rows: words.get(1)?.parse().unwrap_or(0),
                operator: words[3..].join(" ").replace("urn:test", ""),
            })
        };
        plan(query).lines().skip(1).filter_map(read).collect()
    }
}

fn operators(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.operator.as_str()).collect()
}

fn most_rows(lines: &[Line]) -> u64 {
    lines.iter().map(|line| line.rows).max().unwrap()
}

#[test]
fn a_join_starts_from_its_rarest_pattern_however_it_is_written() {
    let plan = planner();
    for query in ["SELECT * { ?w :year ?y . ?w :title 'Title 7' }", "SELECT * { ?w :title 'Title 7' . ?w :year ?y }"] {
        assert_eq!(operators(&plan(query)), ["scan ?w <:title> \"Title 7\"", "scan ?w <:year> ?y"]);
    }
}

#[test]
fn an_equality_makes_no_product() {
    let plan = planner();
    for query in [
        "SELECT * { ?a :title ?x . ?b :title ?y FILTER(?x = ?y) }",
        "SELECT * { ?a :title ?x . ?b :title ?y FILTER(LCASE(?x) = LCASE(?y) && ?a != ?b) }",
        "SELECT * { ?a :title ?x BIND(LCASE(?x) AS ?k) ?b :title ?y BIND(LCASE(?y) AS ?l) FILTER(?k = ?l) }",
        "SELECT * { ?a :title ?x OPTIONAL { ?b :title ?y FILTER(?x = ?y) } }",
        "SELECT * { ?a :title ?x FILTER NOT EXISTS { ?b :title ?y FILTER(sameTerm(?y, ?x) && ?a != ?b) } }",
        "SELECT * { ?a :title ?x FILTER NOT EXISTS { ?b :title ?y BIND(LCASE(?y) AS ?l) FILTER(?l = ?x) } }",
        "SELECT * { ?a :title ?x OPTIONAL { ?b :title ?y BIND(STR(?y) AS ?l) FILTER(?x = ?l) } }",
        "SELECT * { ?a :in ?s OPTIONAL { ?a :title ?x } ?b :in ?t OPTIONAL { ?b :title ?y } FILTER(?x = ?y) }",
        "SELECT * { ?a :title ?x . ?b :title ?y FILTER(?x IN (?y)) }",
        "SELECT * { ?a :title ?x . ?b :title ?y FILTER(?x = ?y || LCASE(?x) = LCASE(?y)) }",
        "SELECT * { ?a :title ?x FILTER EXISTS { ?b :title ?y FILTER(?a != ?b && (?x = ?y || LCASE(?x) = ?y)) } }",
    ] {
        assert_eq!(most_rows(&plan(query)), 100, "{query}");
    }
}

#[test]
fn an_equality_is_hashed_together_with_a_shared_variable() {
    // Each venue has ten works of each year, and four years have a next one.
    let lines = planner()("SELECT * { ?a :in ?s ; :year ?y . ?b :in ?s ; :year ?z FILTER(?z = ?y + 1) }");
    assert_eq!(most_rows(&lines), 2 * 4 * 10 * 10);
}

#[test]
fn an_equality_is_not_hashed_where_the_index_finds_its_few_rows() {
    let lines =
        planner()("SELECT * { ?a :title 'Title 7' ; :by ?p ; :year ?y . ?b :by ?p ; :year ?z FILTER(?y = ?z) }");
    assert!(most_rows(&lines) < 100, "{:?}", operators(&lines));
}

#[test]
fn a_filter_sinks_past_bind_and_an_unread_bind_goes() {
    let lines =
        planner()("SELECT ?v { ?w :title ?t ; :in ?s . ?v :in ?s BIND(LCASE(?t) AS ?l) FILTER(STRENDS(?l, 'e 7')) }");
    assert_eq!(operators(&lines), ["scan ?w <:title> ?t", "filter on ?t", "scan ?w <:in> ?s", "scan ?v <:in> ?s"]);
}

#[test]
fn repeats_are_dropped_between_hops_only_where_they_do_not_count_as_rows() {
    let plan = planner();
    let hops = ":p0 ^:by/:by/^:by/:by/^:by/:by ?p";
    assert!(most_rows(&plan(&format!("SELECT DISTINCT ?p {{ {hops} }}"))) < 400);
    assert!(!operators(&plan(&format!("SELECT ?p {{ {hops} }}"))).contains(&"merge repeats"));
}

#[test]
fn not_exists_stops_at_its_first_witness() {
    let lines =
        planner()("SELECT ?w { ?w :in ?s ; :year ?y FILTER NOT EXISTS { ?v :in ?s ; :year ?z FILTER(?z >= ?y) } }");
    // Ten different rows, each with fifty candidates.
    assert!(most_rows(&lines) < 10 * 50 / 2, "{:?}", operators(&lines));
}

#[test]
fn an_optional_that_must_find_nothing_is_an_anti_join() {
    let lines = planner()("SELECT ?w { ?w :year ?y OPTIONAL { ?v :year ?z FILTER(?z > ?y) } FILTER(!BOUND(?v)) }");
    assert!(operators(&lines).contains(&"anti join") && !operators(&lines).contains(&"left join"));
}

#[test]
fn an_exists_comes_before_what_multiplies_the_rows() {
    let plan = planner();
    for multiplying in ["?v :in ?s", "OPTIONAL { ?v :in ?s }"] {
        let lines = plan(&format!(
            "SELECT * {{ ?w :in ?s ; :year 2 . {multiplying} FILTER EXISTS {{ ?w :title 'Title 7' }} }}"
        ));
        assert_eq!(most_rows(&lines), 50, "{:?}", operators(&lines));
    }
}

#[test]
fn a_computed_variable_has_no_more_values_than_its_inputs() {
    let lines = planner()("SELECT * { ?w :year ?y ; :title ?t BIND(?y + 0 AS ?z) ?v :year ?z ; :title ?t }");
    assert_eq!(most_rows(&lines), 100, "{:?}", operators(&lines));
}

#[test]
fn a_limit_reaches_the_sort_and_the_sort_comes_before_an_optional() {
    let lines = planner()("SELECT * { ?w :year ?y OPTIONAL { ?w :title ?t } } ORDER BY ?y LIMIT 3");
    assert_eq!(lines.iter().find(|line| line.operator.contains(":title")).unwrap().rows, 3);
}

#[test]
fn only_an_exists_that_is_no_join_is_planned_for_each_row() {
    let plan = planner();
    for (test, is_join) in [
        ("?w :by ?p MINUS { ?p :year ?z }", true),
        ("{ ?w :year ?z FILTER(?z != ?y) } UNION { ?w :in ?z FILTER(?z != ?y) }", true),
        ("SELECT ?w { ?w :by ?p } GROUP BY ?w HAVING(COUNT(*) > 1)", true),
        ("?w :in ?s OPTIONAL { ?v :year ?z FILTER(?z > ?y) }", false),
    ] {
        let lines = plan(&format!("SELECT * {{ ?w :year ?y FILTER EXISTS {{ {test} }} }}"));
        assert_eq!(!lines.iter().any(|line| line.operator.contains("for each")), is_join, "{test}");
    }
}
