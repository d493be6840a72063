"""Stand-ins for Crossref, OpenAlex and DataCite, which refuse what the real ones do. docs/fetch.md has the facts.

As a program, it serves folders of JSON Lines without limits, for the benchmark.
"""

import base64
import contextlib
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote, urlencode

from support.stand_in import Held, Refusal, Reply, StandIn, around, encoded

KEY = "key-for-tests-0123456789"


def cursor_after(key):
    return base64.b64encode(f"after>>>{key}".encode()).decode()


def page_of(found, cursor, rows):
    """None for a cursor that this did not give."""
    after = ""
    if cursor:
        try:
            mark, after = base64.b64decode(cursor, validate=True).decode().split(">>>", 1)
        except ValueError:
            return None
        assert mark == "after"
    return sorted((held for held in found if held.key > after), key=lambda held: held.key)[:rows]


def last_part(address):
    return (address or "").rpartition("/")[2]


class Crossref(StandIn):
    """With `rate`, any request may come that often. Without, the limits are those of the public and the polite pool."""

    def __init__(self, records=(), rate=None, **options):
        self.rate, self.aliases, self.most_rows = rate, {}, 1000
        super().__init__(records, **options)

    def hold(self, record):
        people = record.get("author", []) + record.get("editor", [])
        bodies = [place for person in people for place in person.get("affiliation", [])] + record.get("funder", [])
        facets = {("orcid", last_part(person["ORCID"])) for person in people if "ORCID" in person}
        facets |= {("ror-id", last_part(id["id"])) for body in bodies for id in body.get("id", [])}
        facets |= {("issn", issn) for issn in record.get("ISSN", [])}
        facets |= {("funder", funder.get("DOI")) for funder in record.get("funder", [])}
        year = record.get("issued", {}).get("date-parts", [[0]])[0][0] or 0
        indexed = record.get("indexed", {}).get("date-time", "2020-01-01")[:10]
        return Held(record["DOI"].lower(), encoded(record), frozenset(facets), year, indexed)

    def limits(self, request):
        is_polite = "mailto" in request.parameters or "mailto:" in request.headers["User-Agent"]
        if self.rate:
            return SimpleNamespace(pool="plus", rate=self.rate, at_once=4)
        if is_polite:
            return SimpleNamespace(pool="polite", rate=3 if request.path == "/works" else 10, at_once=3)
        return SimpleNamespace(pool="public", rate=1 if request.path == "/works" else 5, at_once=1)

    def headers(self, request):
        limits = self.limits(request)
        return {
            "x-api-pool": limits.pool,
            "x-concurrency-limit": limits.at_once,
            "x-rate-limit-interval": "1s",
            "x-rate-limit-limit": limits.rate,
        }

    @staticmethod
    def refusal(status, kind, value, message):
        failure = "resource-failure" if status == 404 else "validation-failure"
        said = [{"type": kind, "value": value, "message": message}]
        return Refusal(Reply(status, encoded({"status": "failed", "message-type": failure, "message": said})))

    def answer(self, request):
        limits = self.limits(request)
        if self.is_too_fast(request, request.path == "/works", limits.rate, 1) or self.at_once > limits.at_once:
            return Reply(429)
        if request.line_bytes > 4096:
            return Reply(414)
        if request.path == "/works":
            return self.list(request.parameters)
        doi = request.path.removeprefix("/works/").lower()
        if doi in self.aliases:
            return Reply(301, headers={"location": f"/works/{quote(self.aliases[doi])}"})
        if doi not in self.held:
            return Reply(404, b"Resource not found.", {"content-type": "text/plain"})
        opening = b'{"status":"ok","message-type":"work","message-version":"1.0.0","message":'
        return Reply(body=opening + self.held[doi].text + b"}")

    def matching(self, text):
        filters = {}
        for part in filter(None, text.split(",")):
            name, _, value = part.partition(":")
            filters.setdefault(name, []).append(value)
        dois = {doi.lower() for doi in filters.pop("doi", [])}
        found = [self.held[doi] for doi in sorted(dois) if doi in self.held] if dois else list(self.held.values())
        bounds = {
            "from-pub-date": lambda held, value: held.year >= int(value[:4]),
            "until-pub-date": lambda held, value: held.year <= int(value[:4]),
            "from-index-date": lambda held, value: held.changed >= value,
            "until-index-date": lambda held, value: held.changed <= value,
        }
        for name, values in filters.items():
            if name in bounds:
                found = [held for held in found if bounds[name](held, values[0])]
            elif name == "issn" and not re.fullmatch(r"\d{4}-\d{3}[\dX]", values[0]):
                raise Refusal(Reply(500))
            elif name in ("orcid", "ror-id", "issn", "funder"):
                found = [held for held in found if any((name, value) in held.facets for value in values)]
            else:
                raise self.refusal(400, "filter-not-available", name, f"Filter {name} specified but there is no such")
        return found

    def list(self, parameters):
        rows, cursor = int(parameters.get("rows", 20)), parameters.get("cursor")
        if rows > 1000:
            raise self.refusal(400, "integer-not-valid", rows, "Integer must be less than or equal to 1000")
        if rows > self.most_rows:
            return Reply(500, encoded({"status": "error", "message": {"name": "ContentTooLongException"}}))
        found = self.matching(parameters.get("filter", ""))
        page = page_of(found, None if cursor == "*" else cursor, rows)
        if page is None:
            raise self.refusal(404, "cursor-invalid", cursor, "Cursor specified but it is invalid")
        message = {"facets": {}, "total-results": len(found), "items": "RECORDS", "items-per-page": rows}
        message["query"] = {"start-index": 0, "search-terms": None}
        if cursor:
            message["next-cursor"] = cursor_after(page[-1].key) if page else cursor
        envelope = {"status": "ok", "message-type": "work-list", "message-version": "1.0.0", "message": message}
        return Reply(body=around(envelope, [held.text for held in page]))


