"""Made-up records of ROR and Retraction Watch, and a host for them."""

import csv
import io
import json
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROR, FUNDER = "https://ror.org/", "https://doi.org/10.13039/"
TABLE_PATH = "/crossref/retraction-watch-data/-/raw/main/retraction_watch.csv"
COLUMNS = [
    "Record ID",
    "Title",
    "Subject",
    "Institution",
    "Journal",
    "Publisher",
    "Country",
    "Author",
    "URLS",
    "ArticleType",
    "RetractionDate",
    "RetractionDOI",
    "RetractionPubMedID",
    "OriginalPaperDate",
    "OriginalPaperDOI",
    "OriginalPaperPubMedID",
    "RetractionNature",
    "Reason",
    "Paywalled",
    "Notes",
    "",
]


def ror(number):
    """An id with sound check digits, for a number below a million."""
    return f"{ROR}0{number:06}{98 - int(f'{number:06}', 32) * 100 % 97:02}"


def body(number, name, city="Testville", country="CA", funder=(), acronym=None, status="active", **ties):
    """In schema 2. `ties` are such as parent=1."""
    names = [
        {"value": name, "types": ["ror_display", "label"]},
        *[{"value": acronym, "types": ["acronym"]}] * bool(acronym),
    ]
    return {
        "id": ror(number),
        "names": names,
        "types": ["funder" if funder else "education"],
        "status": status,
        "locations": [{"geonames_details": {"name": city, "country_code": country}}],
        "external_ids": [{"type": "fundref", "all": list(funder)}],
        "relationships": [{"type": kind, "id": ror(other), "label": f"Body {other}"} for kind, other in ties.items()],
        "admin": {"last_modified": {"date": "2026-03-01"}},
    }


def in_schema_1(record):
    place = record["locations"][0]["geonames_details"]
    return {
        "id": record["id"],
        "name": record["names"][0]["value"],
        "acronyms": [name["value"] for name in record["names"][1:]],
        "types": [kind.title() for kind in record["types"]],
        "status": record["status"],
        "addresses": [{"city": place["name"]}],
        "country": {"country_code": place["country_code"]},
        "external_ids": {"FundRef": {"all": record["external_ids"][0]["all"]}},
        "relationships": [tie | {"type": tie["type"].title()} for tie in record["relationships"]],
    }


def release(records):
    """The files of a release, by name."""
    table = "id,name,relationships\n" + "".join(f"{record['id']},Name,\n" for record in records)
    return {
        "v1.50-ror-data.json": json.dumps([in_schema_1(record) for record in records], indent=4),
        "v1.50-ror-data.csv": table,
        "v1.50-ror-data_schema_v2.json": json.dumps(records, indent=4),
        "v1.50-ror-data_schema_v2.csv": table,
    }


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as out:
        for name, text in files.items():
            out.writestr(name, text)
    return archive.getvalue()


def notice(paper, nature="Retraction", date="5/2/2020 0:00", **cells):
    """A row about the work 10.5555/`paper`."""
    doi = f"10.5555/{paper}" if paper else "unavailable"
    reason = "+Error in Data;+Paper Mill;"
    row = {"OriginalPaperDOI": doi, "OriginalPaperPubMedID": 0, "RetractionNature": nature, "RetractionDate": date}
    return row | {"Reason": reason} | cells


def retractions(*rows):
    text = io.StringIO()
    out = csv.DictWriter(text, COLUMNS)
    out.writeheader()
    out.writerows({"Record ID": number} | row for number, row in enumerate(rows, 1))
    return text.getvalue()


class FileHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        self.send_response(302 if isinstance(content, str) else 200 if content else 404)
        if isinstance(content, str):
            self.send_header("Location", content)
            content = None
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@contextmanager
def hosting(program, bodies, table):
    """Zenodo and GitLab in one. The server's `files` map a path to its bytes, or to where it redirects."""
    dump = {"key": "v1.50-ror-data.zip", "checksum": "md5:1", "links": {"self": "https://zenodo.org/zip"}}
    with ThreadingHTTPServer(("127.0.0.1", 0), FileHandler) as server:
        server.asked = []
        server.files = {
            "/api/records/6347574": "/api/records/9",
            "/api/records/9": json.dumps({"files": [dump]}).encode(),
            "/zip": zipped(release(bodies)),
            TABLE_PATH: table.encode(),
        }
        program.apis |= dict.fromkeys(["ror", "retractions"], f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
