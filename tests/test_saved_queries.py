"""Query files in grlc's conventions, as commands and as routes."""

import subprocess

import pytest
import rdflib
from openapi_spec_validator import OpenAPIV31SpecValidator
from support.invented import DOI, crossref, dblp_hit, openalex
from support.program import BINARY, DBLP, ROOT, plain_rows
from support.small_library import ALPHA, ANN, ISSN, NORTH, RECORDS

XSD = "http://www.w3.org/2001/XMLSchema#"
AWKWARD = ['Queen\'s "fast" $\\theta$', '" } UNION { ?work ?p ?o } #', "?_title", "Zoë & 中文 100%"]

FILES = {
    "titled.rq": "SELECT ?work { ?work rdfs:label ?_title }",
    "numbers.rq": """
        #+ pagination: 2
        SELECT ?n { VALUES ?n { 1 2 3 4 5 } FILTER(!BOUND(?__to_integer) || ?n <= ?__to_integer) } ORDER BY ?n""",
    "limited.rq": """
        #+ pagination: 2
        SELECT ?n { { SELECT ?n { VALUES ?n { 1 2 3 4 5 6 } } ORDER BY ?n LIMIT 5 } }
        ORDER BY DESC(?n) OFFSET 1 LIMIT 3""",
    "between.rq": """
        SELECT ?n { { SELECT ?n { VALUES ?n { 1 2 3 4 5 } FILTER(?n >= ?_year_integer) } }
        FILTER(?n <= ?_yearTo_integer) } ORDER BY ?n""",
    "any-in.rq": "ASK { ?work op:year ?_year_integer }",
    "count-in.rq": "SELECT (COUNT(*) AS ?works) { ?work op:year ?__year_integer }",
    "titles-in.rq": """
        CONSTRUCT { ?work rdfs:label ?title ; op:year ?_year_integer }
        { ?work op:year ?_year_integer ; rdfs:label ?title }""",
    "about.sparql": "DESCRIBE ?_thing_iri",
    "echo.rq": "SELECT (?_thing_iri AS ?thing) {}",
    "by-doi.rq": "SELECT ?work { ?work dblp:doi ?_doi_iri }",
    "typed.rq": """
        PREFIX my: <http://example.org/>
        SELECT ?__a ?__b_literal ?__c_iri ?__d_number ?__e_integer ?__f_xsd_date ?__g_en ?__h_my_type {}""",
    "chosen.rq": """\
#+ summary: A choice
#+ description: In more words.
#+ tags:
#+   - mine
#+ method: POST
#+ some-other-key: ignored
#+ parameters:
#+   size: How many.
#+ defaults:
#+   - colour: red
#+ enumerate:
#+   - colour: [red, green]
SELECT (?_colour AS ?colour) (?_size_integer AS ?size) {}""",
    "in-venue.rq": "#+ enumerate:\n#+   - venue\nSELECT ?work { ?work dblp:publishedIn ?_venue } ORDER BY ?work",
    "reshaped.rq": """
        #+ transform: {"a": "?b"}
        #+ mime: text/csv
        #+ endpoint-method: GET
        #+ endpoint_in_url: False
        ASK {}""",
    "coverage.rq": 'SELECT ("mine" AS ?whose) {}',
    "broken.rq": "SELECT ?work {\n  ?work ?p\n",
    "bad-yaml.rq": "#+ tags: [one\nASK {}",
    "notes.txt": "Not a query.",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def program(new_offprint):
    program = new_offprint()
    awkward = [crossref(f"awkward{at}", title, issued={"date-parts": [[1999]]}) for at, title in enumerate(AWKWARD)]
    authorship = {"author": {"id": "https://openalex.org/A7", "display_name": "Ann Test", "orcid": ANN}}
    same_as_c = [dblp_hit("journals/tl/Test22", {"12/3456": "Ann Test"}, "c", year="2022", venue="Tree Letters")]
    program.load(*RECORDS, *awkward, *same_as_c, openalex(3, "c", authorships=[authorship]))
    return program


@pytest.fixture(scope="module")
def server(program, folder):
    with program.serve("--queries", folder) as server:
        yield server


def values(response):
    assert response.status_code == 200, response.text
    return [value for row in plain_rows(response.json()) for value in row.values()]


@pytest.mark.parametrize(("at", "title"), list(enumerate(AWKWARD)))
def test_a_value_is_a_term_and_never_query_text(program, folder, server, at, title):
    expected = f"{DOI}awkward{at}"
    assert values(server.get("/api/titled", params={"title": title})) == [expected]
    assert values(server.post("/api/titled", data={"title": title})) == [expected]
    assert program.rows("titled", "--queries", folder, title=title) == [{"work": expected}]


def pages(server, address):
    """The values of each page, and its links' relations, by following `next`."""
    while address:
        response = server.get(address.removeprefix(server.url))
        yield values(response), set(response.links)
        address = response.links.get("next", {}).get("url")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("/api/numbers", [[1, 2], [3, 4], [5]]),
        ("/api/numbers.json?to=4", [[1, 2], [3, 4]]),
        ("/api/limited", [[4, 3], [2]]),
    ],
)
def test_next_links_give_each_row_once_and_end_with_the_rows(server, address, expected):
    found, relations = zip(*pages(server, address), strict=True)
    assert list(found) == expected
    assert (relations[0], relations[-1]) == ({"first", "next"}, {"first", "prev"})


