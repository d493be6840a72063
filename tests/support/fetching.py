"""What the tests of `fetch` share: made-up records, and a program whose services are stand-ins."""

import csv
import datetime
import io
import subprocess

from support.program import Offprint
from support.registries import KEY

ORCID = "0000-0002-1825-0097"
ROR = "02y72wh86"
ISSN = "0003-987X"
FUNDER = "10.13039/100000001"
WITH_KEY = {"OPENALEX_API_KEY": KEY}


def now():
    return datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def doi(number):
    return f"10.5555/w{number}"


def in_crossref(number, year=2020, **members):
    """Everything about it matches no target, unless `members` say so."""
    record = {"DOI": doi(number), "type": "journal-article", "title": [f"Work {number}"]}
    return record | {"issued": {"date-parts": [[year]]}, "indexed": {"date-time": "2021-01-01T00:00:00Z"}} | members


def in_openalex(number, year=2020, authors=1, orcid=None, ror=None, **members):
    def authorship(position):
        author = {"id": f"https://openalex.org/A{position + 1}", "display_name": f"Ann Test{position}"}
        place = "first" if position == 0 else "last" if position == authors - 1 else "middle"
        institutions = [{"ror": f"https://ror.org/{ror}", "display_name": "Test University"}] if ror else []
        author["orcid"] = f"https://orcid.org/{orcid}" if orcid and position == 0 else None
        return {"author_position": place, "author": author, "institutions": institutions}

    record = {"id": f"https://openalex.org/W{1_000_000 + number}", "doi": f"https://doi.org/{doi(number)}"}
    record |= {"title": f"Work {number}", "type": "article", "publication_year": year}
    return record | {"updated_date": "2021-01-01T00:00:00", "authorships": [*map(authorship, range(authors))]} | members


def in_datacite(number, year=2020, orcid=None, **members):
    ids = [{"nameIdentifier": f"https://orcid.org/{orcid}", "nameIdentifierScheme": "ORCID"}] if orcid else []
    attributes = {"doi": doi(number), "titles": [{"title": f"Data {number}"}], "publicationYear": year}
    attributes |= {"creators": [{"name": "Test, Ann", "nameIdentifiers": ids}], "updated": "2021-01-01T00:00:00Z"}
    attributes |= {"types": {"resourceTypeGeneral": "Dataset"}} | members
    return {"id": attributes["doi"], "type": "dois", "attributes": attributes}


def by(orcid=None, ror=None):
    """Crossref's `author`."""
    author = {"given": "Ann", "family": "Test0"} | ({"ORCID": f"https://orcid.org/{orcid}"} if orcid else {})
    return [author | {"affiliation": [{"id": [{"id": f"https://ror.org/{ror}", "id-type": "ROR"}]}] if ror else []}]


class Fetching(Offprint):
    def __init__(self, program, registries):
        super().__init__(program.store, program.dblp_url)
        self.apis |= registries.urls

    def fetch(self, *arguments, status=0, env=WITH_KEY, **options):
        return self.run("fetch", *arguments, status=status, env=env, **options)

    def start(self, *arguments, env=WITH_KEY):
        command, pipe = self.command("fetch", *arguments), subprocess.PIPE
        return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=self.environment(env))

    def listed(self):
        return {row["target"]: row for row in csv.DictReader(io.StringIO(self.fetch("--list").stdout))}

    def titles(self):
        return self.values("SELECT ?title { ?work a dblp:Publication ; dc:title ?title }")

    def dois(self):
        return set(self.values("SELECT ?doi { ?work a dblp:Publication ; op:doi ?doi }"))

    def graph(self):
        return self.run("dump").stdout