class OpenAlex(StandIn):
    """`spent` counts the day's lists. With `announces_budget` off, only a 429 tells that the budget is spent."""

    def __init__(self, records=(), is_limited=True, **options):
        self.is_limited, self.spent, self.budget, self.announces_budget = is_limited, 0, None, True
        self.by_doi, self.whole, self.merged, self.funders, self.expansion = {}, {}, {}, {}, set()
        super().__init__(records, **options)

    def hold(self, record):
        key, authors = last_part(record["id"]), record.get("authorships") or []
        source = (record.get("primary_location") or {}).get("source") or {}
        facets = {("authorships.author.orcid", last_part(one.get("author", {}).get("orcid"))) for one in authors}
        places = [place for one in authors for place in one.get("institutions") or []]
        facets |= {("authorships.institutions.ror", last_part(place.get("ror"))) for place in places}
        facets |= {("primary_location.source.issn", issn) for issn in source.get("issn") or []}
        facets |= {("funders.id", last_part(funder["id"])) for funder in record.get("funders") or []}
        if record.get("doi"):
            self.by_doi.setdefault(record["doi"].lower().removeprefix("https://doi.org/"), set()).add(key)
        self.whole[key] = listed = encoded(record)
        if len(authors) > 100:
            listed = encoded(record | {"authorships": authors[:100]})
        return Held(key, listed, frozenset(facets), record.get("publication_year") or 0, "")

    @staticmethod
    def key_of(request):
        return request.headers.get("Authorization", "").removeprefix("Bearer ") or request.parameters.get("api_key")

    def allowance(self, request):
        return self.budget or (10_000 if self.key_of(request) else 1000)

    def headers(self, request):
        if not self.announces_budget:
            return {}
        return {
            "x-ratelimit-limit": self.allowance(request),
            "x-ratelimit-remaining": max(self.allowance(request) - self.spent, 0),
            "x-ratelimit-onetime-remaining": 0,
            "x-ratelimit-reset": 41708,
        }

    @staticmethod
    def error(status, error, message, **headers):
        return Reply(status, encoded({"error": error, "message": message}), headers)

    def answer(self, request):
        key, parameters = self.key_of(request), request.parameters
        if ("Authorization" in request.headers or "api_key" in parameters) and key != KEY:
            return self.error(401, "Invalid or missing API key", "API key not found")
        if self.is_limited and self.is_too_fast(request, "any", 30 if key else 10, 1):
            return self.error(429, "Rate limit exceeded", "Too many requests a second", **{"retry-after": 1})
        if request.line_bytes > 8190:
            return self.error(400, "Bad Request", "Request Line is too large")
        if request.path.startswith("/works/"):
            return self.single(request.path.removeprefix("/works/"))
        if re.search("(from|to)_(updated|created)_date", parameters.get("filter", "")):
            return self.error(429, "Plan upgrade required", "This filter needs a paid plan")
        if parameters.get("cursor", "*") != "*" and not key:
            return self.error(401, "API key required for cursor paging", "Paging past the first page needs a key")
        with self.lock:
            self.spent += 1
            if self.is_limited and self.spent > self.allowance(request):
                return self.error(429, "Rate limit exceeded", "Insufficient budget", **{"retry-after": 41708})
        if request.path == "/funders":
            own = self.funders.get(parameters["filter"].removeprefix("ids.doi:"))
            results = [{"id": f"https://openalex.org/{own}"}] if own else []
            return Reply(body=encoded({"meta": {"count": len(results)}, "results": results}))
        return self.list(parameters) if request.path == "/works" else self.error(404, "Not Found", "No such route")

    def single(self, name):
        if name in self.merged:
            return Reply(301, headers={"location": f"https://api.openalex.org/works/{self.merged[name]}"})
        keys = self.by_doi.get(name.removeprefix("doi:").lower(), [name])
        key = next((key for key in sorted(keys) if key in self.held), None)
        return Reply(body=self.whole[key]) if key else self.error(404, "Not Found", "No such work")

    def matching(self, text):
        found = None
        for part in text.split(","):
            name, _, value = part.partition(":")
            values = value.split("|")
            if len(values) > 100:
                raise Refusal(self.error(400, "Invalid query parameters error.", "Maximum number of values exceeded"))
            if name == "doi":
                keys = {key for doi in values for key in self.by_doi.get(doi.lower(), [])}
                found = [self.held[key] for key in keys if key in self.held]
            elif name == "from_publication_date":
                found = [held for held in found if held.year >= int(value[:4])]
            elif name == "to_publication_date":
                found = [held for held in found if held.year <= int(value[:4])]
            elif name.startswith(("authorships.", "primary_location.", "funders.")):
                found = [held for one in values for held in self.having((name, last_part(one)))]
            else:
                raise Refusal(self.error(400, "Invalid query parameters error.", f"{name} is not a valid field"))
        return found

    def list(self, parameters):
        rows, cursor = int(parameters.get("per_page", 25)), parameters.get("cursor")
        found = self.matching(parameters["filter"])
        found = [held for held in found if parameters.get("corpus") == "all" or held.key not in self.expansion]
        page = page_of(found, None if cursor == "*" else cursor, rows)
        if rows > 100 or page is None:
            return self.error(400, "Pagination error.", "per_page or cursor is invalid")
        meta = {"count": len(found), "db_response_time_ms": 1, "page": None if cursor else 1, "per_page": rows}
        meta |= {"groups_count": None, "cost_usd": 0.0001}
        if cursor:
            meta["next_cursor"] = cursor_after(page[-1].key) if page else None
        return Reply(body=around({"meta": meta, "results": "RECORDS", "group_by": []}, [held.text for held in page]))


