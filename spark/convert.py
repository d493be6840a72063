"""Converts records to N-Triples on Spark: `offprint step` does the work, and Spark the shuffles between the steps."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as sql

SOME_REJECTED = 3
COUNTS = ("records", "distinct", "works", "quads_in_named_graphs_left_out")

Channels = dict[str, Path]
"""The folder of each channel on which a step wrote something."""


class StepFailed(Exception):
    pass


def first_field() -> Column:
    return sql.substring_index("value", "\t", 1)


def other_fields() -> Column:
    return sql.expr(r"substring(value, instr(value, '\t') + 1)")


class Job:
    """Lines are frames of one column, `value`. What a step writes is kept under `work`, so that it runs once."""

    def __init__(self, spark: SparkSession, program: str, options: list[str], work: Path, partitions: int) -> None:
        self.spark, self.program, self.options, self.work, self.partitions = spark, program, options, work, partitions
        self.steps_run = 0

    def literal(self, *lines: str) -> DataFrame:
        return self.spark.range(0, 1, 1, 1).select(
            sql.explode(sql.lit(list(lines)).cast("array<string>")).alias("value")
        )

    def lines(self, channels: str, *outputs: Channels) -> DataFrame:
        folders = [str(output[name]) for output in outputs for name in channels.split() if name in output]
        return self.spark.read.text(folders, lineSep="\n", recursiveFileLookup=True) if folders else self.literal()

    def grouped(self, channels: str, *outputs: Channels) -> DataFrame:
        # Spark compares strings by their bytes, as the steps expect, and spills to disk.
        return self.lines(channels, *outputs).repartition(self.partitions, first_field()).sortWithinPartitions("value")

    def step(self, name: str, lines: DataFrame, *arguments: str) -> Channels:
        self.steps_run += 1
        folder = self.work / f"{self.steps_run}-{name}"
        self.spark.sparkContext.setJobDescription(" ".join([name, *arguments]))
        command = shlex.join([self.program, "step", name, *arguments, *self.options])
        piped = lines.rdd.map(itemgetter(0)).pipe(command, checkCode=True)
        written = self.spark.createDataFrame(piped, "string", verifySchema=False)
        split = written.select(first_field().alias("channel"), other_fields().alias("value"))
        try:
            split.write.partitionBy("channel").text(str(folder), compression="lz4")
        except (Py4JJavaError, PySparkException) as error:
            raise StepFailed(f"{error}\nThe step `{name}` failed. The executor's stderr has its message.") from error
        return {channel.name.partition("=")[2]: channel for channel in folder.glob("channel=*")}

    def rounds(self, name: str, channel: str, start: Channels) -> list[Channels]:
        """Runs a step on what it wrote itself, until it leaves nothing on the channel."""
        outputs = [start]
        while channel in outputs[-1]:
            outputs.append(self.step(name, self.grouped(channel, outputs[-1]), f"--round={len(outputs) - 1}"))
        return outputs[1:]

    def shared(self, name: str, lines: DataFrame) -> str:
        """The option that gives every partition these lines, which the corrections and the registers bound."""
        with (self.work / name).open("w", encoding="utf-8") as file:
            file.writelines(row.value + "\n" for row in lines.collect())
        return f"--shared={self.work / name}"

    def convert(self, paths: list[str]) -> tuple[DataFrame, DataFrame, dict[str, int]]:
        """The triples, the report's entries, and the counts."""
        files = self.step("list", self.literal(*paths))
        read = self.step("read", self.lines("file", files).repartition(self.partitions))
        newest = self.step("newest", self.grouped("version", read))
        claimed = self.rounds("claims", "claim", newest)
        located = self.step("locate", self.grouped("alias unplaced", newest, *claimed)) if "unplaced" in newest else {}
        placed = self.step("place", self.grouped("placing", newest, located)) if "placing" in newest else {}
        constants = self.step("constants", self.literal())
        members, merges = [newest, placed], []
        if "merging" in constants:
            answered = self.step("resolve", self.grouped("alias want", *claimed, constants))
            merges = [self.shared("merges", self.lines("settled", answered))]
            members = [self.step("merge", self.lines("member", *members), *merges)]
        evidence = self.step("evidence", self.grouped("member", *members))
        elected = self.rounds("elect", "cluster", evidence)
        questions = self.grouped("alias want link", *claimed, *elected, evidence, constants)
        resolved = self.step("resolve", questions, *merges)
        listed = self.step("registers", self.lines("register", newest).repartition(1)) if "register" in newest else {}

        settled = self.shared("settled", self.lines("settled listing", resolved, listed))
        described = self.step("describe", self.grouped("member link known", *members, resolved), settled)
        reduced = self.step("reduce", self.grouped("tally", described))

        sums = self.lines("count", read, newest, described).groupBy(first_field())
        counts = dict.fromkeys(COUNTS, 0) | dict(sums.agg(sql.sum(other_fields().cast("long"))).collect())
        hierarchy = constants if counts["works"] else {}
        triples = self.lines("triple rdf", read, described, reduced, listed, hierarchy)
        # The steps derive each triple once; only loaded RDF can repeat one.
        if "rdf" in read:
            triples = triples.repartition(self.partitions, "value").distinct()
        return triples, self.lines("report", read), counts

    def write(self, lines: DataFrame, name: str, extension: str, **conditions: Column) -> dict[str, int]:
        """Leaves gzip shards in `work`/`name`, and counts the lines that meet each condition."""
        self.spark.sparkContext.setJobDescription(f"write {name}")
        observation, raw, shards = Observation(), self.work / f"raw-{name}", self.work / name
        counters = [sql.count_if(condition).alias(label) for label, condition in conditions.items()]
        lines.observe(observation, *counters).write.text(str(raw), compression="gzip")
        # Loaders tell the syntax by the name, and Spark's ends in .txt.gz.
        shards.mkdir()
        for number, part in enumerate(sorted(raw.glob("part-*"))):
            part.rename(shards / f"part-{number:05}.{extension}.gz")
        return dict(observation.get)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="files, folders and archives that all executors can read")
    add("--output", required=True, type=Path, metavar="DIR", help="a new or empty folder that all executors share")
    add("--partitions", type=int, metavar="N", help="tasks in each step (default: Spark's default parallelism)")
    add("--corrections", type=Path, metavar="FILE", help="identity corrections, as for `offprint convert`")
    for option, value in ("--base-iri", "IRI"), ("--omit", "PARTS"), ("--encoding", "LABEL"):
        add(option, metavar=value, help="as for `offprint convert`")
    program = parser.add_mutually_exclusive_group().add_argument
    program("--offprint", default="offprint", metavar="FILE", help="the binary to ship (default: the one on PATH)")
    program("--installed", metavar="FILE", help="ship nothing: the binary is at this path on every executor")
    arguments = parser.parse_args()

    if arguments.partitions is not None and arguments.partitions < 1:
        parser.error("--partitions must be at least 1")
    for path in filter(None, [*arguments.paths, arguments.corrections]):
        if not path.exists() or "\n" in str(path):
            parser.error(f"{path}: no such file or folder, or a line break in its name")
    output = arguments.output = arguments.output.resolve()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        parser.error(f"{output} is not an empty folder")
    if re.search(r"[][{}*?\\:]", str(output)):
        parser.error(f"{output}: Spark gives []{{}}*?\\: in a path a meaning; choose another --output")
    if any(output.is_relative_to(path.resolve()) for path in arguments.paths):
        parser.error(f"{output} lies within the input")
    if not (arguments.installed or shutil.which(arguments.offprint)):
        parser.error(f"{arguments.offprint}: no such program; give --offprint or --installed")
    return arguments


