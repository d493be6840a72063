"""What the loopback stand-ins for Crossref, OpenAlex and DataCite share: a server, a log, limits and faults."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    target: str
    headers: Message
    arrived: float
    status: int = 0

    @property
    def path(self):
        return unquote(self.target.partition("?")[0])

    @property
    def parameters(self):
        return dict(parse_qsl(self.target.partition("?")[2]))

    @property
    def line_bytes(self):
        return len(f"GET {self.target} HTTP/1.1")


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    #: Bytes that Content-Length promises and that never come.
    withheld: int = 0


class Refusal(Exception):
    def __init__(self, reply):
        self.reply = reply


def encoded(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def around(envelope, records):
    """The envelope as JSON, with these encoded records in place of its string "RECORDS"."""
    before, _, after = encoded(envelope).partition(b'"RECORDS"')
    return b"".join([before, b"[", b",".join(records), b"]", after])


@dataclass
class Held:
    """A record, with what filters ask of it."""

    key: str
    text: bytes
    facets: frozenset
    year: int
    changed: str


class StandIn:
    """`fault` may give a Reply for a request, or None for the right one. `log` lists the requests."""

    def __init__(self, records=(), tls=None):
        self.held, self.log, self.fault, self.arrivals = {}, [], None, {}
        self.at_once = self.most_at_once = 0
        self.lock = threading.Lock()
        self.add(*records)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.stand_in = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def add(self, *records):
        """A record replaces the one with its identifier."""
        for record in records:
            held = self.hold(record)
            self.held[held.key] = held

    def having(self, facet):
        return [held for held in self.held.values() if facet in held.facets]

    def statuses(self):
        return {request.status for request in self.log}

    def is_too_fast(self, request, kind, limit, seconds):
        with self.lock:
            recent = [moment for moment in self.arrivals.get(kind, []) if moment > request.arrived - seconds]
            self.arrivals[kind] = [*recent, request.arrived]
        return len(recent) >= limit

    def reply(self, request):
        with self.lock:
            self.log.append(request)
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            reply = (self.fault and self.fault(request)) or self.answer(request)
        except Refusal as refusal:
            reply = refusal.reply
        finally:
            with self.lock:
                self.at_once -= 1
        request.status = reply.status
        reply.headers = {"content-type": "application/json"} | self.headers(request) | reply.headers
        return reply

    def headers(self, request):
        return {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Some tests kill the client.
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        reply = self.server.stand_in.reply(Request(self.path, self.headers, time.monotonic()))
        self.send_response(reply.status)
        for name, value in (reply.headers | {"content-length": len(reply.body) + reply.withheld}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)
        self.close_connection = bool(reply.withheld)

    def log_message(self, *_):
        pass
