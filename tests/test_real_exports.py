"""Real exports give the records, authors, DOIs and references that independent readers find in them."""

import csv
import functools
import gzip
import html
import io
import json
import re
import tarfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

import bibtexparser
import pyoxigraph
import pytest
import rispy
from bibtexparser.middlewares.names import split_multiple_persons_names
from Bio import Entrez, Medline

# Brackets within a DOI come in pairs.
DOI = re.compile(r"\b10\.\d{4,9}/(?:\([^\s()]*\)|\[[^\s\[\]]*\]|[^\s,()\[\]])+")
YEAR = re.compile(r"\(\d{4}\)")


@dataclass
class Entry:
    """One record, as an independent reader has it."""

    doi: str | None
    #: The record's identifier at its source, where that is not the DOI.
    own_id: str | None
    authors: int
    #: Each reference as text, or as a DOI or another identifier.
    references: list = field(default_factory=list)

    def __post_init__(self):
        self.doi = (self.doi or "").lower().removeprefix("https://doi.org/") or None


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode("utf-8-sig")


def parts(text, separator):
    return [part.strip() for part in (text or "").split(separator) if part.strip()]


def named(authors):
    """Without Web of Science's word for nobody, which libraries keep."""
    return [name for name in authors if name.strip("{}") != "[Anonymous]"]


def scopus_references(text):
    """The pieces between semicolons, which part references but also lie within them."""
    return [piece.strip() for piece in re.split(r";\s", html.unescape(text or "")) if piece.strip()]


def eid(link):
    return re.search(r"2-s2\.0-\d+", link)[0]


def bibtex_entries(path):
    # A field's name with a blank in it is Scopus's own, and no BibTeX.
    text = re.sub(r"(?m)^(funding_text)\s(\d+)=", r"\1_\2=", text_of(path))
    library = bibtexparser.parse_string(text)
    # An entry that repeats a key or a field is set aside, but read.
    entries = library.entries + [block.ignore_error_block for block in library.failed_blocks]
    for entry in entries:
        fields = {item.key.lower(): item.value.strip("{}") for item in entry.fields}
        authors = named(split_multiple_persons_names(fields.get("author", "")))
        if fields.get("source") == "Scopus":
            own_id, references = eid(fields["url"]), scopus_references(fields.get("references"))
        else:
            own_id, references = fields.get("unique-id"), parts(fields.get("cited-references"), "\n")
        references = [re.sub(r"\\(?=[_&%])|\{(?=[\[\]])|(?<=[\[\]])\}", "", text) for text in references]
        yield Entry(fields.get("doi", "").replace("\\_", "_"), own_id, len(authors), references)


def ris_entries(path):
    text = text_of(path)
    # rispy does not keep the lines of a note apart.
    for entry, raw in zip(rispy.loads(text), re.split(r"(?m)^ER  -", text)[:-1], strict=True):
        note = re.search(r"(?ms)^N1  - References: (.*?)\s*(?=^[A-Z][A-Z0-9]  - |UR  - |\Z)", raw)
        references = scopus_references(note and note[1])
        # Scopus sometimes leaves out the line end before its link.
        link = re.search(r"UR  - https://www.scopus.com/\S+", raw)
        yield Entry(entry.get("doi"), link and eid(link[0]), len(named(entry.get("authors", []))), references)


def rows_of(path):
    text = text_of(path)
    rows = csv.DictReader(io.StringIO(text), delimiter=";" if text.startswith('"";') else ",")
    # R writes NA for nothing.
    return [{name: "" if cell == "NA" else cell for name, cell in row.items()} for row in rows]


def scopus_rows(path):
    for row in rows_of(path):
        references = scopus_references(row["References"])
        yield Entry(row["DOI"], row["EID"], len(parts(row["Author full names"], ";")), references)


def lens_rows(path):
    for row in rows_of(path):
        yield Entry(row["DOI"], row["Lens ID"], len(parts(row["Author/s"], ";")), parts(row["References"], ";"))


def openalex_rows(path):
    for row in rows_of(path):
        authors = parts(row.get("authorships.author.display_name"), "|")
        yield Entry(row.get("doi"), row["id"].rpartition("/")[2], len(authors))


