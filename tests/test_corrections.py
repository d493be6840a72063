"""`correct`: the user's decisions about who is who."""

import csv
import io
import shutil

import pytest
from support.invented import DOI, MINTED, author, crossref, dblp_hit, json_lines, objects, quads, stats
from support.program import Offprint

HEADER = "action,subject,object"
ANN, BO, CY = (f"https://dblp.org/pid/1/{number}" for number in (1, 2, 3))
ANN_BY_NAME = MINTED + "person/Ann_Test"
BOS_ORCID = "https://orcid.org/0000-0000-0000-001X"
NEW_ORCID = "https://orcid.org/0000-0000-0000-0028"
ROR = "https://ror.org/0test0000"
FUNDER = "https://doi.org/10.13039/000000000"
JOURNAL = "https://dblp.org/streams/journals/test"

# Ann is split between a pid (p) and her name (n1, n2). Work q joins Bo's pid to an ORCID, which o has alone.
RECORDS = [
    dblp_hit("journals/test/P", {"1/1": "Ann Test"}, "p"),
    crossref(
        "n1",
        author=[author("Ann Test", affiliation="Dept. of Tests, Université EXAMPLE, Testville")],
        funder=[{"name": "Test Trust"}],
        **{"container-title": ["Journal of Tests"]},
    ),
    crossref(
        "n2",
        author=[author("Di Test", affiliation="Université Examples"), author("Ann Test")],
        funder=[{"name": "The Test Trust", "DOI": FUNDER}],
    ),
    dblp_hit("journals/test/Q", {"1/2": "Bo Test"}, "q"),
    crossref("q", author=[author("Bo Test", BOS_ORCID)]),
    crossref("o", author=[author("Bo Test", BOS_ORCID)]),
]
SAME = f"same,{ANN_BY_NAME},{ANN}"
EACH_ACTION = [
    SAME,
    f"different,{BOS_ORCID},{BO}",
    f"author,{DOI}n2#1,{CY}",
    f"affiliation,Université Example,{ROR}",
]


def table(*rows):
    return "\n".join([HEADER, *rows, ""])


def correct(program, *rows, status=0):
    return program.run("correct", "-", stdin=table(*rows), status=status)


def shown(program):
    return program.run("correct", "--show").stdout


def works(program, iri, predicate="dblp:authoredBy"):
    return [work.removeprefix(DOI) for work in objects(program, iri, f"^({predicate})")]


@pytest.fixture(scope="module")
def plain(new_offprint):
    """The records without corrections. Tests only read it."""
    program = new_offprint()
    program.load(*RECORDS)
    assert (works(program, ANN), works(program, BO)) == (["p"], ["o", "q"])
    return program


@pytest.fixture(scope="module")
def corrected(plain, new_offprint):
    """The records with one row of each action. Tests only read it."""
    program = new_offprint()
    shutil.copytree(plain.store, program.store)
    assert "warning" not in correct(program, *EACH_ACTION).stderr
    return program


@pytest.fixture
def store(plain, offprint):
    shutil.copytree(plain.store, offprint.store)
    return offprint


# The actions


@pytest.mark.parametrize(
    "predicate",
    ["dblp:authoredBy", "dblp:createdBy", "dblp:hasSignature/dblp:signatureCreator", "dc:creator", "foaf:maker"],
)
def test_every_derived_triple_follows_in_both_vocabularies(corrected, predicate):
    found = corrected.rows(f"SELECT ?work ?person {{ ?work {predicate} ?person }}")
    assert sorted((row["work"].removeprefix(DOI), row["person"]) for row in found) == sorted(
        [("p", ANN), ("n1", ANN), ("n2", ANN), ("n2", CY), ("q", BO), ("o", BOS_ORCID)]
    )


def test_a_merged_iri_is_only_an_alias(corrected):
    mentions = [quad for quad in quads(corrected) if f"<{ANN_BY_NAME}>" in quad]
    assert mentions == [f"<{ANN}> <http://www.w3.org/2002/07/owl#sameAs> <{ANN_BY_NAME}> ."]
    assert objects(corrected, ANN, "foaf:name") == ["Ann Test"]


