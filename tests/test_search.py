"""Ranked search, in `find-works` and as `text:query`. Its syntax and its words have unit tests."""

import shutil

import pytest
from support.invented import DOI, MINTED, author, crossref, generation
from support.program import plain_rows

RECORDS = [
    crossref("a", "Entity resolution", author=[author("Ann Müller")], issued={"date-parts": [[2018]]}),
    crossref("b", "A survey of many things", abstract="We resolve nothing, but entities have a resolution."),
    crossref("c", "Record linkage in C++", subject=["Entity"], **{"container-title": ["Resolution Letters"]}),
    crossref("d", "Image resolution", funder=[{"name": "Entity Trust"}]),
    crossref("e", "知识图谱与AI"),
]


def found(rows, column="work"):
    return "".join(row[column].removeprefix(DOI) for row in rows)


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    return program


@pytest.fixture(scope="module", params=["auto", "oxigraph"])
def server(library, request):
    with library.serve("--engine", request.param) as server:
        yield server


def find_works(server, **arguments):
    response = server.get("/api/find-works.json", params=arguments)
    assert response.ok, response.text
    return plain_rows(response.json())


def test_all_words_rank_first_and_the_rest_follow(server):
    rows = find_works(server, match="entity resolution")
    assert (found(rows)[0], sorted(found(rows)[:3]), found(rows)[3:]) == ("a", ["a", "b", "c"], "d")
    assert [row["score"] >= 1 for row in rows] == [True, True, True, False]
    assert sorted(found(plain_rows(server.get("/api/works.json?match=entity+resolution").json()))) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ('"entity resolution" OR "record linkage"', "ac"),
        ("resolution NOT entity", "d"),
        ("author:MULLER", "a"),
        ("title:entit*", "a"),
        ("2018", "a"),
        ("c++", "c"),
        ("图谱", "e"),
        ("ai", "e"),
        ('image) "?* :[', "d"),
        (["image", "linkage"], "cd"),
    ],
)
def test_a_search_finds(server, words, expected):
    assert "".join(sorted(found(find_works(server, match=words)))) == expected


def test_a_search_without_words_says_so(server):
    response = server.get("/api/find-works.json", params={"match": "?!"})
    assert plain_rows(response.json()) == [] and "no word" in response.headers["Offprint-Hint"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('?x text:query "image"', [DOI + "d"]),
        ('(?x ?score) text:query (dc:title "entity")', [DOI + "a"]),
        ('(?x ?score) text:query (swrc:abstract "entity" 5)', [DOI + "b"]),
        ('(?x ?score) text:query ("entity resolution" 1)', [DOI + "a"]),
        ('?x text:query "resolution" ; op:year 2018', [DOI + "a"]),
        ('?x text:query (foaf:name "entity")', [MINTED + "organisation/Entity_Trust"]),
        ('?x text:query ("muller" 1) ; a dblp:Creator', [MINTED + "person/Ann_Müller"]),
        ('?x text:query ("letters" 1) ; a dblp:Publication', [DOI + "c"]),
        ('VALUES ?words { "image" "survey" } ?x text:query ?words', [DOI + "b", DOI + "d"]),
        ('?x a dblp:Publication FILTER NOT EXISTS { ?x text:query "resolution" }', [DOI + "e"]),
        (f'<{DOI}a> text:query "entity" . <{DOI}a> op:year ?x', [2018]),
        (f'<{DOI}e> text:query "entity" . <{DOI}e> op:year ?x', []),
        ('?x op:match "image resolution"', [DOI + "d"]),
    ],
)
def test_text_query_joins_with_any_pattern(server, pattern, expected):
    assert [row["x"] for row in server.rows(f"SELECT ?x {{ {pattern} }} ORDER BY ?x")] == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ('?x text:query (op:doi "a")', "is not searched"),
        ('?x text:query ("a" "b")', "is no limit"),
        ('{ BIND("a" AS ?q) } UNION { BIND(LCASE("B") AS ?q) } ?x text:query ?q', "needs its words as a string"),
        ("?x rdfs:label ?words . ?y text:query ?words", "needs its words as a string"),
    ],
)
def test_a_misuse_is_explained(server, pattern, message):
    response = server.post("/sparql", data={"query": f"SELECT * {{ {pattern} }}"})
    assert response.status_code == 400 and message in response.text


