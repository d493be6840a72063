"""The cells of docs/notebooks.md, run as they are written."""

import contextlib
import io
import re

import pandas as pd
import pytest
from support.program import ROOT

CELLS = re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", (ROOT / "docs/notebooks.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def notebook(samples):
    """Its names after the last cell, and what each cell printed."""
    names, printed = {}, []
    with samples.serve() as server:
        for code, _ in CELLS:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(code.replace("http://127.0.0.1:7878", server.url), names)
            printed.append(output.getvalue())
        yield names, printed


def test_each_cell_prints_what_is_shown(notebook):
    assert len(CELLS) == 6 and notebook[1] == [shown for _, shown in CELLS]


def test_a_text_stays_text_and_a_gap_leaves_the_type(notebook):
    query = """SELECT * { VALUES (?text ?count ?flag) { ("NA" 9007199254740993 false) ("=007" UNDEF UNDEF) } }"""
    table = notebook[0]["frame"]("/sparql", {"query": query})
    assert list(table.text) == ["NA", "=007"]
    assert table["count"][0] == 9007199254740993 and table["count"][1] is pd.NA
    assert (table.flag.dtype, table.flag[0]) == ("boolean", False)


def test_an_empty_answer_or_a_wrong_query_says_why(notebook):
    frame = notebook[0]["frame"]
    with pytest.warns(UserWarning, match="knows nothing about"):
        table = frame("/download/works.json", {"author": "0000-0002-1825-0097"})
    assert table.empty and "title" in table
    with pytest.raises(RuntimeError, match="did you mean from"):
        frame("/download/works.json", {"fron": 2008})