def test_pages_by_number(program, folder, server):
    links = server.get("/api/numbers?page=2").links
    assert {name: link["url"].rpartition("page=")[2] for name, link in links.items()} == {
        "first": "1",
        "prev": "1",
        "next": "3",
    }
    assert values(server.get("/api/numbers?page=all")) == [1, 2, 3, 4, 5]
    assert values(server.get("/api/numbers?page=9")) == []
    assert program.values("numbers", "--queries", folder) == [1, 2, 3, 4, 5]
    done = program.run("query", "numbers", "--queries", folder, "--param", "page=2")
    assert done.stdout.split() == ["n", "3", "4"]
    assert "page=3" in done.stderr


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("between?year=2&yearTo=4", [2, 3, 4]),
        ("between?year=3&year=4&yearTo=4&yearTo=5", [3, 4, 5]),
        ("count-in?year=2018", [2]),
        ("count-in?year=2018&year=2017&year=2018", [3]),
        ("count-in", [11]),
        ("count-in?year=", [11]),
        ("chosen?size=3", ["red", 3]),
        ("chosen?size=3&colour=green", ["green", 3]),
        ("in-venue?venue=Tree+Letters", [DOI + "c"]),
        ("by-doi?doi=https://doi.org/10.5555/A", [DOI + "a"]),
        ("coverage", ["mine"]),
    ],
)
def test_binding(server, address, expected):
    assert values(server.get(f"/api/{address}")) == expected


def test_every_form_of_query_takes_parameters(server):
    assert [server.get(f"/api/any-in?year={year}").json()["boolean"] for year in (2017, 2016)] == [True, False]
    built = rdflib.Graph().parse(data=server.get("/api/titles-in.ttl?year=2017").text)
    assert {(str(s), o.toPython()) for s, _, o in built} == {(DOI + "d", "Graph Queries!"), (DOI + "d", 2017)}
    described = rdflib.Graph().parse(data=server.get("/api/about?thing=10.5555/d").text)
    assert str(described.value(rdflib.URIRef(DOI + "d"), rdflib.RDFS.label)) == "Graph Queries!"