class DataCite(StandIn):
    """Its records are elements of `data`. With `forgets_cursors`, it takes every cursor for one it cannot decode."""

    def __init__(self, records=(), **options):
        self.forgets_cursors = False
        super().__init__(records, **options)

    def hold(self, record):
        about = record["attributes"]
        people = about.get("creators", [])
        ids = [id.get("nameIdentifier") for person in people for id in person.get("nameIdentifiers", [])]
        places = [place for person in people for place in person.get("affiliation", []) if isinstance(place, dict)]
        facets = {("user-id", last_part(id)) for id in ids}
        facets |= {("affiliation-id", last_part(place.get("affiliationIdentifier"))) for place in places}
        facets |= {("funder-id", last_part(one.get("funderIdentifier"))) for one in about.get("fundingReferences", [])}
        year, updated = int(about.get("publicationYear") or 0), about.get("updated", "2020-01-01")[:10]
        return Held(record["id"].lower(), encoded(record), frozenset(facets), year, updated)

    def answer(self, request):
        if self.is_too_fast(request, "any", 1000 if "@" in request.headers["User-Agent"] else 500, 300):
            return Reply(429)
        if request.path == "/dois":
            return self.list(request.parameters)
        held = self.held.get(request.path.removeprefix("/dois/").lower())
        if not held:
            return Reply(404, encoded({"errors": [{"status": "404", "title": "The resource doesn't exist."}]}))
        return Reply(body=b'{"data":' + held.text + b"}")

    def matching(self, parameters):
        if "ids" in parameters:
            return [self.held[doi] for doi in set(parameters["ids"].lower().split(",")) if doi in self.held]
        found = list(self.held.values())
        for name in set(parameters) & {"user-id", "affiliation-id", "funder-id"}:
            found = [held for held in found if (name, last_part(parameters[name])) in held.facets]
        for name, first, last in re.findall(r"(\w+):\[(\S+) TO (\S+)\]", parameters.get("query", "")):
            value = {"updated": lambda held: held.changed, "publicationYear": lambda held: str(held.year)}[name]
            found = [held for held in found if first <= value(held) and (last == "*" or value(held) <= last)]
        return found

    def list(self, parameters):
        rows, found = min(int(parameters.get("page[size]", 25)), 1000), self.matching(parameters)
        page = page_of(found, None if self.forgets_cursors else parameters.get("page[cursor]"), rows)
        page = page_of(found, None, rows) if page is None else page
        links = {"self": self.url + "/dois"}
        if len(page) == rows:
            kept = {name: value for name, value in parameters.items() if name not in ("user-id", "ids")}
            links["next"] = f"{self.url}/dois?" + urlencode(kept | {"page[cursor]": cursor_after(page[-1].key)})
        envelope = {"data": "RECORDS", "meta": {"total": len(found), "totalPages": -(-len(found) // rows)}}
        return Reply(body=around(envelope | {"links": links}, [held.text for held in page]))


class Registries(contextlib.ExitStack):
    """All three. Unless `crossref_rate` is None, Crossref allows more than the real one, so that tests are quick."""

    def __init__(self, crossref_rate=200, is_limited=True):
        super().__init__()
        self.crossref = self.enter_context(Crossref(rate=crossref_rate))
        self.openalex = self.enter_context(OpenAlex(is_limited=is_limited))
        self.datacite = self.enter_context(DataCite())
        self.all = {"crossref": self.crossref, "openalex": self.openalex, "datacite": self.datacite}
        self.urls = {name: service.url for name, service in self.all.items()}

    def clear_logs(self):
        for service in self.all.values():
            service.log.clear()


def serve(paths):
    """Prints the addresses, and serves until standard input closes. Each file's name starts with its source."""
    with Registries(crossref_rate=100_000, is_limited=False) as registries:
        for path in map(Path, paths):
            with path.open("rb") as lines:
                for line in lines:
                    registries.all[re.match("[a-z]+", path.name)[0]].add(json.loads(line))
        print(json.dumps(registries.urls), flush=True)
        sys.stdin.read()
        print(json.dumps({name: len(service.log) for name, service in registries.all.items()}))


if __name__ == "__main__":
    serve(sys.argv[1:])
