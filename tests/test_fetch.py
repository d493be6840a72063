"""`fetch`: what each kind of target brings, and how a store is kept up to date."""

import json

import openpyxl
import pytest
from support.fetching import FUNDER, ISSN, ORCID, ROR, by, doi, in_crossref, in_datacite, in_openalex, now
from support.stand_in import Reply


def dois(*numbers):
    return set(map(doi, numbers))


def paths(service):
    return [request.path for request in service.log]


def test_dois_give_the_graph_that_loading_their_records_does(fetching, registries, new_offprint):
    crossref, openalex, datacite = [in_crossref(1), in_crossref(2)], [in_openalex(2), in_openalex(3)], [in_datacite(3)]
    registries.crossref.add(*crossref, in_crossref(9))
    registries.openalex.add(*openalex, in_openalex(9))
    registries.datacite.add(*datacite, in_datacite(1))
    done = fetching.fetch("10.5555/W1", "doi:10.5555/w2", "https://doi.org/10.5555%2Fw3")
    loaded = new_offprint()
    loaded.load(*crossref, *openalex, *datacite)
    assert fetching.graph() == loaded.run("dump").stdout
    assert "Found 3 of 3 DOIs" in done.stderr and "3 new works; 5 new records" in done.stderr
    assert [request.parameters["ids"] for request in registries.datacite.log] == [doi(3)]


def test_each_identifier_that_no_source_knows_is_named(fetching, registries):
    registries.crossref.add(in_crossref(1))
    done = fetching.fetch(doi(1), doi(2), ORCID, FUNDER, status=3)
    assert done.stdout.split() == [doi(2), ORCID, FUNDER]
    assert fetching.dois() == dois(1)
    assert [row["state"] for row in fetching.listed().values()] == ["fetched", "unknown", "unknown", "unknown"]


def test_an_alias_is_followed_in_every_source_and_only_once(fetching, registries):
    registries.crossref.add(in_crossref(1, aliases=[doi(2)]))
    registries.crossref.aliases[doi(2)] = doi(1)
    registries.openalex.add(in_openalex(1))
    assert f"{doi(2)} was fetched as {doi(1)}" in fetching.fetch(doi(2)).stderr
    assert fetching.values("SELECT DISTINCT ?source { ?record op:source ?source }") == ["crossref", "openalex"]
    assert registries.datacite.log == []
    registries.clear_logs()
    fetching.fetch()
    assert [request.parameters["filter"].split(",")[0] for request in registries.crossref.log] == [f"doi:{doi(1)}"]


ODD_DOIS = ["10.5555/a,b", "10.5555/a|b", "10.5555/a+b", "10.5555/a&b=c", "10.5555/a#b?c", "10.5555/50%25", "10.5555/é"]
ODD_DOIS += ["10.5555/(sici)1:2<3::a>3.0.co;2-#", "10.5555/stop.", "10.5555/a/../b", "10.5555/" + "long" * 300]


def test_dois_with_odd_characters_reach_every_source_whole(fetching, registries):
    for number, odd in enumerate(ODD_DOIS):
        registries.crossref.add(in_crossref(number, DOI=odd))
        registries.openalex.add(in_openalex(number, doi=odd))
    done = fetching.fetch("-", stdin="\n".join(ODD_DOIS))
    assert fetching.dois() == set(ODD_DOIS)
    assert f"{2 * len(ODD_DOIS)} new records" in done.stderr
    assert registries.crossref.statuses() | registries.openalex.statuses() == {200}


def test_a_sentences_full_stop_is_no_part_of_a_doi(fetching, registries):
    registries.crossref.add(in_crossref(1))
    registries.datacite.add(in_datacite(2))
    fetching.fetch(doi(1) + ".", doi(2) + ".")
    assert fetching.dois() == dois(1, 2)


def test_many_misses_go_to_datacite_before_crossref_is_asked_singly(fetching, registries):
    registries.datacite.add(*map(in_datacite, range(150)))
    fetching.fetch(*map(doi, range(151)), status=3)
    assert paths(registries.crossref) == ["/works"] * 4 + [f"/works/{doi(150)}"]
    assert len(fetching.dois()) == 150


def test_a_byline_that_a_list_cut_is_fetched_whole(fetching, registries):
    registries.openalex.add(in_openalex(1, authors=130, ror=ROR), in_openalex(2, authors=99, ror=ROR))
    for target in (ROR, doi(1)):
        fetching.fetch(target)
        assert fetching.values("SELECT ?count { ?work dblp:numberOfCreators ?count }") == [99, 130]
        assert fetching.values("SELECT ?work { ?work op:authorsTruncated true }") == []
    assert [path for path in paths(registries.openalex) if path != "/works"] == ["/works/W1000001"] * 2


