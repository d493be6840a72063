"""A loopback SPARQL endpoint with the habits of dblp's, and data in dblp's shapes."""

import json
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote

from pyoxigraph import QueryResultsFormat, RdfFormat, Store

XSD = "http://www.w3.org/2001/XMLSchema#"
JSON_RESULTS = "application/sparql-results+json"
PREFIXES = f"""
PREFIX : <http://example.org/>
PREFIX dblp: <https://dblp.org/rdf/schema#>
PREFIX xsd: <{XSD}>
"""


@dataclass
class Request:
    target: str
    headers: Message
    query: str
    arrived: float
    rows: int = 0


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: tuple = (("Content-Type", JSON_RESULTS),)
    delay: float = 0
    # Bytes that Content-Length promises and that never come.
    withheld: int = 0


def error(status, message, *headers):
    """An error as QLever, the engine behind dblp's endpoint, words it."""
    body = json.dumps({"status": "ERROR", "exception": message, "resultsize": 0}).encode()
    return Reply(status, body, (("Content-Type", "application/json"), *headers))


class MockDblp:
    """Serves Turtle as dblp would: integers as xsd:int, a closing `meta` member, no predeclared prefixes.

    `faults` holds one entry for each of the next requests: None for the right reply, a Reply to send
    instead, or a function from the right reply to another. `log` lists the requests.
    """

    def __init__(self, *turtle, row_cap=None):
        self.store, self.row_cap, self.faults, self.log = Store(), row_cap, [], []
        self.at_once = self.most_at_once = 0
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.add(*turtle)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.endpoint = self
        self.url = f"http://127.0.0.1:{self.server.server_port}/sparql"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def add(self, *turtle):
        self.store.load(PREFIXES + "\n".join(turtle), RdfFormat.TURTLE)

    def reply(self, request):
        with self.lock:
            self.log.append(request)
            fault = self.faults.pop(0) if self.faults else None
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        reply = fault if isinstance(fault, Reply) else self.answer(request)
        reply = fault(reply) if callable(fault) else reply
        self.closing.wait(reply.delay)
        with self.lock:
            self.at_once -= 1
        return reply

    def answer(self, request):
        try:
            results = json.loads(self.store.query(request.query).serialize(format=QueryResultsFormat.JSON))
        except (SyntaxError, RuntimeError) as fault:
            return error(400, f"Invalid SPARQL query: {fault}")
        rows = results["results"]["bindings"]
        results["meta"] = {"query-time-ms": 1, "result-size-total": len(rows)}
        rows[:] = rows[: self.row_cap]
        request.rows = len(rows)
        labels = {}
        for term in (term for row in rows for term in row.values()):
            if term.get("datatype") == XSD + "integer":
                term["datatype"] = XSD + "int"
            if term["type"] == "bnode":
                term["value"] = labels.setdefault(term["value"], f"bn{len(labels)}")
        return Reply(body=json.dumps(results).encode())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        reply = self.server.endpoint.reply(Request(self.path, self.headers, form["query"][0], time.monotonic()))
        try:
            self.send_response(reply.status)
            for name, value in (*reply.headers, ("Content-Length", len(reply.body) + reply.withheld)):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)
        except ConnectionError:
            pass  # The client gave up, as some tests want it to.

    def log_message(self, *_):
        pass


def doi_iri(doi):
    return "https://doi.org/" + quote(doi.upper(), safe="/():;")


def person(pid, name, orcid=None, kind="Person"):
    orcids = f"; dblp:orcid <https://orcid.org/{orcid}>" if orcid else ""
    return f"""<https://dblp.org/pid/{pid}> a dblp:Creator, dblp:{kind} ;
        dblp:primaryCreatorName {json.dumps(name)} {orcids} ."""


def publication(key, title, year, dois=(), authors=(), venue="TEST"):
    """A record as Turtle. `authors` are pairs of a pid and a name; the key's prefix gives kind and stream."""
    record = f"<https://dblp.org/rec/{key}>"
    stream = f"<https://dblp.org/streams/{key.rpartition('/')[0]}>"
    kind, container = ("Inproceedings", "Book") if key.startswith("conf/") else ("Article", "Journal")
    facts = [
        f"a dblp:Publication, dblp:{kind}",
        f"dblp:bibtexType <http://purl.org/net/nknouf/ns/bibtex#{kind}>",
        f"dblp:title {json.dumps(title + '.')}",
        f'dblp:yearOfPublication "{year}"^^xsd:gYear',
        f'dblp:publishedIn "{venue}" ; dblp:publishedIn{container} "{venue}" ; dblp:publishedInStream {stream}',
        f"dblp:numberOfCreators {len(authors)}",
        *(f"dblp:doi <{doi_iri(doi)}> ; dblp:documentPage <{doi_iri(doi)}>" for doi in dois),
    ]
    for position, (pid, name) in enumerate(authors, 1):
        creator = f"<https://dblp.org/pid/{pid}>"
        facts.append(f"""dblp:authoredBy {creator} ; dblp:createdBy {creator} ; dblp:hasSignature [
            a dblp:Signature, dblp:AuthorSignature ; dblp:signaturePublication {record} ;
            dblp:signatureCreator {creator} ; dblp:signatureDblpName {json.dumps(name)} ;
            dblp:signatureOrdinal {position} ]""")
    return f'{record} {" ; ".join(facts)} . {stream} a dblp:Stream ; dblp:primaryStreamTitle "{venue} in full" .'


def crossref(doi, title="A Title", year=2020, authors=()):
    """A record for our side. An author is a full name, or a pair of that and an ORCID."""

    def author(name, orcid=None):
        given, _, family = name.rpartition(" ")
        return {"given": given, "family": family} | ({"ORCID": f"https://orcid.org/{orcid}"} if orcid else {})

    return {
        "DOI": doi,
        "type": "journal-article",
        "title": [title],
        "issued": {"date-parts": [[year]]},
        "author": [author(entry) if isinstance(entry, str) else author(*entry) for entry in authors],
    }
