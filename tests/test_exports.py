"""BibTeX, CSL-JSON, GraphML and spreadsheet CSV, read back by other people's parsers."""

import csv
import io
import json

import bibtexparser
import citeproc
import networkx
import pytest
from bibtexparser import middlewares
from citeproc.source.json import CiteProcJSON
from pylatexenc import latex2text
from support.invented import DOI, author, crossref, dblp_hit
from support.small_library import ANN, RECORDS

HOSTILE_TITLES = [
    "One } too many, and {{ two",
    r"\input{secrets} \& a backslash at the end \ ".strip(),
    "100% of $5 & #1_a ~ b^2",
    '@article{x, title="y"}',
    "Zoë's 中文 title: RDMA < 5",
]
FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", '=HYPERLINK("x","y")']
AWKWARD_AUTHORS = [
    {"name": "Tests and Trials, Inc."},
    {"given": "Ann", "family": "van der Test"},
    {"given": "Bob and Cyd", "family": "Test}"},
    {"family": "Mononym"},
]
ALL_WORKS = "SELECT ?work { ?work a dblp:Publication } ORDER BY ?work"


@pytest.fixture(scope="module")
def program(new_offprint):
    program = new_offprint()
    chapter = {"type": "book-chapter", "container-title": ["A Book"], "editor": [author("Dee Test")]}
    program.load(
        *RECORDS,
        *(crossref(f"hostile{at}", title) for at, title in enumerate(HOSTILE_TITLES)),
        *(crossref(f"formula{at}", title) for at, title in enumerate(FORMULAS)),
        crossref("names_{1", author=AWKWARD_AUTHORS),
        crossref("chapter", issued={"date-parts": [[2020, 2, 29]]}, **chapter),
        dblp_hit("conf/t/Test20", {"1/1": "Eve de Test 0002"}, type="Conference and Workshop Papers", venue="TEST"),
    )
    return program


def export(program, format, query, *arguments):
    return program.run("query", query, "--format", format, *arguments).stdout


def bibtex(text):
    """Entries by their URL, in order."""
    names = [middlewares.SeparateCoAuthors(), middlewares.SplitNameParts()]
    library = bibtexparser.parse_string(text, append_middleware=names)
    assert (library.failed_blocks, library.comments) == ([], [])
    return {entry["url"].removeprefix(DOI): entry for entry in library.entries}


def typeset(latex):
    # LaTeX's own commands, which this reader lacks or takes for an accent.
    symbols = {"textbraceleft": "{", "textbraceright": "}", "textasciicircum": "^"}
    context = latex2text.get_default_latex_context_db()
    context.add_context_category("symbols", [latex2text.MacroTextSpec(*pair) for pair in symbols.items()], prepend=True)
    return latex2text.LatexNodes2Text(context).latex_to_text(latex)


@pytest.fixture(scope="module")
def entries(program):
    return bibtex(export(program, "bibtex", ALL_WORKS))


@pytest.fixture(scope="module")
def items(program):
    return {item["URL"].removeprefix(DOI): item for item in json.loads(export(program, "csl", ALL_WORKS))}


def test_bibtex_has_what_the_record_says(entries):
    article = dict(entries["a"].items())
    assert [name.merge_first_name_first for name in article.pop("author")] == ["Ann Test", "Bob Test", "Cyd Test"]
    assert article == {
        "ENTRYTYPE": "article",
        "ID": "test2018graph",
        "title": "Graph queries",
        "journal": "Journal of Tests",
        "pages": "1--9",
        "publisher": "Test Press",
        "year": "2018",
        "doi": "10.5555/a",
        "url": DOI + "a",
    }
    chapter, paper = entries["chapter"], entries["https://dblp.org/rec/conf/t/Test20"]
    assert (chapter.entry_type, chapter["booktitle"], chapter["editor"][0].first) == ("incollection", "A Book", ["Dee"])
    assert (paper.entry_type, paper["booktitle"]) == ("inproceedings", "TEST")
    assert [(name.first, name.von, name.last) for name in paper["author"]] == [(["Eve"], ["de"], ["Test"])]
    assert entries["r"]["note"] == "Retracted"


def test_every_work_is_exported_once_under_a_key_of_its_own(program, entries, items):
    works = [work.removeprefix(DOI) for work in program.values(ALL_WORKS)]
    assert list(entries) == list(items) == works
    assert len({entry.key for entry in entries.values()}) == len({item["id"] for item in items.values()}) == len(works)


@pytest.mark.parametrize(("at", "title"), list(enumerate(HOSTILE_TITLES)))
def test_a_title_stays_text(entries, items, at, title):
    assert typeset(entries[f"hostile{at}"]["title"]) == title
    assert items[f"hostile{at}"]["title"] == title


def test_bibtex_protects_the_case_of_acronyms(entries):
    assert "{RDMA}" in entries["hostile4"]["title"]


def test_names_are_split_only_where_the_record_splits_them(entries, items):
    names = [(" ".join(name.first), " ".join(name.von + name.last)) for name in entries["names_%7B1"]["author"]]
    assert [tuple(map(typeset, name)) for name in names] == [
        (name.get("given", ""), name.get("family") or name["name"]) for name in AWKWARD_AUTHORS
    ]
    assert items["names_%7B1"]["author"] == [{"literal": AWKWARD_AUTHORS[0]["name"]}, *AWKWARD_AUTHORS[1:]]


