"""Scores `suggest-people` against dblp's own assignment of signatures to people, beside two plain rules.

For each seed, a fifth of the signatures in dblp's search results lose their pid and homonym number. The records
are loaded, and the shipped query says who signed. Names fall into two halves by a checksum of initial and
surname: the query's weights come from the tuning half, and the table is of the other.

    OFFPRINT_TEST_DATA=DIR python benches/suggestions.py --offprint target/release/offprint
"""

import argparse
import csv
import gzip
import html
import json
import os
import random
import re
import subprocess
import tempfile
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

HIDDEN_SHARE = 0.2
SEEDS = range(1, 6)
PID = "https://dblp.org/pid/"
SHIPPED, ONLY, COAUTHOR = "suggest-people", "The only candidate", "A shared co-author"
ALL, SHARED, CUT = "All", "Names that several people share", "Hidden names cut to initial and surname"
RIVALS = "Of those, where several of the people stay visible"
TARGETS = {ALL: (0.99, 0.96), SHARED: (0.95, 0.65), RIVALS: None, CUT: (0.98, 0.85)}

SIGNATURES = """
SELECT ?record ?work ?position ?creator WHERE {
  ?work prov:wasDerivedFrom [ op:sourceId ?record ] ; dblp:hasSignature ?signature .
  ?signature dblp:signatureOrdinal ?position ; dblp:signatureCreator ?creator
}"""

Hit = dict[str, Any]


@dataclass(frozen=True)
class Signature:
    record: str
    position: int
    name: str
    pid: str


Answers = dict[Signature, str]
# Precision and recall, by kind of signature and rule.
Scores = dict[tuple[str, str], tuple[float, float]]


@cache
def folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold().replace("'", "")
    return " ".join(re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c))))


def abbreviated(name: str) -> str:
    words = [word for word in name.split() if folded(word) not in ("jr", "sr", "ii", "iii", "iv")]
    return f"{words[0][0]}. {words[-1]}" if len(words) > 1 else name


def is_held_out(signature: Signature) -> bool:
    words = folded(abbreviated(signature.name)).split()
    short = f"{words[0][0]} {words[-1]}" if len(words) > 1 else "".join(words)
    return zlib.crc32(short.encode()) % 2 == 1


def read_hits(folder: Path) -> Iterator[Hit]:
    for path in sorted(folder.iterdir()):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        yield from (hit["info"] for hit in json.loads(content)["result"]["hits"].get("hit", []))


def authors(hit: Hit) -> list[Any]:
    listed = hit.get("authors", {}).get("author", [])
    return listed if isinstance(listed, list) else [listed]


def signatures(hit: Hit) -> Iterator[Signature]:
    for position, author in enumerate(authors(hit), 1):
        if "@pid" in author:
            name = re.sub(r" 0\d{3}$", "", html.unescape(author["text"]))
            yield Signature(hit["key"], position, name, author["@pid"])


def with_names_only(hits: list[Hit], shown: dict[Signature, str]) -> str:
    """A response of the search API in which the given signatures have the given names, and no pid."""
    replaced = {(signature.record, signature.position): {"text": name} for signature, name in shown.items()}

    def rewritten(hit: Hit) -> Hit:
        byline = [replaced.get((hit["key"], position), author) for position, author in enumerate(authors(hit), 1)]
        return {"info": hit | {"authors": {"author": byline}}}

    return json.dumps({"result": {"hits": {"hit": [rewritten(hit) for hit in hits]}}})