def test_different_leaves_no_link_between_the_two(corrected):
    assert objects(corrected, BO, "owl:sameAs|dblp:orcid") == []


def test_commands_parameters_and_pages_accept_a_merged_iri(corrected):
    assert corrected.run("show", ANN_BY_NAME).stdout.startswith(ANN)
    rows = corrected.rows("author-works", author=ANN_BY_NAME)
    assert len(rows) == 3
    assert rows == corrected.rows("author-works", author=ANN)
    with corrected.serve() as server:
        for path, parameters in [("/resource", {"iri": ANN_BY_NAME}), ("/id/person/Ann_Test", {})]:
            assert "Title p" in server.get(path, params=parameters, headers={"Accept": "text/html"}).text
            assert f"<{ANN}> " in server.get(path, params=parameters, headers={"Accept": "application/n-triples"}).text


def test_affiliation_matches_whole_words_in_any_case(corrected):
    assert works(corrected, ROR, "dblp:hasSignature/op:institution") == ["n1"]
    assert DOI + "n1" in objects(corrected, ROR, "^op:institution")
    assert len(objects(corrected, ROR, "rdfs:label")) == 1


@pytest.mark.parametrize("work", ["10.5555/P", "https://doi.org/10.5555/p", "journals/test/P"])
def test_author_moves_one_signature_by_any_id_of_its_work(store, work):
    correct(store, f"author,{work}#1,{CY}")
    assert (works(store, CY), works(store, ANN), works(store, ANN_BY_NAME)) == (["p"], [], ["n1", "n2"])
    assert objects(store, CY, "foaf:name") == ["Ann Test"]


def test_author_wins_over_same_and_follows_it(store):
    correct(store, SAME, f"author,10.5555/n2#2,{CY}", f"same,{CY},{NEW_ORCID}")
    assert (works(store, ANN), works(store, NEW_ORCID)) == (["n1", "p"], ["n2"])


def test_same_joins_funders_and_venues(store):
    [funder], [venue] = (objects(store, DOI + "n1", link) for link in ("schema:funder", "dblp:publishedInStream"))
    correct(store, f"same,{funder},10.13039/000000000", f"same,{venue},journals/test")
    assert works(store, FUNDER, "schema:funder") == ["n1", "n2"]
    assert len(objects(store, FUNDER, "foaf:name")) == 1
    for link in ("dblp:publishedInStream", "swrc:journal"):
        assert works(store, JOURNAL, link) == ["n1", "p", "q"]


def test_same_rows_chain_and_may_point_against_the_rules(store):
    correct(store, SAME, f"same,{ANN},{BO}", f"same,{BO},{BOS_ORCID}")
    assert works(store, BOS_ORCID) == ["n1", "n2", "o", "p", "q"]


def test_an_object_that_the_store_does_not_hold_applies_at_once(store):
    done = correct(store, f"same,{ANN_BY_NAME},{NEW_ORCID}", f"same,{MINTED}organisation/Test_Trust,{ROR}")
    assert "warning" not in done.stderr
    assert (works(store, NEW_ORCID), works(store, ROR, "schema:funder")) == (["n1", "n2"], ["n1"])
    assert "https://dblp.org/rdf/schema#Person" in objects(store, NEW_ORCID, "a")


def test_rows_whose_subject_is_not_held_wait_with_a_warning(store):
    done = correct(
        store,
        f"same,{MINTED}person/Eve_Test,{ANN}",
        f"author,10.5555/later#2,{CY}",
        f"affiliation,Later Institute,{ROR}",
        f"author,10.5555/p#9,{CY}",
    )
    assert [line.split(": ")[1] for line in done.stderr.splitlines() if line.startswith("warning")] == [
        f"line {number}" for number in (2, 3, 4, 5)
    ]
    store.load(crossref("later", author=[author("Eve Test", affiliation="Later Institute"), author("Fay Test")]))
    assert objects(store, DOI + "later", "dblp:authoredBy|op:institution") == [ANN, CY, ROR]
    store.run("verify")


# The set


