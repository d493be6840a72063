"""Made-up works with the skew of real ones, as Crossref, OpenAlex and dblp would describe them."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

Record = dict[str, Any]

# A work's sources follow from its number, so that a citation can name a work of another part.
SOURCES = (
    [("openalex",)] * 4
    + [("crossref", "openalex"), ("crossref", "dblp", "openalex"), ("crossref", "dblp")]
    + [("crossref",)] * 38
    + [("dblp",)] * 55
)
AUTHOR_COUNTS = [1] * 27 + [2] * 31 + [3] * 22 + [4] * 11 + [5] * 5 + [6, 6, 8, 12]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
GIVEN_NAMES = ["Ann", "Bo", "Cy", "Dée", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu", "Max", "Noé", "Oz"]
COMMON_WORDS = (
    "of for and in the with learning data networks analysis model systems graph neural query design search semantic "
    "distributed efficient web database optimization survey language parallel knowledge ontology retrieval"
)


def word(number: int) -> str:
    """A different word, of two syllables or more, for each number."""
    number, text = number + len(SYLLABLES), ""
    while number:
        number, digit = divmod(number, len(SYLLABLES))
        text += SYLLABLES[digit]
    return text


WORDS = COMMON_WORDS.split() + [word(number) for number in range(30_000)]


def doi(work: int) -> str:
    return f"10.5555/{word(work % 97)}.{work}"


def person_name(person: int) -> tuple[str, str]:
    return GIVEN_NAMES[person % len(GIVEN_NAMES)], f"Test{word(person // 5)}"


@cache
def orcid(person: int) -> str | None:
    """One person in eight has one, from a block that is not given out."""
    if person % 8:
        return None
    digits, total = f"9999{person:011}", 0
    for digit in digits:
        total = (total + int(digit)) * 2 % 11
    digits += "0123456789X"[(12 - total) % 11]
    return "https://orcid.org/" + "-".join(digits[at : at + 4] for at in range(0, 16, 4))


@dataclass
class Work:
    number: int
    title: str
    year: int
    authors: list[int]
    venue: int
    pages: tuple[int, int]

    @property
    def in_journal(self) -> bool:
        return self.venue % 2 == 0

    @property
    def venue_name(self) -> str:
        return f"{'Journal of' if self.in_journal else 'Conference on'} Test {word(self.venue).title()}"

    @property
    def issn(self) -> str:
        digits = f"9{self.venue:06}"
        check = -sum(int(digit) * (8 - place) for place, digit in enumerate(digits)) % 11
        return f"{digits[:4]}-{digits[4:]}{'0123456789X'[check]}"


def ror(number: int) -> str:
    """Seven digits of Crockford's base 32, and two check digits."""
    value = int("vv0000", 32) + number
    digits = "".join("0123456789abcdefghjkmnpqrstvwxyz"[value >> shift & 31] for shift in range(30, -1, -5))
    return f"https://ror.org/{digits}{98 - value * 100 % 97:02}"