def test_a_doi_is_found_outside_openalexs_core_and_among_its_twins(fetching, registries):
    twins = [in_openalex(500 + number, doi=f"https://doi.org/{doi(number)}") for number in range(5)]
    registries.openalex.add(*map(in_openalex, range(100)), *twins)
    registries.openalex.expansion.add("W1000007")
    assert "105 new records" in fetching.fetch(*map(doi, range(100)), "--from", "openalex").stderr
    assert registries.crossref.log == registries.datacite.log == []


LISTS = {
    f"https://orcid.org/{ORCID}": ({"author": by(orcid=ORCID)}, {"orcid": ORCID}),
    f"https://ror.org/{ROR}": ({"author": by(ror=ROR)}, {"ror": ROR}),
    "0003987x": ({"ISSN": [ISSN]}, {"primary_location": {"source": {"issn": [ISSN], "display_name": "Tests"}}}),
    FUNDER: ({"funder": [{"DOI": FUNDER, "name": "A Fund"}]}, {"funders": [{"id": "https://openalex.org/F1"}]}),
}


@pytest.mark.parametrize("target", LISTS)
def test_a_list_brings_its_works_with_the_record_of_every_source(fetching, registries, target):
    crossrefs, openalexs = LISTS[target]
    registries.openalex.funders[FUNDER] = "F1"
    registries.crossref.add(in_crossref(1, **crossrefs), in_crossref(2), in_crossref(7, 2018, **crossrefs))
    registries.openalex.add(in_openalex(1), *(in_openalex(n, **openalexs) for n in (2, 3)))
    registries.openalex.add(in_openalex(4, doi=None, **openalexs), in_openalex(8, 2022, **openalexs), in_openalex(9))
    registries.datacite.add(in_datacite(3))
    done = fetching.fetch(target, "--years", "2019-2021")
    assert fetching.titles() == ["Data 3", "Work 1", "Work 2", "Work 4"]
    assert "Found 4 works of" in done.stderr and "7 new records" in done.stderr
    assert set(paths(registries.crossref)) == {"/works"}
    assert " in 2019-2021." in fetching.fetch(target).stderr
    assert fetching.dois() == dois(1, 2, 3)
    fetching.fetch(target, "--years", "all")
    assert fetching.dois() == dois(1, 2, 3, 7, 8)
    assert "Found 1 work of" in fetching.fetch(target, "--years", "2022").stderr


def test_what_an_institution_only_funded_is_not_its_work(fetching, registries):
    funded = {"funder": [{"name": "Test University", "id": [{"id": f"https://ror.org/{ROR}", "id-type": "ROR"}]}]}
    registries.crossref.add(in_crossref(1, **funded), in_crossref(2, author=by(ror=ROR), **funded))
    assert "only funded" in fetching.fetch(ROR).stderr
    assert fetching.dois() == dois(2)


def test_long_lists_are_announced_and_read_to_their_ends(fetching, registries):
    registries.crossref.add(*(in_crossref(number, author=by(orcid=ORCID)) for number in range(2000)))
    registries.openalex.add(*(in_openalex(number, orcid=ORCID) for number in range(2000, 2250)))
    registries.datacite.add(*(in_datacite(number, orcid=ORCID) for number in range(3000, 4001)), in_datacite(5000))
    done = fetching.fetch(ORCID, "--from", "crossref,openalex", "--from", "datacite")
    assert fetching.dois() == dois(*range(2250), *range(3000, 4001))
    assert f"Crossref lists 2,000 works of ORCID {ORCID}" in done.stderr and "OpenAlex lists 250" in done.stderr
    assert all("user-id" in request.parameters or "ids" in request.parameters for request in registries.datacite.log)


def test_without_a_key_it_does_what_it_can_and_says_what_a_key_adds(fetching, registries):
    registries.openalex.add(*(in_openalex(number, ror=ROR) for number in range(250)))
    registries.crossref.add(in_crossref(249, author=by(ror=ROR)))
    done = fetching.fetch(ROR, env={"OPENALEX_API_KEY": " "}, status=3)
    assert fetching.dois() == dois(*range(100), 249)
    assert "100 of its 250 works" in done.stderr and "openalex.org/settings/api" in done.stderr
    assert registries.openalex.statuses() == {200} and fetching.listed()[ROR]["state"] == "partial"
    assert "OPENALEX_API_KEY" in fetching.fetch(env={}, status=3).stderr
    assert "OPENALEX_API_KEY" not in fetching.fetch().stderr
    assert fetching.dois() == dois(*range(250))