def test_the_summary_says_what_changed(store):
    summary = correct(store, SAME, SAME).stderr
    assert "1 correction: 1 new, 0 undone, 0 as before" in summary
    assert "people: 4 before, 3 now" in summary
    assert "4 corrections: 3 new, 0 undone, 1 as before" in correct(store, *EACH_ACTION).stderr
    assert "1 correction: 0 new, 3 undone, 1 as before" in correct(store, SAME).stderr


def test_taking_a_row_out_undoes_it(store, plain):
    correct(store, *EACH_ACTION)
    correct(store, *EACH_ACTION[1:])
    assert (works(store, ANN), works(store, CY)) == (["p"], ["n2"])
    correct(store)
    assert quads(store) == quads(plain)
    assert shown(store) == table()


def test_show_writes_a_file_that_gives_the_same_set(store, corrected):
    assert shown(corrected) == table(*EACH_ACTION)
    rows = [f'affiliation,"=1+1, ""Tests""",{ROR}', "author,10.5555/a<b>#c#2,1/3", f"same,issn 0000-0019,{JOURNAL}"]
    correct(store, *rows)
    written = shown(store)
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(written)) for cell in row)
    assert "0 new, 0 undone, 3 as before" in store.run("correct", "-", stdin=written).stderr


def test_corrections_outlive_a_refresh_a_backup_and_a_rebuild(store, tmp_path):
    correct(store, *EACH_ACTION)
    store.load(
        crossref("n1", "Corrected", month=2, author=[author("Ann Test")]), crossref("n3", author=[author("Ann Test")])
    )
    assert works(store, ANN) == ["n1", "n2", "n3", "p"]
    copy = Offprint(tmp_path / "copy", store.dblp_url)
    store.run("backup", copy.store)
    copy.run("rebuild")
    assert quads(copy) == quads(store)
    assert stats(copy)["corrections"] == 4


def test_corrections_follow_a_new_base_iri(store):
    correct(store, SAME)
    store.run("rebuild", "--base-iri", "https://example.org/id/")
    assert works(store, ANN) == ["n1", "n2", "p"]
    assert shown(store) == table(f"same,https://example.org/id/person/Ann_Test,{ANN}")


def convert(program, tmp_path, content, status=0):
    (path := tmp_path / "corrections.csv").write_text(content)
    return program.run("convert", "-", "--corrections", path, stdin=json_lines(RECORDS), status=status)


def test_convert_gives_what_load_and_correct_do(corrected, tmp_path):
    assert set(convert(corrected, tmp_path, table(*EACH_ACTION)).stdout.splitlines()) == quads(corrected)


def test_convert_writes_nothing_after_a_bad_row(offprint, tmp_path):
    done = convert(offprint, tmp_path, table("merge,1/1,1/2"), status=1)
    assert (done.stdout, "line 2" in done.stderr) == ("", True)


def test_convert_warns_of_a_row_that_applies_to_nothing(offprint, tmp_path):
    assert "warning: line 3" in convert(offprint, tmp_path, table(SAME, "same,9/9,1/1")).stderr


# The file