class Collection:
    """People, venues, funders and institutions grow in number with the works."""

    def __init__(self, works: int, seed: str) -> None:
        self.works, self.random = works, random.Random(seed).random

    def skewed(self, count: float, power: float = 2) -> int:
        """A number below `count`; the higher the power, the likelier the low ones."""
        return int(count * self.random() ** power)

    def text(self, words: int) -> str:
        draw, count = self.random, len(WORDS)
        return " ".join([WORDS[int(count ** draw()) - 1] for _ in range(words)]).capitalize()

    def records(self, number: int) -> Iterator[tuple[str, Record]]:
        work = self.work(number)
        for source in SOURCES[number % len(SOURCES)]:
            yield source, getattr(self, source)(work)

    def work(self, number: int) -> Work:
        is_consortium = self.random() < 0.0005
        count = 50 + self.skewed(950, 4) if is_consortium else AUTHOR_COUNTS[self.skewed(len(AUTHOR_COUNTS), 1)]
        people = self.works * 0.5
        first = self.skewed(people, 1.7)
        # Half of the co-authors are close colleagues, so pairs recur.
        others = (
            first + self.skewed(12) + 1 if self.random() < 0.5 else self.skewed(people, 1.7) for _ in range(count - 1)
        )
        page = 1 + self.skewed(900)
        return Work(
            number=number,
            title=self.text(5 + self.skewed(9, 1)),
            year=1975 + int(50 * min(number / self.works, 1) ** 0.4),
            authors=list(dict.fromkeys(itertools.chain([first], others))),
            venue=self.skewed(self.works / 50 + 5, 2.5),
            pages=(page, page + 3 + self.skewed(20)),
        )

    def cited(self, work: Work) -> list[int]:
        """Earlier works, of which a few get most citations."""
        count = 3 + self.skewed(45) if self.random() < 0.4 else 0
        return [self.skewed(work.number, 2.5) for _ in range(min(count, work.number))]

    def institution(self, person: int) -> int:
        return int((self.works / 40 + 5) * (person * 0.618034 % 1) ** 2.5)

    def crossref(self, work: Work) -> Record:
        has_affiliations = self.random() < 0.25
        authors = []
        for person in work.authors:
            author: Record = dict(zip(("given", "family"), person_name(person), strict=True))
            if orcid(person):
                author["ORCID"] = orcid(person)
            if has_affiliations:
                author["affiliation"] = [{"name": f"Test University of {word(self.institution(person)).title()}"}]
            authors.append(author)
        record = {
            "DOI": doi(work.number),
            "type": "journal-article" if work.in_journal else "proceedings-article",
            "title": [work.title],
            "author": authors,
            "issued": {"date-parts": [[work.year, 1 + work.number % 12][: 1 + work.number % 2]]},
            "indexed": {"date-time": "2026-01-01T00:00:00Z"},
            "container-title": [work.venue_name if work.in_journal else f"{work.year} {work.venue_name}"],
            "publisher": f"Test Press {word(work.venue % 60).title()}",
            "page": "{}-{}".format(*work.pages),
            "is-referenced-by-count": self.skewed(400, 8),
            "reference": [self.reference(cited) for cited in self.cited(work)],
        }
        if work.in_journal:
            record |= {"ISSN": [work.issn], "volume": str(work.year - 1974), "language": "en"}
        if self.random() < 0.2:
            record["subject"] = [f"Topic {word(self.skewed(self.works / 20 + 5, 3))}" for _ in range(2)]
        if self.random() < 0.12:
            record["funder"] = [self.funder() for _ in range(1 + self.skewed(3))]
        if self.random() < 0.1:
            record["abstract"] = self.text(120)
        return record

    def reference(self, cited: int) -> Record:
        chance = self.random()
        if chance < 0.1:
            return {"unstructured": self.text(12)}
        return {"DOI": f"10.5555/elsewhere.{cited}" if chance < 0.25 else doi(cited)}

    def funder(self) -> Record:
        funder = self.skewed(self.works / 60 + 5, 4)
        award = f"T-{self.skewed(self.works, 1)}"
        return {"DOI": f"10.5555/funder.{funder}", "name": f"Test Fund {word(funder).title()}", "award": [award]}

    def openalex(self, work: Work) -> Record:
        authorships = []
        for person in work.authors:
            place, name = self.institution(person), " ".join(person_name(person))
            institution = {"ror": ror(place), "country_code": ("CA", "US", "DE")[place % 3]}
            authorships.append(
                {
                    "author": {
                        "id": f"https://openalex.org/A9{person:09}",
                        "display_name": name,
                        "orcid": orcid(person),
                    },
                    "institutions": [institution | {"display_name": f"Test University of {word(place).title()}"}],
                }
            )
        source: Record = {"type": "journal", "issn_l": work.issn} if work.in_journal else {"type": "conference"}
        topic = self.skewed(400)
        # OpenAlex cites by its own ids, so only works that it has.
        cited = [number - number % len(SOURCES) + number % 6 for number in self.cited(work)]
        return {
            "id": f"https://openalex.org/W9{work.number:09}",
            "doi": f"https://doi.org/{doi(work.number)}",
            "type": "article" if work.in_journal else "conference-paper",
            "title": work.title,
            "publication_year": work.year,
            "updated_date": "2026-01-01T00:00:00",
            "language": "en",
            "authorships": authorships,
            "primary_location": {"source": source | {"display_name": work.venue_name}},
            "primary_topic": {"display_name": f"Topic {word(topic)}", "field": {"display_name": f"Field {topic % 26}"}},
            "open_access": {"oa_status": ("closed", "green", "gold", "hybrid")[self.skewed(4)]},
            "is_retracted": self.random() < 0.005,
            "cited_by_count": self.skewed(400, 8),
            "referenced_works": [f"https://openalex.org/W9{number:09}" for number in cited if number < work.number],
        }

    def dblp(self, work: Work) -> Record:
        authors = [{"@pid": f"test/{person}", "text": " ".join(person_name(person))} for person in work.authors]
        info = {
            "key": f"{'journals' if work.in_journal else 'conf'}/test{word(work.venue)}/Test{work.number}",
            "type": "Journal Articles" if work.in_journal else "Conference and Workshop Papers",
            "title": f"{work.title}.",
            "authors": {"author": authors},
            "venue": work.venue_name,
            "year": str(work.year),
            "pages": "{}-{}".format(*work.pages),
            "doi": doi(work.number).upper(),
        }
        return {"info": info | ({"volume": str(work.year - 1974)} if work.in_journal else {})}
