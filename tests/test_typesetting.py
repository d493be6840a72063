"""Exported references, as pdflatex prints them with bibtex and with biber."""

import json
import re
import subprocess
import unicodedata

import bibtexparser
import pytest
from support.invented import DOI, author, crossref

ALL_WORKS = "SELECT ?work { ?work a dblp:Publication } ORDER BY ?work"
LATIN = [chr(code) for code in range(0xA1, 0x180)]
GREEK = "αβγδεζηθικλμνξοπρςστυφχψω ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"

#: Titles that print as they are.
PROSE = [
    "Bayesian tests of Markov chains in Canada with R: A study",
    "#P-hardness of $SAT & 5% of n < m | x > y",
    "From $5 to $10 in a café",
    "The α-helix at 5 ≤ 10 Å − x",
    "Über Élan and Dvořák",
    "One } too many, and {{ two",
]
#: Each would print LEAKED, or end the run, if TeX obeyed it.
COMMANDS = [
    r"Reading \input{leak} here",
    r"Reading $\input{leak}$ in a formula",
    r"Reading $\text{\input{leak}}$ in its text",
    r"Reading ^^5cinput{leak} by number",
    r"Reading $^^5cinput{leak}$ by number in a formula",
    r"Running \immediate\write18{cat leak.tex} here",
    r"Ending \end{document} early",
    r"Naming $\csname input\endcsname{leak}$ here",
    r"Closing $x}\input{leak}{$ early",
]
#: What each prints, without its spaces.
FORMULAS = {
    r"An $O(n \log n)$ bound": "AnO(nlogn)bound",
    "Fast $$k$$ k -means": "Fastk-means",
    r"Where $x \leq \alpha y$ holds": "Wherex≤αyholds",
    r"Sets in $\mathbb{R}^n$ only": "SetsinRnonly",
    r"Inline \(a+b\) sums": "Inlinea+bsums",
}
BROKEN_FORMULAS = ["On $a^b^c$", r"On $\frac{1}$", "On $a_$", "On $a & b$", "On $a#b$", r"On $\left( a$", "On $é_ü$"]
BYLINE = [
    {"given": "Guy L.", "family": "Testwood", "suffix": "Jr."},
    {"given": "Jan", "family": "van der Proef"},
    {"name": "Tests and Trials, Inc."},
    author("Élodie Échantillon"),
]
ODD_NAMES = [
    "Øystein Ås",
    "Łukasz Żak",
    "Jean-Édouard Test",
    "Đức Nguyễn",
    "Þór Test",
    "京 北",
    "Llu\u0131\u0301s Test",
    "Иван Тест",
    "Ōe Ştefan",
]


def article(suffix, title=None, **members):
    return crossref(suffix, title, **{"container-title": ["Journal of Tests"]} | members)


def thesis(suffix, degree):
    return crossref(suffix, type="dissertation", degree=[degree], institution=[{"name": "Test University"}])


RECORDS = [
    *(article(f"t{at}", title) for at, title in enumerate([*PROSE, *COMMANDS, *FORMULAS, *BROKEN_FORMULAS])),
    *(article(f"latin{at}", "Signs " + " ".join(LATIN[at : at + 16])) for at in range(0, len(LATIN), 16)),
    article(
        "initials", author=[author(f"{letter}x {letter}y") for letter in LATIN if letter >= "À" and letter.isalpha()]
    ),
    *(article(f"name{at}", author=[author(name)]) for at, name in enumerate(ODD_NAMES)),
    article("greek", GREEK + " άέήίόύώ"),
    article("cjk", "北京の 한글 title 😀"),
    article("byline", author=BYLINE),
    article("everywhere", author=[author(r"A\input{leak} B^^5cinput{leak}")], volume=r"\input{leak}", page="1_%-2#"),
    article("under_score#1%x"),
    article("sici(1999)1:2<3::a>3.0.co;2-#"),
    article(r"}\input{leak}^^5c{"),
    article("numbered", volume="7", **{"article-number": "e1234"}),
    article("database", type="database"),
    article("entry", type="reference-entry"),
    crossref("chapter", type="book-chapter", editor=[author("Ed Itor")], publisher="Test Press")
    | {"container-title": ["Lecture Notes in Tests", "The Test Book"], "edition-number": "2"},
    crossref("report", type="report", publisher="Repository of Things", institution=[{"name": "Test Laboratory"}]),
    thesis("md", "MD"),
    thesis("doctor", "Doctor of Medicine (MD)"),
    thesis("master", "M.Sc."),
    thesis("bachelor", "Bachelor of Science"),
]


