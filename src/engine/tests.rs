//! Generated queries on generated graphs give the same answers here as in oxigraph.

use super::{Allowance, Environment, Halt, evaluate};
use crate::ingest::{self, LoadOptions, SharedCommit, Silent};
use crate::query::{self, Data, Dataset, Evaluator, Options, collect, parse_query};
use crate::sparql::replay::{Replays, Rows};
use crate::store::{Folder, Generation, Reader};
use fastrand::Rng;
use std::sync::Arc;

const PREFIX: &str = "PREFIX : <urn:test:> ";
const VARIABLES: [&str; 4] = ["?a", "?b", "?c", "?d"];
const NODES: [&str; 6] = [":n0", ":n1", ":n2", ":n3", ":n4", ":n5"];
const PREDICATES: [&str; 3] = [":p", ":q", ":r"];
/// No two are equal in value, so that sorting by every column leaves no tie.
const LITERALS: [&str; 14] = [
    "0",
    "1",
    "2",
    "-7",
    "4000000000",
    "2.5",
    "1.5e0",
    "''",
    "'ab'",
    "'b'",
    "'ab'@en",
    "true",
    "'2020'^^xsd:gYear",
    "'x'^^:odd",
];

struct Generator {
    random: Rng,
    fresh: usize,
}

impl Generator {
    fn pick(&mut self, among: &[&str]) -> String {
        among[self.random.usize(..among.len())].into()
    }

    fn constant(&mut self) -> String {
        let among = if self.random.bool() { &NODES[..] } else { &LITERALS };
        self.pick(among)
    }

    fn triples(&mut self, count: usize) -> String {
        (0..count).map(|_| format!("{} {} {} . ", self.pick(&NODES), self.pick(&PREDICATES), self.constant())).collect()
    }

    fn fresh(&mut self) -> String {
        self.fresh += 1;
        format!("?v{}", self.fresh)
    }

    fn place(&mut self, constants: &[&str]) -> String {
        let among = if self.random.u8(..6) == 0 { constants } else { &VARIABLES };
        self.pick(among)
    }

