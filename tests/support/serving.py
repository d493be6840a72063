"""What tests of the server share: a write token, metrics, waiting, and loopback peers."""

import contextlib
import re
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlencode, urlparse

WRITABLE = {"OFFPRINT_WRITE_TOKEN": "test-token"}
WRITER = {"Authorization": "Bearer test-token"}

DOI = "10.1145/2831129.2831133"
LOOK_UP = f'SELECT ?year {{ ?work op:doi "{DOI}" ; op:year ?year }}'

# Each walks 10 ** 10 or more combinations of the samples' triples: the first in silence, the second row by row.
TRIPLES = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l"
ENDLESS_SUM = f"SELECT (SUM(STRLEN(CONCAT(STR(?c), STR(?f), STR(?i), STR(?l)))) AS ?sum) {{ {TRIPLES} }}"
ENDLESS_ROWS = f"SELECT * {{ {TRIPLES} }}"


def ask(server, query, **options):
    return server.post("/sparql", data={"query": query}, **options)


def update(server, text, headers=WRITER, **options):
    return server.post("/sparql", data={"update": text}, headers=headers, **options)


def metric(server, series):
    """0 for a series that has not appeared yet."""
    found = re.search(rf"(?m)^{re.escape(series)} (\S+)$", server.get("/metrics").text)
    return float(found[1]) if found else 0


def wait_until(condition):
    """The limit only keeps a failure from hanging the run."""
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up, "it never came to pass"
        time.sleep(0.02)


def wait_for_busy_workers(server, count):
    wait_until(lambda: metric(server, "offprint_workers_busy") == count)


def living_processes():
    """Each one's id, with its parent's."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
    rows = map(str.split, listing.stdout.splitlines())
    return {int(process): int(parent) for process, parent, state in rows if not state.startswith("Z")}


def workers(server):
    return {process for process, parent in living_processes().items() if parent == server.process.pid}


def connect(server):
    address = urlparse(server.url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def start_query(server, query):
    """A connection that has sent a query and read nothing."""
    connection = connect(server)
    connection.sendall(f"GET /sparql?{urlencode({'query': query})} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return connection


@contextlib.contextmanager
def loopback(answer):
    """Serves `answer(path, body)`, which gives a status, a media type and bytes. Keeps the paths that were asked."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            paths.append(self.path)
            request = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            status, media_type, body = answer(self.path, request)
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", media_type)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", paths=paths)
        finally:
            server.shutdown()