def export(program, format):
    return program.run("query", ALL_WORKS, "--format", format).stdout


def entries_of(program):
    library = bibtexparser.parse_string(export(program, "bibtex"))
    assert library.failed_blocks == []
    return {entry["doi"].removeprefix("10.5555/"): dict(entry.items()) for entry in library.entries}


def items_of(program):
    return {item["URL"].removeprefix(DOI): item for item in json.loads(export(program, "csl"))}


@pytest.fixture(scope="module")
def program(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    return program


def document(style):
    """One page, wide enough that no line is broken."""
    page = r"\pdfpagewidth=200in \pdfpageheight=100in \textwidth=190in \textheight=90in \pagestyle{empty}"
    if style == "biber":
        setup, body = r"\usepackage[maxnames=999]{biblatex}\addbibresource{works.bib}", r"\printbibliography"
    else:
        setup, body = "", rf"\bibliographystyle{{{style}}}\bibliography{{works}}"
    return rf"\documentclass{{article}}{setup}{page}\begin{{document}}\nocite{{*}}{body}\end{{document}}"


def unspaced(text):
    """TeX sets an accent apart from its letter, and has ligatures, spaces and a caret of its own."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).replace("ˆ", "^")


@pytest.fixture(scope="module", params=["plain", "abbrv", "biber"])
def style(request):
    return request.param


def typeset(program, style, folder):
    """The text of the whole bibliography. Any error of any of the programs fails."""
    (folder / "works.bib").write_text(export(program, "bibtex"))
    (folder / "leak.tex").write_text("LEAKED")
    (folder / "paper.tex").write_text(document(style))
    latex = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    bibliography = ["biber" if style == "biber" else "bibtex", "paper"]
    for command in (latex, bibliography, latex, ["pdftotext", "-raw", "paper.pdf"]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300)
        if done.returncode:
            pytest.fail("\n".join(re.findall(r"(?m)^!.*\n.*", done.stdout)[:5]) or done.stdout + done.stderr)
    return unspaced((folder / "paper.txt").read_text())


@pytest.fixture(scope="module")
def printed(program, style, tmp_path_factory):
    return typeset(program, style, tmp_path_factory.mktemp(style))


def test_every_entry_is_printed(printed):
    assert f"[{len(RECORDS)}]" in printed and f"[{len(RECORDS) + 1}]" not in printed


@pytest.mark.parametrize("title", PROSE)
def test_a_title_prints_as_the_record_has_it(printed, title):
    assert unspaced(title) in printed


@pytest.mark.parametrize(("title", "expected"), FORMULAS.items())
def test_plain_mathematics_is_typeset(printed, title, expected):
    assert expected in printed, title


def test_no_record_runs_a_command(printed):
    assert "LEAKED" not in printed
    assert [title for title in COMMANDS if unspaced(title) not in printed] == []


def test_names_are_printed_and_abbreviated_whole(printed, style):
    bylines = {
        "plain": "Guy L. Testwood, Jr., Jan van der Proef, Tests and Trials, Inc., and Élodie Échantillon",
        "abbrv": "G. L. Testwood, Jr., J. van der Proef, Tests and Trials, Inc., and É. Échantillon",
        "biber": "Guy L. Testwood Jr., Jan van der Proef, Tests and Trials, Inc., and Élodie Échantillon",
    }
    assert unspaced(bylines[style]) in printed


def test_a_character_without_a_glyph_is_printed_by_its_number(printed, style):
    assert "[U+5317][U+4EAC][U+306E]" in printed
    assert ("[U+4EAC].[U+5317]" if style == "abbrv" else "[U+4EAC][U+5317]") in printed


def test_the_greek_alphabet_is_printed(printed):
    """TeX has no glyph for a Greek letter that looks like a Latin one, since the Latin one serves."""
    alike = str.maketrans("οΑΒΕΖΗΙΚΜΝΟΡΤΧ∆", "oABEZHIKMNOPTXΔ")
    assert unspaced(GREEK).translate(alike) in printed.translate(alike)


def test_a_name_may_start_with_a_sign(offprint, style, tmp_path):
    names = ["Gerard ’t Hooft", "Robert “Bob” Test", 'Robert "Bob" Test', "‘Alī Test", "Δημήτρης Test", "µx µy"]
    names += ["Carina \u0308m-Lundqvist", r"\input{leak} ^^5cinput{leak}"]
    offprint.load(*(article(f"n{at}", author=[author(name)]) for at, name in enumerate(names)))
    printed = typeset(offprint, style, tmp_path)
    assert len(re.findall(r"Titlen\d", printed)) == len(names) and "LEAKED" not in printed


def test_an_articles_number_is_printed_once(printed):
    assert printed.count("e1234") == 1


@pytest.mark.parametrize("text", ["Doctor of Medicine (MD)", "Bachelor of Science", "Test Laboratory"])
def test_a_style_finds_what_identifies_the_work(printed, text):
    assert unspaced(text) in printed


FIELDS = {
    "numbered": ({"ENTRYTYPE": "article", "pages": "e1234", "articleno": "e1234", "volume": "7"}, {"number": "e1234"}),
    "md": ({"ENTRYTYPE": "phdthesis", "school": "Test University"}, {"type": "thesis", "genre": "MD"}),
    "doctor": ({"ENTRYTYPE": "phdthesis"}, {"genre": "Doctor of Medicine (MD)", "publisher": "Test University"}),
    "master": ({"ENTRYTYPE": "mastersthesis", "school": "Test University"}, {"type": "thesis", "genre": "M.Sc."}),
    "report": (
        {"ENTRYTYPE": "techreport", "institution": "Test Laboratory"},
        {"type": "report", "publisher": "Test Laboratory"},
    ),
    "database": ({"ENTRYTYPE": "misc"}, {"type": "dataset"}),
    "entry": ({"ENTRYTYPE": "incollection", "booktitle": "Journal of Tests"}, {"type": "entry-encyclopedia"}),
    "chapter": (
        {"ENTRYTYPE": "incollection", "booktitle": "The Test Book", "series": "Lecture Notes in Tests"}
        | {"publisher": "Test Press", "editor": "Itor, Ed", "edition": "2", "year": "2020"},
        {"type": "chapter", "container-title": "The Test Book", "collection-title": "Lecture Notes in Tests"},
    ),
}


@pytest.mark.parametrize("suffix", FIELDS)
def test_an_entry_has_its_type_and_the_fields_that_it_requires(program, suffix):
    for found, expected in zip([entries_of(program)[suffix], items_of(program)[suffix]], FIELDS[suffix], strict=True):
        assert {field: found.get(field) for field in expected} == expected


def test_csl_keeps_a_suffix_apart(program):
    assert items_of(program)["byline"]["author"][0] == BYLINE[0]


def test_an_alphabetical_byline_is_marked_and_has_its_booktitle(samples):
    doi = "10.1007/11847366_90"
    entries, items = entries_of(samples), {item["DOI"]: item for item in items_of(samples).values()}
    assert (entries[doi]["booktitle"], items[doi]["container-title"]) == ("HPCC", "HPCC")
    for works in (entries, items):
        assert [key for key, work in works.items() if "order of the authors" in work.get("note", "")] == [doi]
