"""What research offices ask about: corresponding authors, fees, impact, licences, topics and goals."""

import pytest
from support.graphs import convert
from support.invented import DOI, crossref, objects, openalex

WORK = DOI + "a"
OPENALEX = "https://openalex.org/"
COMMONS = "https://creativecommons.org/"
DEPARTMENT, UNIVERSITY = "https://ror.org/0zzzzz192", "https://ror.org/05dxps055"


def authorship(number, *institutions, **members):
    person = {"id": f"{OPENALEX}A{number}", "display_name": f"Ann Test{number}"}
    return {"author": person, "institutions": institutions} | members


def institution(number, ror, *ancestors):
    lineage = [f"{OPENALEX}I{it}" for it in (number, *ancestors)]
    return {"id": lineage[0], "ror": ror, "display_name": f"Institution {number}", "lineage": lineage}


@pytest.mark.parametrize(
    ("flag", "listed"), [(True, []), (None, [OPENALEX + "A2"])], ids=["by its flag", "by the work's list"]
)
def test_corresponding_authors_and_their_institutions(offprint, flag, listed):
    byline = [
        authorship(1, institution(1, DEPARTMENT), is_corresponding=False),
        authorship(2, institution(2, UNIVERSITY), is_corresponding=flag),
    ]
    graph = convert(offprint, openalex(1, "a", authorships=byline, corresponding_author_ids=listed))
    graph.check(WORK, {"op:correspondingAuthor": OPENALEX + "A2", "op:correspondingInstitution": UNIVERSITY})
    assert graph.by_position(WORK, "op:corresponding") == [[], [True]]


def test_a_corresponding_author_outlives_a_merge_with_crossrefs_byline(offprint):
    byline = [authorship(1), authorship(2, is_corresponding=True)]
    people = [{"given": "Ann", "family": "Test1"}, {"given": "Ann", "family": "Test2"}]
    graph = convert(offprint, crossref("a", author=people), openalex(1, "a", authorships=byline))
    assert graph.by_position(WORK, "op:corresponding") == [[], [True]]


def test_lineage_leads_to_the_other_institutions_above(offprint):
    offprint.load(openalex(1, "a", authorships=[authorship(1, institution(1, DEPARTMENT, 2, 3))]))
    assert objects(offprint, DEPARTMENT, "op:lineage") == [OPENALEX + "I2", OPENALEX + "I3"]
    offprint.load(openalex(2, "b", authorships=[authorship(1, institution(2, UNIVERSITY, 3))]))
    assert objects(offprint, DEPARTMENT, "op:lineage") == [OPENALEX + "I3", UNIVERSITY]
    offprint.run("verify")


MEASURES = {
    "fees": (
        {
            "apc_list": {"value": 2000, "currency": "EUR", "value_usd": 2157},
            "apc_paid": {"value": 1500, "currency": "GBP", "value_usd": 1840},
        },
        {"op:listedFee": 2000, "op:listedFeeCurrency": "EUR", "op:listedFeeUsd": 2157}
        | {"op:paidFee": 1500, "op:paidFeeCurrency": "GBP", "op:paidFeeUsd": 1840},
    ),
    "impact": (
        {"fwci": 1.25, "citation_normalized_percentile": {"value": 0.875, "is_in_top_10_percent": False}},
        {"op:fwci": 1.25, "op:citationPercentile": 0.875},
    ),
    "nought is a value": (
        {"fwci": 0, "apc_list": {"value": 0, "currency": "USD", "value_usd": 0}},
        {"op:fwci": 0, "op:listedFee": 0, "op:paidFee": []},
    ),
    "unknown is absent": (
        dict.fromkeys(["fwci", "citation_normalized_percentile", "apc_list", "apc_paid", "best_oa_location"]),
        dict.fromkeys(["op:fwci", "op:citationPercentile", "op:listedFee", "op:paidFee", "op:licenseClass"], []),
    ),
    "the best open location": (
        {
            "primary_location": {"license": None, "version": "publishedVersion"},
            "best_oa_location": {"license": "cc-by-nc", "version": "acceptedVersion"},
        },
        {"op:openAccessLicense": "cc-by-nc", "op:openAccessVersion": "acceptedVersion"}
        | {"op:licenseClass": "cc-by-nc", "op:licenseTerms/op:licensedVersion": "am"},
    ),
    "goals": (
        {
            "sustainable_development_goals": [
                {"id": "https://metadata.un.org/sdg/14", "display_name": "Life below water"}
            ]
        },
        {"op:developmentGoal": "https://metadata.un.org/sdg/14", "op:developmentGoal/op:level": "goal"}
        | {"op:developmentGoal/rdfs:label": "Life below water"},
    ),
}


