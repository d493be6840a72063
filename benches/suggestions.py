"""Scores the people that `link` joins, and that `suggest-people` suggests, beside two plain rules.

For each seed, a fifth of the signatures in dblp's search results lose their pid and homonym number, and a fifth of
those in Scopus's exports their author id. Names fall into two halves by a checksum of initial and surname: the weights
come from the tuning half, and the table is of the other.

    OFFPRINT_TEST_DATA=DIR python benches/suggestions.py --offprint target/release/offprint
"""

import argparse
import os
import random
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import mean

from harness.labelled import Row, trial
from harness.signatures import Signature, Signed, of_dblp, of_scopus

HIDDEN_SHARE = 0.2
SEEDS = range(1, 6)
LINKED, SUGGESTED, ONLY, COAUTHOR = "`link`", "`suggest-people`", "The only candidate", "A shared co-author"
ALL, SHARED, CUT = "All", "Names that several people share", "Hidden names cut to initial and surname"
RIVALS = "Of those, where several of the people stay visible"
SCOPUS, SCOPUS_SHARED = "Scopus, by initials", "Scopus, names that several ids share"
TARGETS = {ALL: (0.99, 0.96), SHARED: (0.95, 0.65), RIVALS: None, CUT: None, SCOPUS: None, SCOPUS_SHARED: None}

SIGNATURES = """
SELECT ?record ?work ?position ?creator WHERE {
  ?work prov:wasDerivedFrom [ op:sourceId ?record ] ; dblp:hasSignature ?signature .
  ?signature dblp:signatureOrdinal ?position ; dblp:signatureCreator ?creator
}"""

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


def shipped_answers(program: Path, signed: Signed, shown: dict[Signature, str]) -> dict[str, Answers]:
    """Whose each hidden signature is after `link`, and would be with all the suggested rows applied instead."""
    with trial(program) as store:
        store.load(signed.records(shown))
        places = {(row["record"], int(row["position"])): row for row in store.rows(SIGNATURES)}
        suggested = store.rows("suggest-people")
        linked = store.link()

    def answers(rows: list[Row]) -> Answers:
        moves = {row["subject"]: row["object"] for row in rows if row["action"] in ("same", "author")}
        found = {}
        for signature in shown:
            place = places[signature.record, signature.position]
            person = moves.get(f"{place['work']}#{signature.position}", place["creator"])
            while person in moves:
                person = moves[person]
            # One that ends at another bare name counts as wrong.
            if person != place["creator"]:
                found[signature] = person
        return found

    return {LINKED: answers(linked), SUGGESTED: answers(suggested)}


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
            candidates[name].add(signature.person)
            coauthors[signature.person] |= bylines[signature.record] - {name}
    answers: dict[str, Answers] = {ONLY: {}, COAUTHOR: {}}
    for signature in shown:
        common = Counter(
            {person: len(coauthors[person] & bylines[signature.record]) for person in candidates[names[signature]]}
        )
        if len(common) == 1:
            answers[ONLY][signature] = next(iter(common))
        (best, most), (_, next_most), *_ = [*common.most_common(2), ("", 0), ("", 0)]
        if most > next_most:
            answers[COAUTHOR][signature] = best
    return answers


def score(answers: Answers, cases: list[Signature], visible: set[str]) -> tuple[float, float]:
    """Precision, and recall among the signatures whose person keeps a visible one."""
    right = sum(answers.get(case) == case.person for case in cases)
    return right / max(1, sum(case in answers for case in cases)), right / sum(case.person in visible for case in cases)


def with_shared_name(cases: list[Signature], bearers: set[tuple[str, str]]) -> list[Signature]:
    people = Counter(name for name, _ in bearers)
    return [case for case in cases if people[folded(case.name)] > 1]


def measure(program: Path, dblp: Signed, scopus: Signed, held_out: bool, seed: int) -> Scores:
    trials: list[tuple[Signed, Callable[[str], str], list[str]]] = [
        (dblp, str, [ALL, SHARED, RIVALS]),
        (dblp, abbreviated, [CUT]),
        (scopus, str, [SCOPUS, SCOPUS_SHARED]),
    ]
    scores: Scores = {}
    for signed, spell, labels in trials:
        everyone = signed.signatures
        hidden = random.Random(seed).sample(everyone, round(HIDDEN_SHARE * len(everyone)))
        visible = {signature.person for signature in set(everyone).difference(hidden)}
        bearers = {(folded(signature.name), signature.person) for signature in everyone}
        cases = [signature for signature in hidden if is_held_out(signature) == held_out]
        rivalled = with_shared_name(cases, {(name, person) for name, person in bearers if person in visible})
        shown = {signature: spell(signature.name) for signature in hidden}
        rules = plain_answers(everyone, shown, spell) | shipped_answers(program, signed, shown)
        for label, group in zip(labels, [cases, with_shared_name(cases, bearers), rivalled], strict=False):
            scores |= {(label, rule): score(answers, group, visible) for rule, answers in rules.items()}
    return scores


def table(runs: list[Scores]) -> Iterator[str]:
    yield f"Precision at recall, the mean of {len(runs)} seeds.\n"
    yield f"| Signatures | {ONLY} | {COAUTHOR} | {SUGGESTED} | {LINKED} | Its range over the seeds | Target |"
    yield "|---|---|---|---|---|---|---|"
    for label, target in TARGETS.items():
        rules = (ONLY, COAUTHOR, SUGGESTED, LINKED)
        series = {rule: list(zip(*(run[label, rule] for run in runs), strict=True)) for rule in rules}
        means = [" at ".join(f"{mean(values):.3f}" for values in pair) for pair in series.values()]
        spread = " at ".join(f"{min(values):.3f}-{max(values):.3f}" for values in series[LINKED])
        verdict = "none"
        if target:
            is_met = all(mean(values) >= least for values, least in zip(series[LINKED], target, strict=True))
            verdict = f"{target[0]} at {target[1]}: {'met' if is_met else 'missed'}"
        yield f"| {' | '.join([label, *means, spread, verdict])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--offprint", type=Path, default=Path("offprint"), metavar="PATH", help="the program")
    parser.add_argument("--tuning", action="store_true", help="score the tuning half, to try a change to the weights")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at a time")
    arguments = parser.parse_args()
    data = Path(os.environ.get("OFFPRINT_TEST_DATA") or parser.error("OFFPRINT_TEST_DATA is not set"))
    dblp, scopus = of_dblp(data / "corpus/dblp/search-api"), of_scopus(arguments.offprint, data / "exports")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = list(pool.map(partial(measure, arguments.offprint, dblp, scopus, not arguments.tuning), SEEDS))
    print(*table(runs), sep="\n")


if __name__ == "__main__":
    main()