def wos_records(path):
    for record in re.split(r"(?m)^ER\s*$", text_of(path))[:-1]:
        tags = {tag: parts(lines, "\n") for tag, lines in re.findall(r"(?m)^(\w\w) (.*(?:\n   .*)*)", record)}
        authors = named(tags["AU"] + tags.get("CA", []))
        yield Entry(tags.get("DI", [None])[0], tags["UT"][0], len(authors), tags.get("CR", []))


def medline_records(path):
    for record in Medline.parse(io.StringIO(text_of(path))):
        doi = re.search(r"(\S+) \[doi\]", " ".join([*record.get("AID", []), record.get("LID", "")]))
        yield Entry(doi and doi[1], record["PMID"], len(record.get("FAU", []) + record.get("CN", [])))


def pubmed_articles(path):
    def ids(holder):
        return {found.attributes["IdType"]: str(found) for found in holder.get("ArticleIdList", [])}

    # Biopython uses its own copy of the DTD, but only under an https address.
    document = text_of(path).replace("http://dtd.nlm.nih.gov/", "https://dtd.nlm.nih.gov/")
    for article in Entrez.read(io.BytesIO(document.encode()), validate=False)["PubmedArticle"]:
        citation, data = article["MedlineCitation"], article["PubmedData"]
        listed = [reference for group in data.get("ReferenceList", []) for reference in group["Reference"]]
        references = [ids(item).get("doi") or ids(item).get("pubmed") or item["Citation"] for item in listed]
        # Before 2019, PubMed kept references among the comments.
        comments = citation.get("CommentsCorrectionsList", [])
        references += [str(item["PMID"]) for item in comments if item.attributes["RefType"] == "Cites"]
        authors = citation["Article"].get("AuthorList", [])
        yield Entry(ids(data).get("doi"), str(citation["PMID"]), len(authors), references)


def csl_items(path):
    document = json.loads(text_of(path))
    if isinstance(document, dict):
        document = [document] if "type" in document else [item for items in document.values() for item in items]
    for item in document:
        references = [cited.get("DOI") or json.dumps(cited) for cited in item.get("reference", [])]
        in_address = DOI.match(item.get("URL", "").removeprefix("https://doi.org/"))
        yield Entry(item.get("DOI") or (in_address and in_address[0]), None, len(item.get("author", [])), references)


def datacite_records(path):
    if path.name.endswith(".tar.gz"):
        with tarfile.open(path) as archive:
            records = [json.loads(line) for file in archive if file.isfile() for line in archive.extractfile(file)]
    else:
        records = [json.loads(text_of(path))]
    for record in records:
        related = record.get("relatedIdentifiers", [])
        cited = [item["relatedIdentifier"] for item in related if item["relationType"] in ("References", "Cites")]
        yield Entry(record["doi"], None, len(record["creators"]), cited)


READERS = {
    "a3k_datacite.tar.gz": datacite_records,
    "a3k_pubmed1.xml.gz": pubmed_articles,
    "aimat-works.csv.gz": openalex_rows,
    "asysd_zotero_export.bib.gz": bibtex_entries,
    "asysd_zotero_export.ris.gz": ris_entries,
    "bavla-works.csv.gz": openalex_rows,
    "bibliometrix_lens_sample.csv.gz": lens_rows,
    "bibliometrix_openalex_sample.csv.gz": openalex_rows,
    "bibliometrix_scopus_sample.csv.gz": scopus_rows,
    "bibliometrix_wos_sample.txt.gz": wos_records,
    "bibx_bit-pattern-savedrecs.txt.gz": wos_records,
    "bibx_scopus.csv.gz": scopus_rows,
    "bibx_scopus.ris.gz": ris_entries,
    "biopython_pubmed4.xml.gz": pubmed_articles,
    "biopython_pubmed5.xml.gz": pubmed_articles,
    "biopython_pubmed6.xml.gz": pubmed_articles,
    "citationjs-doi.json.gz": csl_items,
    "commonmeta_citeproc.json.gz": csl_items,
    "commonmeta_csl-list.json.gz": csl_items,
    "commonmeta_datacite-dataset_v4.5.json.gz": datacite_records,
    "commonmeta_datacite.json.gz": datacite_records,
    "pybibx_mcda_scopus.bib.gz": bibtex_entries,
    "pybibx_mcda_wos.bib.gz": bibtex_entries,
    "pybibx_pubmed.txt.gz": medline_records,
    "samiullah.csv.gz": openalex_rows,
}
#: In these works' references a DOI is broken by a comma or runs on into other text, so that its end is not known.
CITE_GARBLED_DOIS = {
    "10.1007/s10040-018-1883-2",
    "10.1016/j.simpa.2025.100766",
    "10.1049/trit.2020.0040",
    "10.1080/09535314.2019.1610363",
    "10.1186/s12911-017-0524-3",
    "10.3846/20294913.2014.989930",
}
SEARCH = ["pybibx_mcda_scopus.bib.gz", "pybibx_mcda_wos.bib.gz"]
ZOTERO = ["asysd_zotero_export.bib.gz", "asysd_zotero_export.ris.gz"]