@pytest.mark.parametrize(("members", "expected"), MEASURES.values(), ids=MEASURES)
def test_openalex(offprint, members, expected):
    convert(offprint, openalex(1, "a", **members)).check(WORK, expected)


def topic(number, subfield):
    return {
        "id": f"{OPENALEX}T{number}",
        "display_name": f"Topic {number}",
        "subfield": {"id": f"{OPENALEX}subfields/{subfield}", "display_name": f"Subfield {subfield}"},
        "field": {"id": f"{OPENALEX}fields/17", "display_name": "Computer Science"},
        "domain": {"id": f"{OPENALEX}domains/3", "display_name": "Physical Sciences"},
    }


def test_every_topic_has_its_hierarchy(offprint):
    topics = [topic(10002, 1702), topic(10001, 1705)]
    graph = convert(offprint, openalex(1, "a", primary_topic=topics[0], topics=topics))
    graph.check(WORK, {"op:hasTopic": [it["id"] for it in topics], "op:primaryTopic/rdfs:label": "Topic 10002"})
    for it in topics:
        for steps, (level, concept) in enumerate({"topic": it, **{key: it[key] for key in list(it)[2:]}}.items()):
            above = "skos:broader/" * steps
            graph.check(it["id"], {above + "rdfs:label": concept["display_name"], above + "op:level": level})


def licence(address, version="vor", start=(2020, 1, 2)):
    return {"URL": address, "content-version": version, "start": {"date-parts": [start]}}


def test_each_licence_has_its_version_and_start(offprint):
    mining, embargoed = "https://www.elsevier.com/tdm/userlicense/1.0/", COMMONS + "licenses/by-nc-nd/4.0/"
    offprint.load(crossref("a", license=[licence(mining, "tdm"), licence(embargoed, "am", (2021, 1, 2))]))
    query = f"""SELECT * {{ <{WORK}> op:licenseTerms [ op:licenseAddress ?address ; op:licensedVersion ?version ;
        op:licenseStart ?start ; op:licenseClass ?class ] }} ORDER BY ?start"""
    assert offprint.rows(query) == [
        {"address": mining, "version": "tdm", "start": "2020-01-02", "class": "text-mining"},
        {"address": embargoed, "version": "am", "start": "2021-01-02", "class": "cc-by-nc-nd"},
    ]
    assert objects(offprint, WORK, "dcterms:license") == [embargoed, mining]


CLASSES = {
    "http://creativecommons.org/licenses/by/3.0/igo/legalcode": "cc-by",
    **{f"{COMMONS}licenses/{terms}/4.0/": f"cc-{terms}" for terms in ("by-sa", "by-nd", "by-nc", "by-nc-sa")},
    COMMONS + "licenses/by-nc-nd/4.0/deed.de": "cc-by-nc-nd",
    COMMONS + "publicdomain/zero/1.0/": "public-domain",
    COMMONS + "publicdomain/mark/1.0/": "public-domain",
    "http://www.springer.com/tdm": "text-mining",
    "http://doi.wiley.com/10.1002/tdm_license_1.1": "text-mining",
    "https://www.acm.org/publications/policies/copyright_policy#Background": "other",
    "https://press.example.cc/terms-by-country": "other",
}


@pytest.fixture(scope="module")
def licensed(new_offprint):
    program = new_offprint()
    program.load(*(crossref(at, license=[licence(address)]) for at, address in enumerate(CLASSES)))
    return program


@pytest.mark.parametrize(("address", "expected"), CLASSES.items())
def test_a_licence_has_a_class(licensed, address, expected):
    assert objects(licensed, address, "^dcterms:license/op:licenseClass") == [expected]


def test_coverage_tells_open_licences_from_publishers_terms(offprint):
    by, mining = licence(COMMONS + "licenses/by/4.0/"), licence("http://www.springer.com/tdm", "tdm")
    offprint.load(
        crossref("none"),
        crossref("mining", license=[mining]),
        crossref("own", license=[licence("https://example.org/terms")]),
        crossref("both", license=[mining, by, by | {"content-version": "am"}]),
        openalex(1, best_oa_location={"license": "cc0"}),
        openalex(2, best_oa_location={"license": "publisher-specific-oa"}),
    )
    works = {row["fact"]: row["works"] for row in offprint.rows("coverage")}
    assert (works["licence"], works["open licence"]) == (5, 2)
