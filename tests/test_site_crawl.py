"""Every link of the site, followed on the small store of support/site_library.py."""

import re
from collections import deque
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

import pytest
import requests

EMPTY_TAGS = {"input", "link", "meta", "br"}


@dataclass
class Element:
    tag: str
    attributes: dict
    parent: "Element | None"
    text: str = ""
    children: list = field(default_factory=list)

    def has(self, name):
        return name in self.attributes.get("class", "").split()

    def within(self, test):
        return test(self) or (self.parent is not None and self.parent.within(test))


class Page(HTMLParser):
    def __init__(self, url, html):
        super().__init__()
        self.url, self.elements, self.open = url, [], [Element("", {}, None)]
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        element = Element(tag, {name: value or "" for name, value in attributes}, self.open[-1])
        self.elements.append(element)
        self.open[-1].children.append(element)
        if tag not in EMPTY_TAGS:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag, f"{self.url}: a stray </{tag}>"

    def handle_data(self, text):
        for element in self.open[3:]:
            element.text += text

    def target(self, element):
        return urljoin(self.url, element.attributes.get("href") or element.attributes.get("src"))

    def ids(self):
        return [element.attributes["id"] for element in self.elements if "id" in element.attributes]

    def links(self):
        found = [self.target(one) for one in self.elements if {"href", "src"} & set(one.attributes)]
        return [link for link in found if urlsplit(link).netloc == urlsplit(self.url).netloc]

    def works(self):
        """The number in the heading of its list of works."""
        for element in self.elements:
            if element.tag == "h2" and element.parent.parent.attributes.get("id") == "works":
                return int(element.text.split()[0])
        return 0


def shape(url):
    """Selections, orders and pages combine without end, so few links to each route are followed."""
    parts = urlsplit(url)
    arguments = parse_qsl(parts.query)
    own = [(name, value) for name, value in arguments if name in ("iri", "role", "q", "network", "example")]
    if parts.path.startswith(("/download/", "/queries/")):
        return parts.path, bool(arguments) and parts.path.startswith("/queries/")
    return parts.path, *own, *[name for name, _ in arguments[-1:]]


class Crawl:
    def __init__(self, server):
        self.server, self.session, self.pages = server, requests.Session(), {}
        self.session.headers["Accept"] = "text/html, */*;q=0.1"
        seen, waiting = set(), deque([server.url + "/", server.url + "/search?q=test", server.url + "/search?q=graph"])
        while waiting:
            url = waiting.popleft()
            if shape(url) not in seen:
                seen.add(shape(url))
                page = self.get(url)
                waiting.extend(page.links() if page else [])

    def get(self, url):
        """The page, or None for a file."""
        url = urldefrag(url).url
        if url not in self.pages:
            response = self.session.get(url, timeout=60)
            assert response.status_code == 200, f"{url}: {response.status_code}"
            is_page = "text/html" in response.headers["Content-Type"] and "/download/" not in url
            self.pages[url] = Page(url, response.text) if is_page else None
        return self.pages[url]

    def elements(self):
        return [(page, element) for page in list(self.pages.values()) if page for element in page.elements]


@pytest.fixture(scope="module")
def crawl(site):
    return Crawl(site)


def test_no_link_is_broken_and_no_page_has_a_fault(crawl, site):
    paths = {urlsplit(url).path for url in crawl.pages}
    assert {"/doi/10.5555/p1990", "/id/person/Jo_Test", "/selection/networks", "/report.xlsx", "/sets"} <= paths
    for page in filter(None, crawl.pages.values()):
        assert len(page.ids()) == len(set(page.ids())), page.url
        assert [one.text for one in page.elements if one.attributes.get("role") == "alert" and one.text] == [], page.url
        for url, fragment in map(urldefrag, page.links()):
            if fragment and crawl.pages.get(url):
                assert fragment in crawl.pages[url].ids(), f"{page.url} links to {url}#{fragment}"


def test_every_identifier_that_a_page_prints_is_accepted(crawl, site):
    printed = set()
    for page, element in crawl.elements():
        # The vocabulary and the dataset's page name namespaces, and sources have their own ids.
        is_of_thing = (
            not urlsplit(page.url).path.endswith(("/ontology", "/void")) and "perhaps several" not in element.text
        )
        is_of_source = element.within(lambda one: one.attributes.get("id") in {"sources", "relations"})
        if element.has("iri") and is_of_thing and not is_of_source:
            printed.add(element.text.strip())
    assert {"orcid.org/0000-0002-1825-0097", "issn/1234-5679", "organisation/AOT", "doi.org/10.5555/x"} <= printed
    for identifier in sorted(printed):
        response = site.get("/api/site-summary", params={"thing": identifier})
        hint = response.headers.get("Offprint-Hint", "")
        assert response.ok and "knows nothing about" not in hint, identifier


def test_a_count_is_that_of_the_list_that_it_leads_to(crawl):
    counts = {}
    for page, link in crawl.elements():
        if link.tag != "a" or "href" not in link.attributes:
            continue
        beside = link.parent.children[1] if len(link.parent.children) > 1 else link
        if link.within(lambda one: one.has("cards")):
            said = re.match(r"(\d+) works?(?! edited| funded)\b", beside.text) if beside is not link else None
        elif "/selection/works?" not in link.attributes["href"] and not link.has("count"):
            continue
        elif link.parent.tag == "svg":
            said = re.search(r": (\d+)", link.attributes["aria-label"])
        elif link.within(lambda one: one.has("ranking")):
            said = re.search(r"(\d+)\s*$", (link.parent if link.parent.tag == "li" else link.parent.parent).text)
        else:
            continue
        if said:
            counts.setdefault(page.target(link), set()).add(int(said[1]))
    assert len(counts) > 200
    for url, said in counts.items():
        assert said == {crawl.get(url).works()}, url
