// The section of results: an answer's size, its downloads and its table.
import { createDownloads } from "./editor-downloads.js";
import { counted, element, number } from "./elements.js";
import { Table } from "./editor-table.js";

/** How much of the table is brought into view, in pixels: the headings, a few rows and the pager. */
const FIRST_ROWS_HEIGHT = 220;

/** How many rows or triples have arrived. */
export function sizeOf(answer) {
  return counted(answer.count, nounOf(answer));
}

function nounOf(answer) {
  return answer.form === "graph" ? "triple" : "row";
}

export class Results {
  #section = document.getElementById("results");
  #total = document.getElementById("total");
  #held = document.getElementById("held");
  #tools = document.getElementById("table-tools");
  #frame = document.getElementById("answer");
  #pager = document.getElementById("pages");
  #table;
  #offerDownloads;
  #shown = null;

  constructor(site) {
    this.#table = new Table(site);
    this.#offerDownloads = createDownloads(site.endpoint);
  }

  hide() {
    this.#section.hidden = true;
  }

  /** Called again for the same answer, it only brings the size up to date, and leaves the reader's page as it is. */
  show(answer, { isArriving }) {
    this.#total.textContent = describeTotal(answer, isArriving);
    this.#held.textContent = describeHeld(answer);
    if (answer === this.#shown) return;
    this.#shown = answer;
    this.#offerDownloads(answer);
    this.#tools.hidden = answer.rows.length < 2;
    if (answer.form === "boolean") {
      this.#frame.replaceChildren(element("p", { className: "truth" }, [answer.truth]));
      this.#pager.hidden = true;
    } else {
      this.#table.show(answer.columns, answer.rows);
    }
    this.#section.hidden = false;
    this.#reveal();
  }

  /** Scrolls no further than it has to, so that the query stays in view where there is room. */
  #reveal() {
    const { top, height } = this.#frame.getBoundingClientRect();
    const overhang = top + Math.min(height, FIRST_ROWS_HEIGHT) - innerHeight;
    if (overhang > 0) scrollBy(0, Math.ceil(overhang));
  }
}

function describeTotal(answer, isArriving) {
  if (answer.form === "boolean") return "";
  if (answer.isWhole) return sizeOf(answer);
  return isArriving ? `Counting: ${sizeOf(answer)} so far` : `Stopped after ${sizeOf(answer)}; total unknown`;
}

function describeHeld(answer) {
  const noun = nounOf(answer);
  if (answer.rows.length === answer.count && answer.isWhole) return "";
  if (answer.rows.length === 0) return `The first ${noun} is too long to show. A download has it.`;
  const first = answer.rows.length === 1 ? noun : `${number(answer.rows.length)} ${noun}s`;
  const downloads = answer.isWhole ? ` A download has all ${number(answer.count)}.` : "";
  return `Pages, order and filter cover only the first ${first}.${downloads}`;
}
