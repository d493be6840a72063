"""Running the built program as a user would."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
BINARY = os.environ.get("OFFPRINT_BIN", str(ROOT / "target/debug/offprint"))
DBLP = "https://sparql.dblp.org/sparql"
CALLS_OUT = {"serve", "query", "update", "enrich", "report", "mcp"}


def plain_rows(results):
    """SPARQL JSON results as a list of dicts: numbers and booleans as such, all else as text."""

    def plain(term):
        datatype = term.get("datatype", "").rpartition("#")[2]
        convert = {"integer": int, "decimal": float, "double": float, "boolean": lambda text: text == "true"}
        return convert.get(datatype, lambda value: value)(term["value"])

    return [{name: plain(term) for name, term in row.items()} for row in results["results"]["bindings"]]


class Server:
    def __init__(self, process, url, log_path):
        self.process, self.url, self.log_path = process, url, log_path

    @property
    def log(self):
        return self.log_path.read_text()

    def get(self, path, **options):
        return requests.get(self.url + path, **{"timeout": 120, **options})

    def post(self, path, **options):
        return requests.post(self.url + path, **{"timeout": 120, **options})

    def rows(self, query):
        response = self.post("/sparql", data={"query": query})
        assert response.status_code == 200, response.text
        return plain_rows(response.json())


class Offprint:
    """The program with one store. dblp's endpoint maps to `dblp_url`, unless a later --service overrides it.

    So do the services of `fetch`, unless `apis` is changed.
    """

    def __init__(self, store, dblp_url):
        self.store, self.dblp_url = Path(store), dblp_url
        self.apis = dict.fromkeys(["crossref", "openalex", "datacite", "ror", "retractions"], dblp_url)

    def command(self, name, *arguments):
        mapping = ["--service", f"{DBLP}={self.dblp_url}"] if name in CALLS_OUT else []
        mapping += [f"--api={source}={url}" for source, url in self.apis.items() if name == "fetch"]
        return [BINARY, name, "--store", str(self.store), *mapping, *map(str, arguments)]

    @staticmethod
    def environment(extra=None):
        ours = r"(?i)offprint_|openalex_|\w+_proxy$|ssl_cert_|curl_ca_"
        inherited = {k: v for k, v in os.environ.items() if not re.match(ours, k)}
        return inherited | (extra or {})

    def run(self, name, *arguments, status=0, stdin=None, env=None):
        """Runs a command and checks its exit status, unless `status` is None."""
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        done = subprocess.run(
            self.command(name, *arguments), input=stdin or b"", capture_output=True, env=self.environment(env)
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def load(self, *records, status=0):
        """Loads records given as dicts."""
        return self.run("load", "-", stdin="\n".join(map(json.dumps, records)), status=status)

    def rows(self, query, *arguments, **parameters):
        """The rows of SPARQL text or of a saved query. A list repeats its parameter."""
        listed = {name: value if isinstance(value, list) else [value] for name, value in parameters.items()}
        flags = [f"--param={name}={value}" for name, values in listed.items() for value in values]
        return plain_rows(json.loads(self.run("query", query, "--format", "json", *flags, *arguments).stdout))

    def values(self, query, *arguments):
        """The sorted values of a query with one column."""
        return sorted(value for row in self.rows(query, *arguments) for value in row.values())

    @contextlib.contextmanager
    def serve(self, *arguments, env=None):
        with tempfile.NamedTemporaryFile(suffix=".log") as log:
            command = self.command("serve", "--bind", "127.0.0.1:0", *arguments)
            process = subprocess.Popen(command, stderr=log, stdin=subprocess.DEVNULL, env=self.environment(env))
            try:
                while not (ready := re.search(r"Serving .* at (http://\S+)/ ", Path(log.name).read_text())):
                    assert process.poll() is None, Path(log.name).read_text()
                    time.sleep(0.01)
                yield Server(process, ready[1], Path(log.name))
            finally:
                process.terminate()
                process.wait()


def start(program, *arguments):
    return subprocess.Popen(program.command(*arguments), stderr=subprocess.PIPE, text=True, env=program.environment())


def kill_when(process, is_due):
    """Whether the process was still running by then."""
    while process.poll() is None and not is_due():
        time.sleep(0.0005)
    process.kill()
    process.communicate()
    return process.returncode == -signal.SIGKILL
