"""The records behind the site's tests: those of small_library.py, and one more for each further kind of page."""

from urllib.parse import quote, urlencode

from support.invented import author, crossref, openalex
from support.registers import FUNDER, body, ror
from support.small_library import RECORDS as SMALL_LIBRARY

# An agency that funds one work and is the home of another, and a part of it.
AGENCY, PART = ror(1), ror(2)
AT_AGENCY = {"name": "Agency of Testing", "id": [{"id": AGENCY, "id-type": "ROR"}]}
AT_PART = {"name": "Office of Trials", "id": [{"id": PART, "id-type": "ROR"}]}
PAT = "person/Pat_Test"

REPORTS = [
    crossref(f"p{year}", f"Report {year}", author=[author("Pat Test")], issued={"date-parts": [[year]]})
    for year in range(1990, 2015)
]
OTHERS = [
    body(1, "Agency of Testing", acronym="AOT", funder=["1"]),
    body(2, "Office of Trials", parent=1),
    crossref(
        "sandwich",
        "Sandwiches in C++",
        author=[author("Ida Test") | {"affiliation": [AT_AGENCY]}],
        editor=[author("Pat Test")],
        abstract="Bread comes first. " * 12 + "Then we measure the mustard between slices. " + "Bread is last. " * 12,
        subject=["Lunch", "Compilers"],
        type="proceedings-article",
        event={"name": "Conference on Lunch", "location": "Testville"},
        issued={"date-parts": [[2016]]},
    ),
    crossref(
        "compilers",
        "Compilers of C",
        author=[author("Ida Test") | {"affiliation": [AT_PART]}, author("Jo Test")],
        subject=["lunch", "Compilers", "Loops"],
        funder=[{"DOI": FUNDER + "1", "name": "Agency of Testing", "award": ["T-7"]}],
        issued={"date-parts": [[2016]]},
    ),
    openalex(2, "compilers", open_access={"oa_status": "green"}, primary_topic={"display_name": "Translation"}),
    # This funder has only the agency's acronym for a name.
    crossref("acronym", "Paid for", author=[], funder=[{"name": "AOT"}], issued={"date-parts": [[2016]]}),
]
RECORDS = [*SMALL_LIBRARY, *REPORTS, *OTHERS]


def resource(identifier):
    return f"/resource?iri={quote(identifier, safe='')}"


def address(path, **arguments):
    """A list repeats its parameter, and `from_` is `from`."""
    return f"{path}?{urlencode({name.rstrip('_'): value for name, value in arguments.items()}, doseq=True)}"