def test_a_workbook_gives_its_dois_and_not_their_journals(fetching, registries, tmp_path):
    registries.crossref.add(*(in_crossref(number, ISSN=[ISSN]) for number in range(4)))
    book = openpyxl.Workbook()
    rows = [["Reading list, 2019-2024"], [], [None, "Title", "ISSN", "Link"], [None, "One", ISSN, f"doi.org/{doi(1)}"]]
    for row in [*rows, [None, "A book", None, "n/a"], [None, "Mistyped", ISSN, "10.5555"]]:
        book.active.append(row)
    book.create_sheet("More").append([7, f" {doi(2)} "])
    book.save(tmp_path / "list.xlsx")
    done = fetching.fetch(tmp_path / "list.xlsx", status=3)
    assert fetching.dois() == dois(1, 2)
    assert 'list.xlsx!Sheet:6: "10.5555" is no DOI' in done.stderr and "no identifier in line 5" in done.stderr
    assert '"ISSN" are passed over' in done.stderr
    fetching.fetch(tmp_path / "list.xlsx", "--column", "issn")
    assert fetching.dois() == dois(0, 1, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_sheet_is_read_however_it_was_saved(fetching, registries, tmp_path, encoding):
    registries.crossref.add(in_crossref(1), in_crossref(2))
    (tmp_path / "list.csv").write_bytes(f"sep=;\r\nTitel;DOI\r\nÜber;{doi(1)}\r\nB;{doi(2)}\r\n".encode(encoding))
    fetching.fetch(tmp_path / "list.csv")
    assert fetching.dois() == dois(1, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing has been fetched"),
        (["0000-0002-1825-0098"], "no ORCID"),
        (["https://ror.org/02y72wh87"], "no ROR id"),
        (["missing-refs"], "did you mean missing-references"),
        ([doi(1), "--years", "2020"], "--years"),
        ([doi(1), "--limit", "5"], "--limit"),
        ([ISSN, "--from", "datacite"], "--from"),
        ([doi(1), "--api", "scopus=http://127.0.0.1"], "crossref, openalex"),
    ],
)
def test_wrong_usage_asks_nobody_and_makes_no_store(fetching, registries, arguments, message):
    assert message in fetching.fetch(*arguments, status=2).stderr
    assert not fetching.store.exists() and all(service.log == [] for service in registries.all.values())


@pytest.mark.parametrize("text", [f"{doi(1)}\n", f"doi\n{doi(1)}\n", f'["{doi(1)}"]', f"Ann,{ORCID}\n"])
def test_loading_a_list_of_identifiers_says_to_fetch(offprint, tmp_path, text):
    (tmp_path / "dois.txt").write_text(text)
    assert "offprint fetch" in offprint.run("load", tmp_path / "dois.txt", status=3).stderr


def test_missing_references_are_fetched_most_cited_first(fetching, registries):
    cited = {1: [10, 11, 12, 2], 2: [10, 11, 12], 3: [10, 11, 13, 2], 4: [10, 2]}
    fetching.load(*(in_crossref(n, reference=[{"DOI": doi(other)} for other in cited[n]]) for n in cited))
    fetching.load(*(in_openalex(n, referenced_works=["https://openalex.org/W1000020"]) for n in (5, 6)))
    registries.crossref.add(*map(in_crossref, (11, 12, 13, 20)))
    registries.openalex.add(in_openalex(20))
    assert fetching.fetch("missing-references", "--limit", 2, status=3).stdout.split() == [doi(10)]
    assert fetching.dois() == dois(*range(1, 7), 11)
    fetching.fetch()
    assert "3 new records" in fetching.fetch("missing-references", "--limit", 2).stderr
    assert fetching.dois() == dois(*range(1, 7), 11, 12, 20)
    fetching.fetch("missing-references")
    assert "Nothing to fetch" in fetching.fetch("missing-references").stderr
    fetching.fetch("--forget", "missing-references")
    assert fetching.listed() == {}


def generations(program):
    return sorted(path.name for path in (program.store / "generations").iterdir())


