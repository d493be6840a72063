"""Small made-up records, and ways to look at the store that they give."""

import json

DOI = "https://doi.org/10.5555/"
MINTED = "http://localhost:7878/id/"
TITLES = "SELECT ?title { ?work a dblp:Publication ; dc:title ?title } ORDER BY ?title"


def author(name, orcid=None, affiliation=None):
    given, family = name.rsplit(" ", 1)
    return {
        "given": given,
        "family": family,
        "ORCID": orcid,
        "affiliation": [{"name": affiliation}] * bool(affiliation),
    }


def crossref(suffix, title=None, month=1, **members):
    """The work 10.5555/`suffix`, as Crossref indexed it in `month`."""
    return {
        "DOI": f"10.5555/{suffix}",
        "type": "journal-article",
        "title": [title or f"Title {suffix}"],
        "author": [author("Zoë Test")],
        "issued": {"date-parts": [[2020]]},
        "indexed": {"date-time": f"2024-{month:02}-01T00:00:00Z"},
    } | members


def openalex(number, suffix=None, month=1, **members):
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": suffix and DOI + suffix,
        "title": f"Title W{number}",
        "type": "article",
        "publication_year": 2020,
        "updated_date": f"2024-{month:02}-01",
    } | members


def dblp_hit(key, people, suffix=None, **members):
    """A hit of dblp's search; `people` maps pids to names."""
    info = {
        "key": key,
        "doi": suffix and f"10.5555/{suffix}",
        "title": f"Title {suffix or key}.",
        "type": "Journal Articles",
        "venue": "J. Tests",
        "year": "2020",
        "authors": {"author": [{"@pid": pid, "text": name} for pid, name in people.items()]},
    }
    return {"info": info | members}


def as_json(value, **layout):
    return json.dumps(value, ensure_ascii=False, **layout)


def json_lines(records):
    return "".join(as_json(record) + "\n" for record in records)


def quads(program):
    """Every statement of a store, as a set of N-Quads lines."""
    return set(program.run("dump", "--format", "nq").stdout.splitlines())


def titles(program):
    return program.values("SELECT ?title { ?work a dblp:Publication ; dc:title ?title }")


def served_titles(server):
    return [row["title"] for row in server.rows(TITLES)]


def objects(program, subject, path):
    return program.values(f"SELECT ?object {{ <{subject}> {path} ?object }}")


def stats(program):
    return json.loads(program.run("stats", "--json").stdout)


def generation(program):
    """The folder of a store's newest generation."""
    return max((program.store / "generations").iterdir(), key=lambda path: int(path.name))