OP = "https://w3id.org/offprint/ns#"
DBLP = "https://dblp.org/rdf/schema#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
CITES = "http://purl.org/spar/cito/cites"
DERIVED_FROM = "http://www.w3.org/ns/prov#wasDerivedFrom"


class Triples:
    """N-Triples, held for look-up: rdflib takes too long over graphs of this size."""

    def __init__(self, text):
        self.objects = defaultdict(list)
        for triple in pyoxigraph.parse(text, pyoxigraph.RdfFormat.N_TRIPLES):
            self.objects[triple.subject.value, triple.predicate.value].append(triple.object.value)
        self.works = [subject for subject, predicate in self.objects if predicate == DERIVED_FROM]
        self.by_doi = {doi: work for work in self.works for doi in self.at(work, OP + "doi")}
        self.by_own_id = {key: work for work in self.works for key in self.at(work, DERIVED_FROM, OP + "sourceId")}

    def at(self, subject, *path):
        nodes = [subject]
        for step in path:
            nodes = [found for node in nodes for found in self.objects.get((node, step), [])]
        return nodes

    def work_of(self, entry):
        return self.by_own_id.get(entry.own_id) or self.by_doi.get(entry.doi)

    def authors(self, work):
        signatures = self.at(work, DBLP + "hasSignature")
        own = [node for node in signatures if DBLP + "AuthorSignature" in self.at(node, TYPE)]
        own.sort(key=lambda node: int(self.at(node, DBLP + "signatureOrdinal")[0]))
        return [self.at(node, DBLP + "signatureDblpName")[0] for node in own]

    def cited_dois(self, work):
        return {unquote(iri).removeprefix("https://doi.org/") for iri in self.at(work, CITES) if "doi.org/" in iri}


@pytest.fixture(scope="module")
def read(data, new_offprint):
    """A function from a file's name to its entries and its graph."""

    @functools.cache
    def both(name):
        path = data / "exports" / name
        return list(READERS[name](path)), Triples(new_offprint().run("convert", path).stdout)

    return both


def alone(entries):
    """The entries that have an identifier, and are the only record of their work."""
    dois = Counter(entry.doi for entry in entries)
    return [entry for entry in entries if (dois[entry.doi] == 1 if entry.doi else entry.own_id)]


def doi_in(reference):
    found = DOI.search(unquote(reference).replace("\N{HYPHEN}", "-"))
    doi = found and found[0].lower().rstrip(".;/")
    # One that a line's end has cut names nothing.
    return doi if doi and "/" in doi and not doi.endswith(("-", "_")) else None


def test_every_export_has_an_independent_reader(data):
    assert sorted(path.name for path in (data / "exports").glob("*.gz")) == sorted(READERS)


@pytest.mark.parametrize("name", READERS)
def test_records_and_dois(read, name):
    entries, graph = read(name)
    dois = {entry.doi for entry in entries if entry.doi}
    assert sum(len(graph.at(work, DERIVED_FROM)) for work in graph.works) == len(entries) > 0
    assert set(graph.by_doi) == dois
    assert len(graph.works) == len(dois) + sum(not entry.doi for entry in entries)


@pytest.mark.parametrize("name", READERS)
def test_each_record_has_its_sources_identifier(read, name):
    entries, graph = read(name)
    assert {entry.own_id or entry.doi for entry in entries} - {None} - set(graph.by_own_id) == set()