    fn path(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 1 } else { 6 }) {
            0 => self.pick(&PREDICATES),
            1 => format!("^({})", self.path(depth - 1)),
            2 => format!("({}|{})", self.path(depth - 1), self.path(depth - 1)),
            3 => format!("({}/{})+", self.path(depth - 1), self.path(depth - 1)),
            _ => format!("({}){}", self.path(depth - 1), self.pick(&["+", "*", "?"])),
        }
    }

    fn expression(&mut self, depth: u8) -> String {
        if depth == 0 {
            return if self.random.u8(..3) == 0 { self.constant() } else { self.pick(&VARIABLES) };
        }
        let [a, b] = [(); 2].map(|()| {
            let depth = self.random.u8(..depth);
            self.expression(depth)
        });
        match self.random.u8(..12) {
            0..=2 => format!("({a} {} {b})", self.pick(&["=", "!=", "<", ">=", ">"])),
            3 => format!("({a} {} {b})", self.pick(&["+", "-", "*", "/"])),
            4 => format!("({a} {} {b})", self.pick(&["&&", "||"])),
            5 => format!(
                "{}({a})",
                self.pick(&[
                    "!",
                    "STR",
                    "LCASE",
                    "STRLEN",
                    "isIRI",
                    "isLiteral",
                    "LANG",
                    "ABS",
                    "xsd:integer",
                    "op:fold"
                ])
            ),
            6 => format!(
                "{}({a}, {b})",
                self.pick(&["COALESCE", "sameTerm", "CONTAINS", "CONCAT", "STRAFTER", "op:hasWords"])
            ),
            7 => format!("{}BOUND({})", self.pick(&["", "!"]), self.pick(&VARIABLES)),
            8 => format!("IF({a}, {b}, {})", self.constant()),
            9 => format!("({a} {}IN ({}, {}))", self.pick(&["", "NOT "]), self.constant(), self.constant()),
            10 => format!("(STR({a}) < STR({b}))"),
            _ => {
                let depth = u8::from(self.random.u8(..4) == 0);
                format!("{}EXISTS {{ {} }}", self.pick(&["", "NOT "]), self.group(depth))
            }
        }
    }

    /// The conditions that narrow a scan, or that ids settle.
    fn simple_condition(&mut self) -> String {
        let (var, other) = (self.pick(&VARIABLES), self.pick(&VARIABLES));
        let text = self.pick(&["_", "_", "STR(_)", "STR(_)", "LCASE(_)", "CONCAT('a', STR(_))"]).replace('_', &var);
        let condition = match self.random.u8(..13) {
            10 => format!("BOUND({var})"),
            11 => format!("({text} = {other} || {} IN ({}, {other}))", self.pick(&VARIABLES), self.pick(&VARIABLES)),
            12 => format!("REGEX({text}, {other})"),
            7 | 8 => format!(
                "({} {} {other})",
                self.pick(&[&var, &text, &format!("({var} + 1)")]),
                self.pick(&["=", "=", "!="])
            ),
            0 => format!("{}({var})", self.pick(&["isBlank", "isIRI", "isLiteral"])),
            1 => format!("STRSTARTS({text}, '{}')", self.pick(&["", "a", "ab", "2", "urn:test:n1"])),
            2 => format!(
                "REGEX({text}, {})",
                self.pick(&["'^A', 'i'", "'^ab'", "'^bc?'", "'^a|b'", "'^a*b'", "'^ac+*b'", "'^urn:.*2'"])
            ),
            3 => format!("(LANG({var}) = '{}')", self.pick(&["", "e", "en"])),
            4 => format!("(STR({var}) <= STR({other}))"),
            5 => format!(
                "{}({text}, '{}')",
                self.pick(&["CONTAINS", "STRENDS", "op:hasWords"]),
                self.pick(&["", "b", "n1"])
            ),
            _ => format!("({var} {} {})", self.pick(&["=", "<", "<=", ">", ">="]), self.constant()),
        };
        self.pick(&["", "", "!"]) + &condition
    }

    fn triple(&mut self) -> String {
        let predicate = match self.random.u8(..12) {
            0 => self.pick(&VARIABLES),
            1 => self.path(2),
            _ => self.pick(&PREDICATES),
        };
        let constant = self.constant();
        format!("{} {predicate} {} .", self.place(&NODES), self.place(&[&constant]))
    }

    fn group(&mut self, depth: u8) -> String {
        let mut parts = vec![self.triple()];
        for _ in 0..self.random.u8(..3) {
            parts.push(match self.random.u8(..if depth == 0 { 3 } else { 12 }) {
                0 | 1 => self.triple(),
                2 if self.random.bool() => format!("FILTER({})", self.simple_condition()),
                2 => format!("FILTER({})", self.expression(depth + 1)),
                3 | 4 => format!("OPTIONAL {{ {} }}", self.group(depth - 1)),
                5 => format!("MINUS {{ {} }}", self.group(depth - 1)),
                6 => format!("{{ {} }} UNION {{ {} }}", self.group(depth - 1), self.group(depth - 1)),
                7 => {
                    let (expression, var) = (self.expression(2), self.fresh());
                    let reader = format!("FILTER({var} {} {})", self.pick(&["=", "!=", "<"]), self.expression(0));
                    format!("BIND({expression} AS {var}) {}", self.pick(&["", &reader]))
                }
                8 => format!(
                    "VALUES (?a ?c) {{ ({} UNDEF) ({} {}) }}",
                    self.pick(&NODES),
                    self.pick(&NODES),
                    self.constant()
                ),
                11 => format!("OPTIONAL {{ {} }} FILTER({})", self.group(depth - 1), self.simple_condition()),
                9 => format!("{{ {} }}", self.group(depth - 1)),
                _ => format!("{{ {} }}", self.select(depth - 1).0),
            });
        }
        parts.join(" ")
    }

    /// A query, and whether its order is fixed.
    fn select(&mut self, depth: u8) -> (String, bool) {
        let (body, key, other) = (self.group(depth), self.pick(&VARIABLES[..2]), self.pick(&VARIABLES[2..]));
        let distinct = self.pick(&["", "DISTINCT"]);
        let aggregate = match self.random.u8(..6) {
            0 => "COUNT(*)".into(),
            1 => format!("{}(STR({other}))", self.pick(&["MIN", "MAX"])),
            2 => format!("STRLEN(GROUP_CONCAT({distinct} STR({other})))"),
            _ => format!("{}({distinct} {other})", self.pick(&["COUNT", "SUM", "AVG"])),
        };
        let (direction, result) = (self.pick(&["ASC", "DESC"]), self.fresh());
        match self.random.u8(..7) {
            0 => (format!("SELECT ({aggregate} AS {result}) {{ {body} }}"), false),
            1 | 2 => (format!("SELECT {key} ({aggregate} AS {result}) {{ {body} }} GROUP BY {key}"), false),
            3 => (
                format!(
                    "SELECT {distinct} {key} {other} {{ {body} }} ORDER BY {direction}({key}) {other} OFFSET {} LIMIT 4",
                    self.random.u8(..2)
                ),
                true,
            ),
            4 => (format!("SELECT {distinct} {key} {other} {{ {body} }}"), false),
            _ => (format!("SELECT * {{ {body} }}"), false),
        }
    }
}

