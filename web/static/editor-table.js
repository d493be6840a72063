// An answer's rows as a table, with pages, an order and a filter.
import { showTerm, textOfTerm } from "./editor-cells.js";
import { element, number } from "./elements.js";
import { compareTerms, isNumber } from "./editor-terms.js";

const PAGE_SIZE = 50;

export class Table {
  #frame = document.getElementById("answer");
  #filter = document.getElementById("filter");
  #range = document.getElementById("range");
  #pager = document.getElementById("pages");
  #site;

  #rows = [];
  #ordered = [];
  #matching = [];
  /** Each row's text, from when a filter first needed it. */
  #texts = new WeakMap();
  #headings = [];
  #body = null;
  #page = 1;

  constructor(site) {
    this.#site = site;
    this.#filter.addEventListener("input", () => this.#applyFilter());
    for (const button of this.#pager.querySelectorAll("button")) {
      button.addEventListener("click", () => this.#turnTo(this.#target(button)));
    }
  }

  show(columns, rows) {
    this.#rows = rows;
    this.#ordered = rows;
    this.#filter.value = "";
    this.#headings = columns.map((name, column) => this.#heading(name, column));
    this.#body = element("tbody");
    const head = element("thead", {}, [element("tr", {}, this.#headings)]);
    this.#frame.replaceChildren(element("table", {}, [head, this.#body]));
    this.#applyFilter();
  }

  #heading(name, column) {
    const button = element("button", { type: "button" }, [name]);
    button.addEventListener("click", () => this.#orderBy(column));
    const terms = this.#rows.map((row) => row[column]).filter(Boolean);
    const isNumeric = terms.length > 0 && terms.every(isNumber);
    return element("th", { scope: "col", className: isNumeric ? "count" : "" }, [button]);
  }

  /** Ascending, then descending, then the query's own order again. */
  #orderBy(column) {
    const heading = this.#headings[column];
    const direction = { none: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort") ?? "none"];
    for (const other of this.#headings) other.removeAttribute("aria-sort");
    if (direction) heading.setAttribute("aria-sort", direction);
    this.#ordered = direction ? inOrder(this.#rows, column, direction) : this.#rows;
    this.#applyFilter();
  }

  #applyFilter() {
    const words = folded(this.#filter.value).split(/\s+/).filter(Boolean);
    this.#matching = this.#ordered.filter((row) => words.every((word) => this.#textOf(row).includes(word)));
    this.#page = 1;
    this.#draw();
  }

  #textOf(row) {
    if (!this.#texts.has(row)) {
      const texts = row.filter(Boolean).map((term) => textOfTerm(term, this.#site));
      this.#texts.set(row, folded(texts.join(" ")));
    }
    return this.#texts.get(row);
  }

  get #lastPage() {
    return Math.max(1, Math.ceil(this.#matching.length / PAGE_SIZE));
  }

  #target(button) {
    const page = { first: 1, previous: this.#page - 1, next: this.#page + 1, last: this.#lastPage }[button.value];
    return Math.min(Math.max(page, 1), this.#lastPage);
  }

  #turnTo(page) {
    if (page === this.#page) return;
    this.#page = page;
    this.#draw();
    if (this.#frame.getBoundingClientRect().top < 0) this.#filter.scrollIntoView();
  }

  #draw() {
    const start = (this.#page - 1) * PAGE_SIZE;
    const rows = this.#matching.slice(start, start + PAGE_SIZE);
    this.#body.replaceChildren(...rows.map((row) => this.#line(row)));

    const range = `${number(start + 1)}–${number(start + rows.length)} of ${number(this.#matching.length)}`;
    const isFiltered = this.#filter.value.trim() !== "";
    if (rows.length === 0) this.#range.textContent = "Nothing matches";
    else this.#range.textContent = isFiltered ? `${range} matching` : range;

    this.#pager.hidden = this.#lastPage === 1;
    this.#pager.querySelector("span").textContent = `Page ${number(this.#page)} of ${number(this.#lastPage)}`;
    for (const button of this.#pager.querySelectorAll("button")) {
      // Not `disabled`, which would take the focus from the button that was just pressed.
      button.setAttribute("aria-disabled", this.#target(button) === this.#page);
    }
  }

  #line(row) {
    const cells = this.#headings.map(({ className }, column) =>
      element("td", { className }, row[column] ? showTerm(row[column], this.#site) : []),
    );
    return element("tr", {}, cells);
  }
}

/** Rows without a value come last in either direction. */
function inOrder(rows, column, direction) {
  const sign = direction === "ascending" ? 1 : -1;
  const bound = rows.filter((row) => row[column]);
  bound.sort((one, other) => sign * compareTerms(one[column], other[column]));
  return bound.concat(rows.filter((row) => !row[column]));
}

/** Without case and accents, as the site's search compares. */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();
}