def cite(items):
    """The items as a reference list in the Harvard style."""
    style = citeproc.CitationStylesStyle("harvard-cite-them-right", validate=False)
    bibliography = citeproc.CitationStylesBibliography(style, CiteProcJSON(items), citeproc.formatter.plain)
    for item in items:
        bibliography.register(citeproc.Citation([citeproc.CitationItem(item["id"])]))
    return [str(reference) for reference in bibliography.bibliography()]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_csl_processor_cites_every_item(items):
    references = dict(zip(items, cite(list(items.values())), strict=True))
    for part in ["Test, A., Test, B. and Test, C.", "(2018)", "Graph queries", "Journal of Tests", "1–9"]:
        assert part in references["a"]
    assert (items["chapter"]["type"], items["chapter"]["issued"]) == ("chapter", {"date-parts": [[2020, 2, 29]]})
    assert "issued" not in items["s"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (["author-works", f"--param=author={ANN}"], "cba"),
        (["missing-references"], "xy"),
        (["search", "--param=q=nothing"], ""),
        (
            [f"SELECT ?who ?work ?cited {{ ?work cito:cites ?cited ; dblp:authoredBy ?who, <{ANN}> }} ORDER BY ?work"],
            "abc",
        ),
    ],
)
def test_a_bibliography_is_of_the_first_column_of_works(program, query, expected):
    assert list(bibtex(export(program, "bibtex", *query))) == list(expected)


@pytest.mark.parametrize(("format", "reason"), [("bibtex", "works"), ("csl", "works"), ("graphml", "two columns")])
def test_a_result_of_the_wrong_shape_is_refused(program, format, reason):
    done = program.run("query", "SELECT ?year { [] op:year ?year }", "--format", format, status=2)
    assert (done.stdout, reason in done.stderr) == ("", True)


def test_graphml_of_a_network_has_names_and_weights(program):
    graph = networkx.parse_graphml(export(program, "graphml", "coauthor-network"))
    edges = {
        frozenset(graph.nodes[end]["label"] for end in ends): weight for *ends, weight in graph.edges(data="weight")
    }
    assert edges == {frozenset({"Ann Test", "Bob Test"}): 2, frozenset({"Bob Test", "Cyd Test"}): 2}
    assert not graph.is_directed()


def test_graphml_passes_over_an_empty_column_and_counts_the_rows_without_an_end(program):
    query = "SELECT ?none ?a ?b { VALUES (?a ?b) { (<urn:a> <urn:b>) (<urn:c> UNDEF) } }"
    done = program.run("query", query, "--format", "graphml")
    assert list(networkx.parse_graphml(done.stdout).edges) == [("urn:a", "urn:b")]
    assert "1 of 2 rows have no ?a or ?b" in done.stderr


def test_graphml_keeps_direction_and_hostile_text(program):
    query = r"""SELECT * { VALUES (?note ?target ?source ?share) {
        ("</data>&amp;\u0001" "a\"b'<c>" <https://doi.org/10.5555/hostile4> 0.5)
        (UNDEF "two\nlines" <http://example.org/?a&b> 1) } }"""
    graph = networkx.parse_graphml(export(program, "graphml", query))
    assert graph.is_directed()
    assert list(graph.edges(data=True)) == [
        (DOI + "hostile4", "a\"b'<c>", {"note": "</data>&amp; ", "share": 0.5}),
        ("http://example.org/?a&b", "two\nlines", {"share": 1}),
    ]
    assert graph.nodes[DOI + "hostile4"]["label"] == HOSTILE_TITLES[4]


def column(text, name):
    return {row[name] for row in csv.DictReader(io.StringIO(text, newline=""))}


def test_a_formula_stays_text_in_a_spreadsheet_but_standard_csv_is_unchanged(program):
    query = f'SELECT ?title {{ ?work rdfs:label ?title FILTER(STRSTARTS(STR(?work), "{DOI}formula")) }}'
    author = {"author": "http://localhost:7878/id/person/Zoë_Test"}
    with program.serve() as server:
        from_api = server.get("/api/author-works.csv", params=author).content
        standard = server.get("/sparql", params={"query": query}, headers={"Accept": "text/csv"}).content
    assert column(standard.decode(), "title") == set(FORMULAS)
    # Without the mark, Excel reads UTF-8 as the system's legacy encoding.
    assert from_api.startswith(b"\xef\xbb\xbf")
    from_command = export(program, "csv", "author-works", f"--param=author={author['author']}")
    for text in (from_api.decode("utf-8-sig"), from_command):
        assert column(text, "title") >= {"'" + formula for formula in FORMULAS} | {HOSTILE_TITLES[4]}
        assert column(text, "title").isdisjoint(FORMULAS)


def test_spreadsheet_csv_leaves_numbers_and_quotes_the_rest(program):
    text = export(program, "excel", r'SELECT (-1 AS ?n) ("a,\"b\"\nc" AS ?text) ?none ("\t=1" AS ?tab) {}')
    assert list(csv.reader(io.StringIO(text, newline=""))) == [
        ["\ufeffn", "text", "none", "tab"],
        ["-1", 'a,"b"\nc', "", "'\t=1"],
    ]


def test_real_records_read_back(corpus):
    query = r'SELECT * { ?work a dblp:Publication ; rdfs:label ?title FILTER(REGEX(?title, "[{}\\\\$%&#_~^]")) }'
    titles = {row["work"].removeprefix(DOI): row["title"] for row in corpus.rows(query)}
    assert len(titles) > 100
    assert set(bibtex(export(corpus, "bibtex", query))) == set(titles)
    assert {item["URL"].removeprefix(DOI): item["title"] for item in json.loads(export(corpus, "csl", query))} == titles
