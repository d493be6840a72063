"""What the command line tells a person, and keeps from a script."""

import json
import os
import pty
import re
import shlex
import subprocess

import pytest
from support.fetching import WITH_KEY, doi, in_crossref
from support.program import BINARY, SAMPLES, kill_when


def last_words(program, *command):
    """The last line of standard error, when that is a terminal."""
    screen, terminal = pty.openpty()
    environment = program.environment(WITH_KEY)
    process = subprocess.Popen(program.command(*command), stdout=subprocess.DEVNULL, stderr=terminal, env=environment)
    os.close(terminal)
    written = b""
    try:
        while chunk := os.read(screen, 4096):
            written += chunk
    except OSError:
        pass  # Linux ends a terminal's output so.
    os.close(screen)
    process.wait()
    return re.sub(r"\x1b\[\w+", "", written.decode()).splitlines()[-1]


def test_the_help_has_the_commands_in_the_order_of_the_path():
    text = subprocess.run([BINARY, "--help"], capture_output=True, text=True, check=True).stdout
    places = [text.index(words) for words in ("Get records:\n  fetch ", "\n  link ", "\n  set ", "\n  report ")]
    assert places == sorted(places) and "worker" not in text and "--store <DIR>" in text


def test_each_command_names_a_next_step_on_a_terminal_only(fetching, registries, tmp_path):
    registries.crossref.add(in_crossref(1))
    (tmp_path / "none.csv").write_text("action,subject,object\n")
    for command, step in [
        (["load", SAMPLES], " link`"),
        (["fetch", doi(1)], " fetch ror retractions --link`"),
        (["fetch", "--list"], " fetch`"),
        (["link"], "/review"),
        (["correct", tmp_path / "none.csv"], " link`"),
        (["set", "Ann's lab", "Ryan E. Grant"], " report -p set="),
        (["report", "--output", tmp_path / "report.html"], " serve`"),
        (["queries"], " query NAME`"),
        (["queries", "per-year"], " query per-year`"),
        (["query", "per-year"], "--format xlsx"),
        (["show", doi(1)], " correct"),
        (["stats"], " queries`"),
        (["dump"], " load FILE`"),
        (["update", "INSERT DATA { <urn:a> <urn:b> 1 }"], " backup DIR`"),
        (["rebuild"], " verify`"),
        (["verify"], " backup DIR`"),
    ]:
        said = last_words(fetching, *command)
        assert said.startswith("Next: ") and step in said, command
        scripted = fetching.run(*command, env=WITH_KEY)
        assert "Next" not in scripted.stderr and "`offprint quer" not in scripted.stdout


def test_the_next_step_runs_as_it_is_pasted(offprint, tmp_path):
    offprint.run("load", SAMPLES)
    said = last_words(offprint, "set", "Ann's $lab", "Ryan E. Grant")
    _, *words = shlex.split(re.search("`(.*)`", said)[1])
    subprocess.run([BINARY, *words], cwd=tmp_path, check=True, env=offprint.environment())
    assert "Overtime" in (tmp_path / "report.html").read_text()


def test_a_failed_command_ends_with_its_error(samples):
    assert last_words(samples, "show", "10.5555/none").startswith("error: ")


@pytest.mark.parametrize("command", [["convert", SAMPLES], ["verify"]], ids=lambda command: command[0])
def test_the_scratch_folder_of_a_killed_command_is_swept_and_no_other(samples, tmp_path, command):
    def waiting_conversion():
        arguments = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(samples.command("convert", "-"), env=samples.environment(scratch), **arguments)

    def stores():
        return {path.parents[1] for path in tmp_path.glob("*/*/format")}

    scratch = {"TMPDIR": str(tmp_path)}
    samples.run("backup", tmp_path / "offprint-backup")
    with waiting_conversion() as live:
        while not (in_use := stores()):
            assert live.poll() is None
        assert kill_when(waiting_conversion(), lambda: len(stores()) == 2)
        samples.run(*command, env=scratch)
        assert set(tmp_path.iterdir()) == in_use | {tmp_path / "offprint-backup"}
        live.communicate(json.dumps(in_crossref(1)).encode())
    assert live.returncode == 0 and [path.name for path in tmp_path.iterdir()] == ["offprint-backup"]
