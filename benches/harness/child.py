"""The process in which Fluree or maplib runs. It times queries itself, so that the pipe is no part of a time.

Run by `embedded.py` as `python -m harness.child LIBRARY PATH DESCRIPTOR`.
"""

import csv
import datetime
import gc
import io
import sys
import time
from decimal import Decimal
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

LEDGER = "bench"


class FlureeLibrary:
    def __init__(self, folder: Path) -> None:
        import fluree

        self.connection = fluree.connect(folder)

    def load(self, triples: str) -> None:
        ledger = self.connection.create(LEDGER, source=triples)
        ledger.index()
        status = ledger.index_status()
        if status.index_t != status.commit_t:
            raise RuntimeError(f"the index is behind: {status}")
        self.connection.close()

    def open(self) -> None:
        self.snapshot = self.connection.ledger(LEDGER).snapshot()

    def query(self, text: str) -> Any:
        return self.snapshot.query(text, language="sparql")

    def as_csv(self, result: Any) -> bytes:
        output = io.StringIO()
        writer = csv.writer(output)
        writer.writerow(result.keys())
        writer.writerows(map(lexical_form, row) for row in result)
        return output.getvalue().encode()


def lexical_form(value: object) -> object:
    """Undoes Fluree's conversion to Python's types, where `str` does not."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, Decimal):
        return f"{value:f}"
    return value


class MaplibLibrary:
    def __init__(self, triples: Path) -> None:
        self.triples = triples

    def open(self) -> None:
        import maplib

        self.model = maplib.Model(indexing_options=maplib.IndexingOptions(object_sort_all=True))
        self.model.read(self.triples, format="ntriples", parallel=True)

    def query(self, text: str) -> Any:
        return self.model.query(text, solution_mappings=True)

    def as_csv(self, result: Any) -> bytes:
        import polars

        def as_text(column: polars.Expr, kind: Any) -> polars.Expr:
            if isinstance(kind, polars.Struct):
                # A field for each type of term that the column holds, and `l` for language tags.
                fields = [field for field in kind.fields if field.name != "l"]
                return polars.coalesce(as_text(column.struct.field(field.name), field.dtype) for field in fields)
            if isinstance(kind, polars.Datetime):
                return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
            return column.cast(polars.String)

        columns = [as_text(polars.col(name), kind).alias(name) for name, kind in result.mappings.schema.items()]
        return str(result.mappings.select(columns).write_csv()).encode()


class Session:
    """Its public methods are what the parent may ask for."""

    def __init__(self, name: str, path: Path) -> None:
        self.library: Any = {"fluree": FlureeLibrary, "maplib": MaplibLibrary}[name](path)
        self.result: Any = None

    def load(self, triples: str) -> float:
        started = time.perf_counter()
        self.library.load(triples)
        return time.perf_counter() - started

    def open(self) -> float:
        started = time.perf_counter()
        self.library.open()
        return time.perf_counter() - started

    def query(self, text: str) -> float:
        # Freeing the last result is no part of this query's time.
        self.result = None
        started = time.perf_counter()
        self.result = self.library.query(text)
        return time.perf_counter() - started

    def answer(self) -> bytes:
        result, self.result = self.result, None
        return bytes(self.library.as_csv(result))


def main() -> None:
    name, path, descriptor = sys.argv[1:]
    parent = Connection(int(descriptor))
    session = Session(name, Path(path))
    # Or Python's collector, walking a large result again and again, would be charged to the library.
    gc.disable()
    while True:
        try:
            method, arguments = parent.recv()
        except EOFError:
            return
        try:
            reply = getattr(session, method)(*arguments), ""
        except BaseException as error:  # A panic in Rust arrives as a BaseException.
            reply = None, " ".join(f"{type(error).__name__}: {error}".split())[:200]
        parent.send(reply)


if __name__ == "__main__":
    main()