@pytest.mark.parametrize("name", READERS)
def test_authorships(read, name):
    entries, graph = read(name)
    expected = {work: entry.authors for entry in entries if (work := graph.work_of(entry))}
    assert {work: len(graph.authors(work)) for work in expected} == expected
    others = sorted(entry.authors for entry in entries if not graph.work_of(entry))
    assert sorted(len(graph.authors(work)) for work in graph.works if work not in expected) == others


@pytest.mark.parametrize("name", [name for name in READERS if "scopus" in name])
def test_scopuss_dated_references(read, name):
    """Only a year shows for certain that a piece between semicolons is a reference of its own."""
    entries, graph = read(name)
    expected = sum(bool(YEAR.search(text)) for entry in alone(entries) for text in entry.references)
    found = 0
    for work in graph.works:
        if len(graph.at(work, DERIVED_FROM)) == 1:
            texts = graph.at(work, OP + "referenceText") + graph.at(work, OP + "reference", OP + "citedAs")
            found += sum(bool(YEAR.search(text)) for text in texts)
    # The graph has a repeated reference once.
    assert found == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("name", [name for name in READERS if "scopus" not in name])
def test_references(read, name):
    entries, graph = read(name)
    expected, found = {}, {}
    for entry in alone(entries):
        work = graph.work_of(entry)
        expected[work] = len({doi_in(text) or text for text in entry.references})
        found[work] = len(graph.at(work, CITES) + graph.at(work, OP + "referenceText"))
    assert found == expected


@pytest.mark.parametrize("name", READERS)
def test_cited_dois(read, name):
    entries, graph = read(name)
    expected = defaultdict(set)
    for entry in entries:
        if entry.doi not in CITE_GARBLED_DOIS:
            # A link to its own supplement is no citation.
            expected[graph.work_of(entry)] |= set(map(doi_in, entry.references)) - {None, entry.doi}
    assert {work: graph.cited_dois(work) for work in expected} == expected


@pytest.mark.parametrize("name", READERS)
def test_no_name_or_affiliation_holds_an_address_of_mail(read, name):
    _, graph = read(name)
    kept = (DBLP + "signatureDblpName", OP + "affiliation", OP + "unassignedAffiliation")
    texts = [text for (_, predicate), texts in graph.objects.items() if predicate in kept for text in texts]
    assert [text for text in texts if re.search(r"\w@[\w-]+\.\w", text)] == []


def test_zoteros_bibtex_and_ris_give_the_same_works(read):
    def described(graph, work):
        terms = ["doi", "title", "yearOfPublication", "publishedIn", "bibtexType", "pagination"]
        return *(tuple(graph.at(work, DBLP + term)) for term in terms), tuple(graph.authors(work))

    from_bibtex, from_ris = ([described(graph, work) for work in graph.works] for _, graph in map(read, ZOTERO))
    assert len(from_bibtex) == len(read(ZOTERO[0])[0])
    assert sorted(from_bibtex) == sorted(from_ris)


def test_zoteros_bibtex_and_ris_together_give_each_work_once(offprint, data, read):
    offprint.run("load", *(data / "exports" / name for name in ZOTERO))
    stats = json.loads(offprint.run("stats", "--json").stdout)
    entries, _ = read(ZOTERO[0])
    assert (stats["records"], stats["works"]) == (2 * len(entries), len(entries))


def test_two_vendors_files_of_one_search_give_each_doi_once_with_the_references_of_both(new_offprint, data, read):
    dumps = []
    for names in (SEARCH, SEARCH[::-1]):
        program = new_offprint()
        for name in names:
            program.run("load", data / "exports" / name)
        dumps.append(program.run("dump").stdout)
    assert not set(dumps[0].splitlines()) ^ set(dumps[1].splitlines())

    graph = Triples(dumps[0])
    scopus, wos = ({entry.doi for entry in read(name)[0] if entry.doi} for name in SEARCH)
    assert scopus & wos
    assert sorted(doi for work in graph.works for doi in graph.at(work, OP + "doi")) == sorted(scopus | wos)
    for doi in scopus & wos:
        work = graph.by_doi[doi]
        assert set(graph.at(work, DERIVED_FROM, OP + "source")) == {"scopus", "wos"}
        for _, own in map(read, SEARCH):
            assert own.cited_dois(own.by_doi[doi]) <= graph.cited_dois(work)
            assert set(own.at(own.by_doi[doi], OP + "referenceText")) <= set(graph.at(work, OP + "referenceText"))