PLAIN = table(*EACH_ACTION)
CELLS = [line.split(",") for line in PLAIN.splitlines()]
SAVED_AS = {
    "semicolons, a BOM and CRLF": "\ufeff" + PLAIN.replace(",", ";").replace("\n", "\r\n"),
    "tabs in UTF-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "CR": PLAIN.replace("\n", "\r"),
    "capitals and spaces": "\n".join(f"{a.upper()} , {s} , {o} " for a, s, o in CELLS).replace("subject", "Subject"),
    "quoted cells": "\n".join(",".join(f'"{cell}"' for cell in row) for row in CELLS),
    "empty rows and comments": PLAIN.replace("\n", "\n,,\n\n# checked\n"),
    "a title above": "sep=,\nMy corrections,,\n\n" + PLAIN,
    "further columns in another order": "\n".join(f'"a\tnote, here",{o},{a},{s},' for a, s, o in CELLS),
    "two files joined": PLAIN + "\ufeff" + PLAIN,
    "short identifiers": table(
        f"same,<{ANN_BY_NAME}>,1/1",
        "different,0000-0000-0000-001x,pid:1/2",
        "author,doi:10.5555/N2 # 1,http://dblp.uni-trier.de/pid/1/3.html",
        "affiliation,Université Example,ror.org/0TEST0000",
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_set(store, form):
    store.run("correct", "-", stdin=SAVED_AS[form])
    assert shown(store) == PLAIN


def test_windows_1252_is_refused_until_it_is_named(store):
    assert "line 5: not UTF-8" in store.run("correct", "-", stdin=PLAIN.encode("cp1252"), status=1).stderr
    store.run("correct", "-", "--encoding", "windows-1252", stdin=PLAIN.encode("cp1252"))
    assert shown(store) == PLAIN


FAULTS = {
    "unknown action": (["merge,1/1,1/2"], [3], '"merge"'),
    "no object": (["same,1/1,"], [3], "object"),
    "a name for an identifier": (["same,Ann Test,1/1"], [3], '"Ann Test"'),
    "wrong check character": (["same,1/1,0000-0000-0000-0011"], [3], "0000-0000-0000-0011"),
    "two kinds": ([f"same,1/1,{ROR}"], [3], "person"),
    "a work for a person": (["same,10.5555/p,1/1"], [3], "a work"),
    "no reference": (["cites,10.5555/p,10.5555/q", "cites,10.5555/p#--,10.5555/q"], [3, 4], "text of a reference"),
    "stated and rejected": (["author,10.5555/p#1,1/1", "different,10.5555/p#1,1/1"], [4], "contradicts line 3"),
    "itself": ([f"same,1/1,{ANN}"], [3], "one identifier"),
    "no position": (["author,10.5555/p,1/1", "author,10.5555/p#0,1/1"], [3, 4], "position"),
    "a person for an institution": (["affiliation,Tests,1/1"], [3], "institution"),
    "no words": ([f"affiliation,--,{ROR}"], [3], "words"),
    "a comma without quotation marks": ([f"affiliation,Tests, Dept. of,{ROR}"], [3], "quotation mark"),
    "cycle": (["same,1/4,1/5", "same,1/5,1/6", "same,1/6,1/4"], [3, 4, 5], "cycle"),
    "two objects": ([f"same,{ANN_BY_NAME},1/2"], [3], "contradicts line 2"),
    "two people at a position": (["author,10.5555/p#1,1/2", "author,doi:10.5555/P#1,1/3"], [4], "contradicts line 3"),
    "two people at a position, by two ids of the work": (
        ["author,10.5555/p#1,1/2", "author,journals/test/P#1,1/3"],
        [4],
        "contradicts line 3",
    ),
    "same and different": ([f"different,1/1,{ANN_BY_NAME}"], [3], "contradicts line 2"),
    "same and different by a chain": (["same,1/4,1/1", f"different,1/4,{ANN_BY_NAME}"], [4], "contradicts lines 3, 2"),
    "after blank lines and a cell of two": (["", f'affiliation,"Two\nlines",{ROR}', "", "merge,1/1,1/2"], [7], "merge"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_row_is_named_by_its_line_and_nothing_changes(store, fault):
    rows, lines, cause = FAULTS[fault]
    named = [line for line in correct(store, SAME, *rows, status=1).stderr.splitlines() if line.startswith("line ")]
    assert [line.partition(":")[0] for line in named] == [f"line {number}" for number in lines]
    assert all(cause in line for line in named)
    assert shown(store) == table()


def test_an_open_quotation_in_a_note_does_not_swallow_the_rows_below(store):
    content = f'{HEADER},note\n{SAME},"not sure\n{EACH_ACTION[1]},\n'
    assert "line 2" in store.run("correct", "-", stdin=content, status=1).stderr


@pytest.mark.parametrize("content", ["", SAME, "action,subject\n", b"PK\3\4\0\0"])
def test_a_file_without_the_header_undoes_nothing(corrected, content):
    assert "action, subject and object" in corrected.run("correct", "-", stdin=content, status=1).stderr
    assert shown(corrected) == PLAIN


@pytest.mark.parametrize("arguments", [[], ["--show", "file.csv"]])
def test_correct_takes_a_file_or_show(plain, arguments):
    assert "Usage" in plain.run("correct", *arguments, status=2).stderr