@pytest.mark.parametrize(
    ("variable", "value", "term"),
    [
        ("__a", "7", {"type": "literal"}),
        ("__b_literal", "7", {"type": "literal"}),
        ("__c_iri", "http://example.org/x", {"type": "uri"}),
        ("__d_number", "1.5", {"type": "literal", "datatype": XSD + "decimal"}),
        ("__e_integer", "-7", {"type": "literal", "datatype": XSD + "integer"}),
        ("__f_xsd_date", "2020-02-29", {"type": "literal", "datatype": XSD + "date"}),
        ("__g_en", "seven", {"type": "literal", "xml:lang": "en"}),
        ("__h_my_type", "7", {"type": "literal", "datatype": "http://example.org/type"}),
    ],
)
def test_the_suffix_gives_the_type(server, variable, value, term):
    answer = server.get("/api/typed", params={variable[2]: value}).json()
    assert answer["results"]["bindings"] == [{variable: term | {"value": value}}]


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("chosen", {}, "size: How many"),
        ("chosen", {"size": ""}, "size"),
        ("chosen", {"size": "abc"}, "size has to be an integer"),
        ("chosen", {"size": 1, "colour": "blue"}, "colour cannot be"),
        ("chosen", {"size": 1, "color": "red"}, "colour"),
        ("chosen", {"size": 1, "page": 2}, "page"),
        ("in-venue", {"venue": "Nowhere"}, "Journal of Tests, Tree Letters"),
        ("typed", {"c": "no iri"}, "parameter c"),
        ("typed", {"d": "1,5"}, "parameter d"),
        ("typed", {"f": "2021-02-29"}, "parameter f"),
        ("numbers", {"page": 0}, "page"),
        ("numbers", {"endpoint": "http://127.0.0.1/"}, "endpoint"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(program, folder, server, name, arguments, named):
    response = server.get(f"/api/{name}", params=arguments)
    assert (response.status_code, named in response.text) == (400, True), response.text
    flags = [f"--param={key}={value}" for key, value in arguments.items()]
    done = program.run("query", name, "--queries", folder, *flags, status=2)
    assert (done.stdout, named in done.stderr) == ("", True), done.stderr


@pytest.mark.parametrize(
    ("iri", "spellings"),
    [
        (DOI + "c", ["10.5555/C", "doi:10.5555/c", " http://dx.doi.org/10.5555/C ", f"<{DOI}c>"]),
        (
            DOI + "c",
            ["W3", "https://openalex.org/W3", "journals/tl/Test22", "https://dblp.org/rec/journals/tl/Test22.html"],
        ),
        ("https://dblp.org/pid/12/3456", ["12/3456", "https://dblp.org/pid/12/3456.html", "A7"]),
        (
            "https://dblp.org/pid/12/3456",
            [ANN, "0000-0002-1825-0097", "orcid.org/0000-0002-1825-0097", "0000000218250097"],
        ),
        (NORTH, ["0zzzzz192", "ror.org/0zzzzz192"]),
        (ALPHA, ["10.13039/555500001", "http://dx.doi.org/10.13039/555500001"]),
        ("https://dblp.org/streams/journals/tl", ["journals/tl", "https://dblp.org/db/journals/tl/"]),
        (DOI + "x", ["10.5555/X"]),
    ],
)
def test_any_identifier_in_any_usual_spelling(server, iri, spellings):
    found = {text: values(server.get("/api/echo", params={"thing": text})) for text in spellings}
    assert found == dict.fromkeys(spellings, [iri])


@pytest.mark.parametrize("issn", [ISSN, ISSN.replace("-", ""), f"ISSN {ISSN}"])
def test_a_venue_by_its_issn(server, issn):
    assert values(server.get("/api/per-year", params={"venue": issn})) == [2018, 1, 2020, 1]


@pytest.mark.parametrize(
    ("suffix", "media_type"),
    [
        ("", "application/sparql-results+xml"),
        (".json", "application/sparql-results+json"),
        (".csv", "text/csv"),
        (".tsv", "text/tab-separated-values"),
        (".html", "text/html"),
        (".bib", "application/x-bibtex"),
    ],
)
def test_a_suffix_overrides_accept(server, suffix, media_type):
    response = server.get(f"/api/search{suffix}?q=colours", headers={"Accept": "application/sparql-results+xml"})
    assert (response.status_code, response.headers["Content-Type"].split(";")[0]) == (200, media_type)
    assert "Graph colours" in response.text


def test_a_broken_file_is_reported_and_stops_nothing_else(program, folder, server):
    listing = program.run("queries", "--queries", folder)
    for report in (server.log, listing.stderr):
        assert "broken.rq" in report and "bad-yaml.rq" in report and "notes.txt" not in report
    response = server.get("/api/broken")
    assert (response.status_code, "broken.rq" in response.text) == (500, True)
    assert "titled" in listing.stdout


def test_decorators_with_no_effect_are_reported(program, folder, server):
    warnings = program.run("queries", "--queries", folder).stderr
    assert all(f"`{key}`" in warnings for key in ["transform", "mime", "endpoint-method", "endpoint_in_url"])
    assert "some-other-key" not in warnings
    assert server.get("/api/reshaped").json()["boolean"] is True


def test_the_server_sees_files_come_change_and_go(server, folder):
    path = folder / "fresh.rq"
    assert server.get("/api/fresh").status_code == 404
    for number in (1, 2):
        path.write_text(f"SELECT ({number} AS ?n) {{}}")
        assert values(server.get("/api/fresh")) == [number]
    assert "/api/fresh" in server.get("/openapi.json").json()["paths"]
    path.unlink()
    assert server.get("/api/fresh").status_code == 404


def test_a_file_from_a_windows_editor_runs_by_its_path(program, tmp_path):
    path = tmp_path / "mine.rq"
    path.write_text("#+ defaults:\n#+   - n: 4\nSELECT (?_n_integer AS ?n) {}", encoding="utf-8-sig", newline="\r\n")
    assert program.values(path) == [4]


def test_the_endpoint_decorator_obeys_the_allowed_services(offprint, server, tmp_path):
    offprint.load(crossref("local", "Graph colours"))
    for name, endpoint in {"there": DBLP, "unlisted": server.url + "/sparql"}.items():
        (tmp_path / f"{name}.rq").write_text(f"#+ endpoint: {endpoint}\n{FILES['titled.rq']}")
    with offprint.serve("--queries", tmp_path, "--service", f"{DBLP}={server.url}/sparql") as caller:
        assert values(caller.get("/api/there?title=Graph+colours")) == [DOI + "e"]
        refusal = caller.get("/api/unlisted?title=Graph+colours")
        assert (refusal.status_code, "--service" in refusal.text) == (403, True), refusal.text
    with offprint.serve("--queries", tmp_path) as refused_by_dblp:
        assert refused_by_dblp.get("/api/there?title=x").status_code == 502


def test_queries_lists_them_all_and_shows_one(program, folder):
    listing = program.run("queries", "--queries", folder).stdout
    assert all(path.stem in listing for path in (ROOT / "queries").glob("*.rq"))
    assert "A choice" in listing
    shown = program.run("queries", "chosen", "--queries", folder).stdout
    for part in ["In more words.", "How many.", "one of red, green", "(required)", "SELECT (?_colour AS ?colour)"]:
        assert part in shown


def test_a_mistyped_name_gets_a_suggestion(program, server):
    for command in ("query", "queries"):
        done = program.run(command, "autor-works", status=None)
        assert (done.returncode != 0, "author-works" in done.stderr) == (True, True)
    response = server.get("/api/autor-works.csv")
    assert (response.status_code, "author-works" in response.text) == (404, True)


def test_bash_completes_commands_and_options():
    script = subprocess.run([BINARY, "completions", "bash"], capture_output=True, text=True, check=True).stdout

    def complete(*words):
        trial = (
            'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _offprint "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        )
        return subprocess.check_output(["bash", "-c", script + trial, "bash", "offprint", *words], text=True).split()

    assert sorted(complete("que")) == ["queries", "query"]
    assert complete("query", "--par") == ["--param"]
    assert complete("work") == []


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_other_shells_get_a_script(shell):
    assert "queries" in subprocess.check_output([BINARY, "completions", shell], text=True)


def test_openapi_is_valid_and_describes_each_file(server):
    document = server.get("/openapi.json").json()
    OpenAPIV31SpecValidator(document).validate()
    assert document["servers"] == [{"url": server.url}]
    assert {"/api/author-works", "/api/about"} <= set(document["paths"]) - {"/api/broken"} == set(document["paths"])
    chosen = document["paths"]["/api/chosen"]["post"]
    assert (chosen["summary"], chosen["description"], chosen["tags"]) == ("A choice", "In more words.", ["mine"])
    assert {given["name"]: (given["required"], given["schema"]) for given in chosen["parameters"][:2]} == {
        "colour": (False, {"type": "string", "enum": ["red", "green"], "default": "red"}),
        "size": (True, {"type": "integer"}),
    }
    venue = document["paths"]["/api/in-venue"]["get"]["parameters"][0]
    assert venue["schema"]["enum"] == ["Journal of Tests", "Tree Letters"]


def test_every_shipped_parameter_is_described(samples):
    with samples.serve() as server:
        paths = server.get("/openapi.json").json()["paths"]
    operations = [path["get"] for path in paths.values()]
    assert len(operations) >= 30
    for operation in operations:
        assert operation["summary"] and operation["tags"], operation["operationId"]
        # The stand-ins for a missing description, such as "an integer", are no sentences.
        assert all(given["description"][0].isupper() for given in operation["parameters"]), operation["operationId"]
