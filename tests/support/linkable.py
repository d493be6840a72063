"""Made-up records that have one link of each kind in them."""

from support.invented import author, crossref, dblp_hit
from support.registers import FUNDER, body, notice, retractions

TITLE = "Sparse tests of nested sets in practice"
PLACE = {"container-title": ["Journal of Applied Tests"], "volume": "31", "page": "410-419"}
AFFILIATION = "=Dept. of Tests, North Univ., Testville, Canada"
REFERENCE = "Testwood Z, 2020, J APPL TESTS, V31, P410"
PAIR = [author("Zelda Testwood", affiliation=AFFILIATION), author("Wei Wang")]


def typed(number, title=TITLE, **members):
    """An entry of somebody's library, which has a PubMed id and no DOI."""
    entry = {"id": f"key{number}", "PMID": str(number), "type": "article-journal", "title": title}
    return (
        entry | {"author": [{"family": "Testwood", "given": "Z."}, {"family": "Wang", "given": "W."}]} | PLACE | members
    )


RECORDS = [
    body(2, "North University"),
    body(5, "Testwood Memorial Trust", funder=["5"]),
    crossref("article", TITLE, author=PAIR, ISSN=["1111-1119"], **PLACE, funder=[{"DOI": FUNDER + "5"}]),
    typed(1, keyword="from the copy"),
    crossref("preprint", TITLE, author=PAIR[:1], type="posted-content", subtype="preprint"),
    crossref("erratum", f"Erratum: {TITLE}", author=PAIR[:1], **PLACE | {"page": "900"}),
    dblp_hit("journals/tests/K1", {"1/zelda": "Zelda Testwood", "1/wei": "Wei Wang 0001"}, "known"),
    crossref(
        "citing", author=[], reference=[{"unstructured": REFERENCE}], funder=[{"name": "Testwood Memorial Trust"}]
    ),
    crossref("stranger", author=[author("Wei Wang")]),
]
RETRACTIONS = retractions(notice("article"))
