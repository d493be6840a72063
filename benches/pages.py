"""Times each kind of page, on the store's heaviest subjects, beside /health."""

import argparse
import contextlib
import http.client
import json
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlencode

DBLP = "https://sparql.dblp.org/sparql"
TARGET_MS = 100
# For a network or a report.
LONG_TARGET_MS = 1000

# The thing that matches a pattern most often has the most to show.
HEAVIEST = {
    "Work with the most references": "?thing cito:cites ?other",
    "Work with the most authors": "?thing dblp:authoredBy ?other",
    "Work cited most": "?other cito:cites ?thing . ?thing a dblp:Publication",
    "Person with the most works": "?other dblp:authoredBy ?thing",
    "Venue with the most works": "?other dblp:publishedInStream ?thing",
    "Funder with the most works": "?other schema:funder ?thing ; a dblp:Publication",
    "Institution with the most works": "?other op:institution ?thing ; a dblp:Publication",
    "Term: the largest class": "?other a ?thing",
}
FIXED = {
    "Front page": "/",
    "Saved queries": "/queries",
    "Form with results": "/queries/top-funders",
    "Form with all works": "/queries/works",
    "Editor": "/editor",
    "Vocabulary": "/ontology",
    "Term: `rdf:type`": "/resource?iri=rdf:type",
    "Dataset": "/.well-known/void",
    "Review, before its matches come": "/review",
    "Sitemap, one part": "/sitemap.xml?part=2",
    "All works, by title": "/selection/works?works-sort=title",
    "All works, last page": "/selection/works?works=LAST",
    "All people, by name": "/selection/people?people-sort=name",
    "All people, filtered": "/selection/people?people-filter=ann",
}
VIEWS = ["overview", "works", "people", "partners", "venues", "topics", "questions", "downloads"]
NETWORKS = ["coauthors", "cocitations", "keywords"]


@contextlib.contextmanager
def serve(offprint: Path, store: Path) -> Iterator[http.client.HTTPConnection]:
    """A connection to a new server. In dblp's place stands a loopback server that refuses every request."""
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as no_dblp, tempfile.NamedTemporaryFile() as log:
        threading.Thread(target=no_dblp.serve_forever, daemon=True).start()
        service = f"{DBLP}=http://127.0.0.1:{no_dblp.server_port}/sparql"
        command = [str(offprint), "serve", "--store", str(store), "--bind", "127.0.0.1:0", "--service", service]
        process = subprocess.Popen(command, stderr=log)
        try:
            while not (ready := re.search(r"Serving .* at http://(\S+)/ ", Path(log.name).read_text())):
                if process.poll() is not None:
                    raise SystemExit(Path(log.name).read_text())
                time.sleep(0.05)
            yield http.client.HTTPConnection(ready[1])
        finally:
            process.terminate()
            process.wait()
            no_dblp.shutdown()


def get(connection: http.client.HTTPConnection, path: str, accept: str = "text/html") -> bytes:
    connection.request("GET", path, headers={"Accept": accept})
    response = connection.getresponse()
    body = response.read()
    # A list that failed leaves an alert on its page, and would be timed as a fast one.
    if response.status != 200 or b'class="notice danger" role="alert"' in body:
        raise SystemExit(f"{path} failed with {response.status}: {body[:2000].decode(errors='replace')}")
    return body


def first_value(connection: http.client.HTTPConnection, query: str) -> str | None:
    answer = json.loads(get(connection, "/sparql?" + urlencode({"query": query}), "application/json"))
    rows = answer["results"]["bindings"]
    return str(rows[0]["thing"]["value"]) if rows else None


def commonest(connection: http.client.HTTPConnection, pattern: str) -> str | None:
    return first_value(
        connection, f"SELECT ?thing {{ {pattern} }} GROUP BY ?thing ORDER BY DESC(COUNT(*)) ?thing LIMIT 1"
    )


def pages(connection: http.client.HTTPConnection, works: int) -> dict[str, str]:
    """Each page's address. A kind of thing that the store lacks is left out."""
    things = {name: commonest(connection, pattern) for name, pattern in HEAVIEST.items()}
    first_word = '?work op:titleKey ?key BIND(STRBEFORE(?key, " ") AS ?thing) FILTER(STRLEN(?thing) > 3)'
    searches = {
        "Search: the commonest first word of titles": commonest(connection, first_word),
        "Search: `of`": "of",
        "Search: the commonest surname": commonest(connection, "?signature schema:familyName ?thing"),
        "Search: the commonest full name": commonest(connection, "?work dblp:authoredBy/foaf:name ?thing"),
        "Search: a DOI": first_value(connection, "SELECT ?thing { ?work op:doi ?thing } LIMIT 1"),
    }
    found = {"`/health`": "/health"} | FIXED
    found["All works, last page"] = FIXED["All works, last page"].replace("LAST", str(max(works // 20, 1)))
    found |= {name: "/resource?" + urlencode({"iri": iri}) for name, iri in things.items() if iri}
    found |= {name: "/search?" + urlencode({"q": words}) for name, words in searches.items() if words}
    word = searches["Search: the commonest first word of titles"]
    venue = things["Venue with the most works"]
    found["Search, narrowed to the largest venue"] = "/selection/works?" + urlencode({"match": word, "venue": venue})
    name = searches["Search: the commonest full name"] or ""
    found["Completing half a name"] = "/complete?" + urlencode({"role": "author", "q": name[: len(name) // 2 + 1]})
    for label, selection in {"All works": {}, "Largest venue": {"venue": venue}}.items():
        found |= {f"{label}: {view}": f"/selection/{view}?{urlencode(selection)}" for view in VIEWS}
        for network in NETWORKS:
            found[f"{label}: network of {network}"] = f"/selection/networks?network={network}&{urlencode(selection)}"
        found[f"{label}: report"] = f"/report?{urlencode(selection)}"
    return found


def milliseconds(connection: http.client.HTTPConnection, path: str) -> float:
    start = time.perf_counter()
    get(connection, path)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offprint", type=Path, required=True, help="the program, built for release")
    parser.add_argument("--store", type=Path, required=True, help="a loaded store, which is only read")
    parser.add_argument("--runs", type=int, default=11, help="timed requests for each page, after the first")
    arguments = parser.parse_args()
    with serve(arguments.offprint, arguments.store) as connection:
        works = int(first_value(connection, "SELECT (COUNT(*) AS ?thing) { ?work a dblp:Publication }") or 0)
        print(f"{works:,} works; the median of {arguments.runs} requests after the first.\n")
        print("| Page | First, ms | Median, ms | Target, ms | Met |\n|---|--:|--:|--:|---|")
        for name, path in pages(connection, works).items():
            first, *later = (milliseconds(connection, path) for _ in range(arguments.runs + 1))
            median = statistics.median(later)
            target = LONG_TARGET_MS if path.startswith(("/selection/networks", "/report")) else TARGET_MS
            verdict = "yes" if median <= target else "no"
            print(f"| {name} | {first:.1f} | {median:.1f} | {target} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