def shipped_answers(program: str, hits: list[Hit], shown: dict[Signature, str]) -> Answers:
    """Whose each hidden signature would be, once all the suggested rows were applied."""
    with tempfile.TemporaryDirectory() as folder:

        def run(command: str, *arguments: str) -> list[str]:
            line = [program, command, "--store", f"{folder}/store", *arguments]
            return subprocess.run(line, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.splitlines()

        Path(folder, "records.json").write_text(with_names_only(hits, shown))
        run("load", "--omit", "legacy", f"{folder}/records.json")
        moves = {row["subject"]: row["object"] for row in csv.DictReader(run("query", SHIPPED, "--format", "csv"))}
        places = {(row["record"], int(row["position"])): row for row in csv.DictReader(run("query", SIGNATURES))}
    answers = {}
    for signature in shown:
        place = places[signature.record, signature.position]
        person = moves.get(f"{place['work']}#{signature.position}", place["creator"])
        while person in moves:
            person = moves[person]
        # One that ends at another bare name counts as a wrong suggestion.
        if person != place["creator"]:
            answers[signature] = person.removeprefix(PID)
    return answers


def plain_answers(
    everyone: list[Signature], shown: dict[Signature, str], spell: Callable[[str], str]
) -> dict[str, Answers]:
    """Among the visible people of an equal name: the only one; the one with most co-authors' names in common."""
    names = {signature: folded(spell(signature.name)) for signature in everyone}
    bylines, candidates = defaultdict(set), defaultdict(set)
    coauthors: dict[str, set[str]] = defaultdict(set)
    for signature, name in names.items():
        bylines[signature.record].add(name)
    for signature, name in names.items():
        if signature not in shown:
            candidates[name].add(signature.pid)
            coauthors[signature.pid] |= bylines[signature.record] - {name}
    answers: dict[str, Answers] = {ONLY: {}, COAUTHOR: {}}
    for signature in shown:
        common = Counter({pid: len(coauthors[pid] & bylines[signature.record]) for pid in candidates[names[signature]]})
        if len(common) == 1:
            answers[ONLY][signature] = next(iter(common))
        (best, most), (_, next_most), *_ = [*common.most_common(2), ("", 0), ("", 0)]
        if most > next_most:
            answers[COAUTHOR][signature] = best
    return answers


def score(answers: Answers, cases: list[Signature], visible: set[str]) -> tuple[float, float]:
    """Precision, and recall among the signatures whose person keeps a visible one."""
    right = sum(answers.get(case) == case.pid for case in cases)
    return right / max(1, sum(case in answers for case in cases)), right / sum(case.pid in visible for case in cases)


def with_shared_name(cases: list[Signature], bearers: set[tuple[str, str]]) -> list[Signature]:
    people = Counter(name for name, _ in bearers)
    return [case for case in cases if people[folded(case.name)] > 1]


def measure(program: str, hits: list[Hit], held_out: bool, seed: int) -> Scores:
    everyone = [signature for hit in hits for signature in signatures(hit)]
    bearers = {(folded(signature.name), signature.pid) for signature in everyone}
    hidden = random.Random(seed).sample(everyone, round(HIDDEN_SHARE * len(everyone)))
    visible = {signature.pid for signature in set(everyone).difference(hidden)}
    cases = [signature for signature in hidden if is_held_out(signature) == held_out]
    shared = with_shared_name(cases, bearers)
    rivalled = with_shared_name(cases, {(name, pid) for name, pid in bearers if pid in visible})
    trials: list[tuple[Callable[[str], str], dict[str, list[Signature]]]] = [
        (str, {ALL: cases, SHARED: shared, RIVALS: rivalled}),
        (abbreviated, {CUT: cases}),
    ]
    scores: Scores = {}
    for spell, groups in trials:
        shown = {signature: spell(signature.name) for signature in hidden}
        rules = plain_answers(everyone, shown, spell) | {SHIPPED: shipped_answers(program, hits, shown)}
        for label, group in groups.items():
            scores |= {(label, rule): score(answers, group, visible) for rule, answers in rules.items()}
    return scores


def table(runs: list[Scores]) -> Iterator[str]:
    yield f"Precision at recall, the mean of {len(runs)} seeds.\n"
    yield f"| Signatures | {ONLY} | {COAUTHOR} | `{SHIPPED}` | Its range over the seeds | Target |"
    yield "|---|---|---|---|---|---|"
    for label, target in TARGETS.items():
        rules = (ONLY, COAUTHOR, SHIPPED)
        series = {rule: list(zip(*(run[label, rule] for run in runs), strict=True)) for rule in rules}
        means = [" at ".join(f"{mean(values):.3f}" for values in pair) for pair in series.values()]
        spread = " at ".join(f"{min(values):.3f}-{max(values):.3f}" for values in series[SHIPPED])
        verdict = "none"
        if target:
            is_met = all(mean(values) >= least for values, least in zip(series[SHIPPED], target, strict=True))
            verdict = f"{target[0]} at {target[1]}: {'met' if is_met else 'missed'}"
        yield f"| {' | '.join([label, *means, spread, verdict])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--offprint", default="offprint", metavar="PATH", help="the program")
    parser.add_argument("--tuning", action="store_true", help="score the tuning half, to try a change to the query")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at a time")
    arguments = parser.parse_args()
    data = os.environ.get("OFFPRINT_TEST_DATA") or parser.error("OFFPRINT_TEST_DATA is not set")
    hits = list(read_hits(Path(data, "corpus/dblp/search-api")))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = list(pool.map(partial(measure, arguments.offprint, hits, not arguments.tuning), SEEDS))
    print(*table(runs), sep="\n")


if __name__ == "__main__":
    main()
