"""Eight made-up works whose answers can be worked out by eye.

The first has several of everything (sources, authors, affiliations, funders, awards, licences), and its
funder has two names, so a join that multiplies shows in every count that it is part of.
"""

from support.invented import crossref, openalex

ANN = "https://orcid.org/0000-0002-1825-0097"
NORTH, SOUTH = "https://ror.org/0zzzzz192", "https://ror.org/0zzzzz289"
ALPHA = "https://doi.org/10.13039/555500001"
ISSN = "1234-5679"

AT_NORTH = {"name": "North University", "id": [{"id": NORTH, "id-type": "ROR"}]}
AT_SOUTH = {"name": "South Institute", "id": [{"id": SOUTH, "id-type": "ROR"}]}
JOURNAL = {"container-title": ["Journal of Tests"], "ISSN": [ISSN]}


def person(given, *affiliations, orcid=None):
    places = [{"name": place} if isinstance(place, str) else place for place in affiliations]
    return {"given": given, "family": "Test", "ORCID": orcid, "affiliation": places}


def work(suffix, title, year, authors, cites="", count=None, **members):
    """Each letter of `cites` is a cited work; `?` is a reference with no identifier."""
    references = [{"unstructured": "A talk"} if cited == "?" else {"DOI": f"10.5555/{cited}"} for cited in cites]
    facts = {"author": authors, "issued": {"date-parts": [[year]]}, "reference": references}
    return crossref(suffix, title, **facts, **{"is-referenced-by-count": count}, **members)


def alpha(name, *awards):
    return {"DOI": ALPHA.removeprefix("https://doi.org/"), "name": name, "award": awards}


RECORDS = [
    work(
        "a",
        "Graph queries",
        2018,
        [person("Ann", AT_NORTH, "Old Mill Lab", orcid=ANN), person("Bob", AT_NORTH), person("Cyd", AT_SOUTH)],
        cites="xyr",
        count=10,
        funder=[alpha("Alpha Fund", "AF-100", "AF-200"), {"name": "Beta Trust", "award": ["BT-100"]}],
        license=[{"URL": "https://example.org/one"}, {"URL": "https://example.org/two"}],
        page="1-9",
        publisher="Test Press",
        **JOURNAL,
    ),
    openalex(1, "a", is_retracted=False, open_access={"oa_status": "gold"}),
    work(
        "b",
        "Graph queries at scale",
        2020,
        [person("Ann", "Dept. of Tests, North University", orcid=ANN), person("Bob", "West College")],
        cites="axyr?",
        count=2,
        funder=[alpha("The Alpha Foundation", "af 100")],
        **JOURNAL,
    ),
    work("c", "Zoë's trees", 2022, [person("Ann", orcid=ANN)], "axs", 2, **{"container-title": ["Tree Letters"]}),
    work(
        "d",
        "Graph Queries!",
        2017,
        [person("Bob"), person("Cyd"), person("Dee", AT_NORTH)],
        type="posted-content",
        relation={"is-preprint-of": [{"id": "10.5555/a", "id-type": "doi"}]},
    ),
    # This Ann Test has no ORCID.
    work("e", "Graph colours", 2020, [person("Ann", "Far Academy"), person("Eve")], funder=[alpha("Alpha Fund")]),
    work("r", "Graph queries", 2018, [person("Fay")], count=1),
    work("n", "A notice", 2019, [], cites="r", **{"update-to": [{"type": "retraction", "DOI": "10.5555/r"}]}),
    work("s", "RETRACTED: Warm trees", None, [person("Fay")]),
]