fn lines(rows: Rows, is_ordered: bool) -> Vec<String> {
    let line = |row: &Vec<Option<_>>| {
        row.iter().map(|cell| cell.as_ref().map_or("-".into(), ToString::to_string)).collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = rows.rows.iter().map(line).collect();
    if !is_ordered {
        lines.sort();
    }
    lines
}

/// With so little memory to spare, groups are merged and long answers are streamed even in a test.
fn explained(generation: &Generation, text: &str) -> Result<(Rows, String), Halt> {
    let mut query = parse_query(&format!("{PREFIX}{text}"), None).unwrap_or_else(|error| panic!("{error}: {text}"));
    query::standardise(&mut query);
    let allowance = Allowance { megabytes: Some(1), deadline: None, explain: true };
    let evaluation =
        evaluate(Environment::new(generation.index().unwrap(), &query, None, Replays::default(), allowance), &query);
    Ok((collect(evaluation.results?).unwrap(), evaluation.plan))
}

fn ours(generation: &Generation, text: &str) -> Result<Rows, Halt> {
    explained(generation, text).map(|(rows, _)| rows)
}

/// What `--explain` shows of a query on a graph.
pub(super) fn plans_on(turtle: &str) -> impl Fn(&str) -> String + use<> {
    let (scratch, folder) = store(turtle);
    let generation = Reader::new(folder).snapshot().unwrap().generation;
    move |text| {
        let _kept_while_asked = &scratch;
        explained(&generation, text).unwrap().1
    }
}

/// The reference's answer, and the same without its optimiser, which has faults of its own.
fn references(generation: &Arc<Generation>, text: &str) -> (Rows, impl FnOnce() -> Rows) {
    let mut query = parse_query(&format!("{PREFIX}{text}"), None).unwrap();
    let options = Options { reference_only: true, ..Options::default() };
    let optimised = Evaluator::new(Data::Generation(generation.clone()), options, None).rows(query.clone()).unwrap();
    (optimised, move || {
        query::standardise(&mut query);
        let evaluator =
            query::reference_evaluator(&mut query, generation.graph().unwrap()).unwrap().without_optimizations();
        collect(evaluator.for_query(query).on_store(generation.graph().unwrap()).execute().unwrap()).unwrap()
    })
}

fn store(turtle: &str) -> (tempfile::TempDir, Folder) {
    let scratch = tempfile::tempdir().unwrap();
    let (file, folder) =
        (scratch.path().join("graph.ttl"), Folder::open_or_create(&scratch.path().join("store")).unwrap());
    std::fs::write(&file, format!("{PREFIX} PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> {turtle}")).unwrap();
    assert_eq!(ingest::load(&folder, &[file], &LoadOptions::default(), &Silent).unwrap().rejects, 0);
    (scratch, folder)
}

fn update(folder: &Folder, text: &str) {
    let (mut commit, text) = (SharedCommit::begin(folder, &Silent).unwrap(), format!("{PREFIX}{text}"));
    commit.add(|editing| query::update(editing, &text, None, &Dataset::default(), &Options::default(), None)).unwrap();
    commit.commit().unwrap();
}

#[test]
fn both_engines_agree_before_and_after_writes() {
    let seeds = std::env::var("OFFPRINT_TEST_SEEDS").map_or(8, |count| count.parse().unwrap());
    let (mut asked, mut answered, mut with_rows, mut differences) = (0, 0, 0, Vec::new());
    for seed in 0..seeds {
        let mut generator = Generator { random: Rng::with_seed(seed), fresh: 0 };
        let (_scratch, folder) = store(&generator.triples(12 + seed as usize % 4 * 8));
        for round in 0..3 {
            let generation = Reader::new(folder.clone()).snapshot().unwrap().generation;
            for _ in 0..200 {
                let (text, is_ordered) = generator.select(2);
                asked += 1;
                let Ok(found) = ours(&generation, &text).map(|rows| lines(rows, is_ordered)) else { continue };
                (answered, with_rows) = (answered + 1, with_rows + usize::from(!found.is_empty()));
                let (optimised, plain) = references(&generation, &text);
                let expected = lines(optimised, is_ordered);
                if found != expected && found != lines(plain(), is_ordered) {
                    differences.push(format!(
                        "seed {seed}, round {round}: {text}\n  ours {found:.300?}\n  oxigraph's {expected:.300?}"
                    ));
                }
            }
            let change = format!(
                "DELETE WHERE {{ {} {} ?o }} ; INSERT DATA {{ {} }}",
                generator.pick(&NODES),
                generator.pick(&PREDICATES),
                generator.triples(6)
            );
            update(&folder, &change);
        }
    }
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{} of {answered} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(8)].join("\n")
    );
    assert!(
        answered * 10 > asked * 9 && with_rows * 2 > asked,
        "of {asked}, ours answered {answered}, {with_rows} with rows"
    );
}