def test_an_update_without_news_is_silent_and_rewrites_nothing(fetching, registries):
    registries.crossref.add(in_crossref(1), in_crossref(2, author=by(orcid=ORCID)))
    registries.openalex.add(in_openalex(1), in_openalex(2, orcid=ORCID))
    registries.datacite.add(in_datacite(3))
    fetching.fetch(doi(1), doi(3), doi(4), ORCID, status=3)
    before = generations(fetching)
    registries.clear_logs()
    done = fetching.fetch()
    assert (done.stdout, done.stderr, generations(fetching)) == ("", "", before)
    whole = [request.target for request in registries.crossref.log if "from-index-date" not in request.target]
    assert len(registries.crossref.log) == 4 and all(doi(4) in target for target in whole)


def test_an_update_brings_what_is_new_and_what_changed(fetching, registries):
    registries.crossref.add(in_crossref(1), in_crossref(2, author=by(orcid=ORCID)))
    registries.openalex.add(in_openalex(5, orcid=ORCID), in_openalex(6, orcid=ORCID))
    registries.datacite.add(in_datacite(3))
    fetching.fetch(doi(1), doi(3), doi(4), ORCID, status=3)
    fresh = {"indexed": {"date-time": now()}}
    registries.crossref.add(in_crossref(1, title=["Mended 1"], **fresh), in_crossref(4))
    registries.crossref.add(in_crossref(7, author=by(orcid=ORCID), **fresh))
    registries.openalex.add(in_openalex(5, orcid=ORCID, title="Mended 5"), in_openalex(6, title="Another's"))
    registries.datacite.add(in_datacite(3, titles=[{"title": "Mended 3"}], updated=now()))
    assert "2 new works; 2 new records and 4 changed" in fetching.fetch().stderr
    assert fetching.titles() == ["Another's", "Mended 1", "Mended 3", "Mended 5", "Work 2", "Work 4", "Work 7"]
    fetching.run("verify")


def test_what_openalex_merged_or_deleted_is_not_counted_on(fetching, registries):
    registries.openalex.add(*(in_openalex(number, ror=ROR, doi=None) for number in (1, 2, 3)))
    fetching.fetch(ROR)
    del registries.openalex.held["W1000001"], registries.openalex.held["W1000002"]
    registries.openalex.merged["W1000002"] = "W1000003"
    assert "Dropped 2 records" in fetching.fetch().stderr
    assert fetching.titles() == ["Work 3"] and fetching.listed()[ROR]["works"] == "1"


def test_a_wrong_address_drops_nothing(fetching, registries):
    registries.openalex.add(in_openalex(1, doi=None), in_openalex(2))
    fetching.fetch("W1000001", doi(2), "--from", "openalex")
    registries.openalex.fault = lambda _: Reply(404)
    assert "no lists at this address" in fetching.fetch(status=1).stderr
    assert fetching.titles() == ["Work 1", "Work 2"]


def test_a_removed_work_comes_back_only_when_it_is_named(fetching, registries):
    registries.crossref.add(in_crossref(1))
    registries.openalex.add(in_openalex(1, orcid=ORCID), in_openalex(2, orcid=ORCID))
    fetching.fetch(ORCID)
    fetching.run("remove", doi(1))
    fetching.fetch()
    assert fetching.dois() == dois(2)
    assert "2 new records" in fetching.fetch(doi(1)).stderr


def test_targets_are_listed_and_forgotten_and_outlive_a_backup(fetching, registries, tmp_path):
    registries.crossref.add(*(in_crossref(number, ISSN=[ISSN] * (number == 3)) for number in (1, 2, 3)))
    file = tmp_path / "dois.txt"
    file.write_text(f'"{doi(1)}",\n"{doi(2)}",\n')
    fetching.fetch(file, doi(2), ISSN, "--years", "2020-", "--from", "crossref")
    file.unlink()
    fetching.run("rebuild")
    fetching.run("backup", tmp_path / "copy")
    fetching.store = tmp_path / "copy"
    listed = fetching.listed()
    assert list(listed[ISSN].values()) == [ISSN, "ISSN", "crossref", "2020-", "fetched", "1", now()[:10], ""]
    assert listed[doi(1)]["givenBy"] == str(file)
    assert "not among the targets" in fetching.fetch("--forget", ISSN, ORCID, status=1).stderr
    fetching.fetch("--forget", file, ISSN.replace("-", ""))
    assert list(fetching.listed()) == [doi(2)] and fetching.dois() == dois(1, 2, 3)
    registries.clear_logs()
    fetching.fetch()
    assert json.dumps([request.target for request in registries.crossref.log]).count("10.5555") == 1
    assert len(registries.crossref.log) == 1 and registries.openalex.log == []