def step_options(arguments: argparse.Namespace, corrections: Path | None) -> list[str]:
    given = {"base-iri": arguments.base_iri, "omit": arguments.omit, "encoding": arguments.encoding}
    return [f"--{name}={value}" for name, value in (given | {"corrections": corrections}).items() if value is not None]


def ship(spark: SparkSession, program: str) -> str:
    """Where the executors find the driver's `program`."""
    file = Path(shutil.which(program) or program).absolute()
    if re.fullmatch(r"local(\[.*\])?", spark.sparkContext.master):
        return str(file)
    spark.sparkContext.addFile(str(file))
    return f"./{file.name}"


def run(spark: SparkSession, arguments: argparse.Namespace, work: Path) -> dict[str, int]:
    # A copy is the same for every step, and the original need not be where the executors can read it.
    corrections = arguments.corrections and shutil.copyfile(arguments.corrections, work / "corrections.csv")
    program = arguments.installed or ship(spark, arguments.offprint)
    partitions = arguments.partitions or spark.sparkContext.defaultParallelism
    job = Job(spark, program, step_options(arguments, corrections), work, partitions)
    triples, report, counts = job.convert([str(path.absolute()) for path in arguments.paths])
    level = sql.get_json_object("value", "$.level")
    counts |= job.write(triples, "triples", "nt", triples=sql.lit(True))
    counts |= job.write(report, "report", "jsonl", rejected=level == "reject", warnings=level == "warning")
    return counts


def main() -> int:
    arguments = parse_arguments()
    if not arguments.installed:
        # Here a bad option or correction is explained to the user, not to an executor's log.
        trial = [arguments.offprint, "step", "constants", *step_options(arguments, arguments.corrections)]
        if status := subprocess.run(trial, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).returncode:
            return status

    work = arguments.output / "work"
    work.mkdir(parents=True)
    # Isolation would run the steps in another folder than the one to which the binary is shipped.
    builder = SparkSession.builder.appName("offprint convert").config("spark.sql.artifact.isolation.enabled", "false")
    try:
        with builder.getOrCreate() as spark:
            counts = run(spark, arguments, work)
        for name in ("triples", "report"):
            (work / name).rename(arguments.output / name)
    except StepFailed as failure:
        print(failure, file=sys.stderr)
        return 1
    finally:
        shutil.rmtree(work, ignore_errors=True)
    summary = json.dumps(counts, indent=2) + "\n"
    (arguments.output / "summary.json").write_text(summary)
    print(summary, end="")
    return SOME_REJECTED if counts["rejected"] else 0


if __name__ == "__main__":
    sys.exit(main())