def test_there_is_no_hidden_limit_and_pages_agree_with_the_whole(offprint):
    def work(n):
        return crossref(n, "Common " + "word " * (n % 7), author=[], issued={"date-parts": [[1900 + n % 120]]})

    offprint.load(*map(work, range(10_500)))
    assert offprint.values('SELECT (COUNT(*) AS ?n) { ?work text:query "common" }') == [10_500]
    for narrowing in [{}, {"from": 2015}]:
        whole = offprint.rows("find-works", match="common word", **narrowing)
        for page in [1, 2, 9]:
            rows = offprint.rows("find-works", match="common word", page=page, **narrowing)
            assert rows == whole[20 * (page - 1) : 20 * page]


def test_each_kind_of_write_is_seen_at_once(offprint):
    offprint.load(*RECORDS)
    with offprint.serve() as server:
        assert found(find_works(server, match="zebra")) == ""
        offprint.load(crossref("f", "Zebra"), crossref("d", "Zebras again", month=2))
        assert sorted(found(find_works(server, match="zebra"))) == ["d", "f"]
        assert found(find_works(server, match="image")) == ""
        offprint.run("update", f'INSERT DATA {{ <{DOI}a> dc:subject "zebra" }}')
        offprint.run("remove", "10.5555/f")
        assert sorted(found(find_works(server, match="zebra"))) == ["a", "d"]
        offprint.run("update", 'INSERT { ?work dc:subject "horse" } WHERE { ?work op:match "zebra" }')
        offprint.run("rebuild")
        assert sorted(found(find_works(server, match="horse"))) == ["a", "d"]


def test_a_write_shares_the_files_that_it_leaves_alone(offprint):
    offprint.load(*RECORDS)
    before = {file.stat().st_ino for file in (generation(offprint) / "text").glob("*.term")}
    offprint.load(crossref("f"))
    assert before and before < {file.stat().st_ino for file in (generation(offprint) / "text").glob("*.term")}


@pytest.mark.parametrize("harm", ["deleted", "damaged"])
@pytest.mark.parametrize("then", ["search", "verify", "load"])
def test_a_lost_index_is_built_again(offprint, harm, then):
    offprint.load(*RECORDS)
    folder = generation(offprint) / "text"
    if harm == "deleted":
        shutil.rmtree(folder)
    else:
        [postings] = folder.glob("*.idx")
        postings.write_bytes(bytes([postings.read_bytes()[0] ^ 1]) + postings.read_bytes()[1:])
    if then == "verify":
        assert "text index was missing or damaged" in offprint.run("verify").stderr
    elif then == "load":
        offprint.load(crossref("f"))
    assert found(offprint.rows("find-works", match="image")) == "d"
    assert "text index" not in offprint.run("verify").stderr


@pytest.mark.parametrize(
    ("span", "first", "last"),
    [
        ("2012-", 2012, 2014),
        (">2012", 2013, 2014),
        (">=2012", 2012, 2014),
        ("-1991", 1990, 1991),
        ("<1992", 1990, 1991),
        ("<=1992", 1990, 1992),
        ("2000–2002", 2000, 2002),
    ],
)
def test_a_span_of_years_may_be_open(site_store, span, first, last):
    rows = site_store.rows("per-year", match=f"(report year:{span})")
    assert [row["year"] for row in rows] == list(range(first, last + 1))


def test_a_span_of_years_that_cannot_be_read_gets_a_warning(site_store):
    assert "no span of years" in site_store.run("query", "works", "-p", "match=year:2002-2000").stderr