/// Enough rows for the operators to split their work among threads, and for a LIMIT to stop them early.
#[test]
fn large_tables_give_the_same_answers_and_pages_follow_each_other() {
    let (_scratch, folder) =
        store(&(0..70_000).map(|n| format!(":s{n} :p :s{} ; :q {} . ", n * 7 % 40_000, n % 50)).collect::<String>());
    update(&folder, "DELETE WHERE { :s14 :p ?o } ; INSERT DATA { :s1 :p :s14, :new . :new :p :s20000 }");
    let generation = Reader::new(folder).snapshot().unwrap().generation;
    for text in [
        "SELECT ?n (COUNT(DISTINCT ?c) AS ?k) { ?a :p ?b . ?b :p ?c ; :q ?n FILTER(CONTAINS(STR(?a), '1') && ?a != ?c) } GROUP BY ?n",
        "SELECT ?n (COUNT(*) AS ?k) (SUM(?m) AS ?sum) (AVG(?m / 2) AS ?mean) { ?a :p ?b ; :q ?m . ?c :p ?b . ?b :q ?n } GROUP BY ?n",
        "SELECT (COUNT(*) AS ?k) { ?s :q 7 ; ?p ?o . ?o ?q ?r }",
        "SELECT ?o (COUNT(*) AS ?k) { ?s :q 7 ; ?p ?o . ?s ?q ?r } GROUP BY ?o",
        "SELECT (COUNT(*) AS ?k) { { SELECT DISTINCT ?b ?n { ?a :p ?b . ?c :p ?b ; :q ?n } } }",
        "SELECT ?p (COUNT(?o) AS ?k) (MAX(?s) AS ?last) { ?s ?p ?o FILTER(STRSTARTS(STR(?o), 'urn:test:s1')) } GROUP BY ?p",
        "SELECT ?a ?k { ?a :q ?n OPTIONAL { SELECT ?a (COUNT(*) AS ?k) { ?b :p ?a } GROUP BY ?a } } ORDER BY DESC(?k) ?a LIMIT 30",
        "SELECT ?b (MIN(?n) AS ?least) (AVG(?n) AS ?mean) (COUNT(?c) AS ?k) (COUNT(DISTINCT ?n) AS ?d) { ?a :p ?b ; :q ?n OPTIONAL { ?c :p ?a } } GROUP BY ?b",
        "SELECT ?c (COUNT(*) AS ?k) { ?a :q 3 ; :p/^:p/:p/^:p/:q ?c } GROUP BY ?c",
        "SELECT (COUNT(DISTINCT ?b) AS ?k) { ?a :p ?b }",
        "SELECT ?n (COUNT(DISTINCT ?a) AS ?k) (SUM(?n) AS ?sum) (COUNT(DISTINCT ?b) AS ?l) { ?a :p ?b ; :q ?n } GROUP BY ?n",
        "SELECT (COUNT(DISTINCT ?a) AS ?k) (COUNT(*) AS ?all) (COUNT(DISTINCT ?b) AS ?l) { ?a :p ?b }",
        "SELECT (COUNT(*) AS ?k) (SUM(xsd:integer(STRSTARTS(STR(?o), 'urn:test:s2'))) AS ?sum) { ?s ?p ?o FILTER(isIRI(?o)) }",
        "SELECT (COUNT(*) AS ?k) { ?s :q ?n FILTER(?n >= 17 || isBlank(?n)) }",
        "SELECT (COUNT(*) AS ?k) { ?a :p ?b . ?c :p ?b FILTER(?a != ?c) }",
        "SELECT ?n (COUNT(?b) AS ?k) (MAX(?b) AS ?last) { VALUES ?n { 1 2 3 4 5 6 7 8 9 60 1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9 } OPTIONAL { ?b :q ?m FILTER(?m < ?n) } } GROUP BY ?n",
        "SELECT ?a { VALUES ?a { :s69999 :s69949 :s7 } ?a :q ?n FILTER NOT EXISTS { ?b :q ?n FILTER(STR(?b) > STR(?a) && STRLEN(STR(?b)) = 15) } }",
        "SELECT ?a ?b (CONCAT(STR(?n), 'x') AS ?text) { ?a :p ?b ; :q ?n }",
    ] {
        assert!(
            lines(ours(&generation, text).unwrap(), false) == lines(references(&generation, text).0, false),
            "{text}"
        );
    }
    let text = "SELECT * { ?a :q ?n FILTER(?n < 1) { ?a :p ?b } UNION { ?b :p ?a } OPTIONAL { ?c :p ?b } }";
    let whole = lines(ours(&generation, text).unwrap(), false);
    let page = |start| lines(ours(&generation, &format!("{text} OFFSET {start} LIMIT 70")).unwrap(), true);
    let mut paged: Vec<_> = (0..whole.len()).step_by(70).flat_map(page).collect();
    paged.sort();
    assert!(paged == whole);

    assert_eq!(ours(&generation, "SELECT * { ?a :p ?b . ?c :p ?d } LIMIT 5").unwrap().rows.len(), 5);
    let beyond_counting = "SELECT (COUNT(*) AS ?k) { ?a :p ?b . ?c :p ?d . ?e :p ?f . ?g :p ?h . ?i :p ?j }";
    assert_eq!(ours(&generation, beyond_counting).err(), Some(Halt::Uncountable));
}
