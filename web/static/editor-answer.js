// Reads an answer as it arrives. It holds the first rows and only counts the rest, so any size fits in a tab.
import { parseTerms } from "./editor-terms.js";

/** In both formats, a row is a line. */
export const ANSWER_TYPES = ["text/tab-separated-values", "application/n-triples"];

const MOST_ROWS = 50_000;
const MOST_CHARACTERS = 10_000_000;

export class Answer {
  /** "rows", "graph" or "boolean". */
  form = "rows";
  /** Null until they have arrived. */
  columns = null;
  /** The rows that are held, each a list of terms with undefined for an unbound one. */
  rows = [];
  /** How many rows have arrived. It is the total only if `isWhole`. */
  count = 0;
  /** What an ASK gave, as text. */
  truth = null;
  /** Whether no further row will be held. */
  isFull = false;
  isWhole = false;

  #unfinishedLine = "";
  #characters = 0;

  constructor(query) {
    this.query = query;
  }

  /** Throws if the transfer breaks off, and keeps what came before. */
  async read(response, onProgress) {
    if (response.headers.get("Content-Type").startsWith("application/n-triples")) {
      this.form = "graph";
      this.columns = ["subject", "predicate", "object"];
    }
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let endsWithLine = true;
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      this.#take(part.value);
      endsWithLine = part.value.endsWith("\n");
      onProgress();
    }
    if (this.columns === null && ["true", "false"].includes(this.#unfinishedLine)) {
      this.form = "boolean";
      this.truth = this.#unfinishedLine;
    } else if (this.columns === null || !endsWithLine) {
      // A proxy may end a broken transfer as if it were whole.
      throw new Error("The answer ends within a line.");
    }
    this.isWhole = true;
  }

  #take(text) {
    let start = 0;
    for (let end = text.indexOf("\n"); end !== -1; end = text.indexOf("\n", start)) {
      if (this.isFull) this.count += 1;
      else this.#hold(this.#unfinishedLine + text.slice(start, end));
      this.#unfinishedLine = "";
      start = end + 1;
    }
    if (this.isFull) return;
    this.#unfinishedLine += text.slice(start);
    this.isFull = this.#characters + this.#unfinishedLine.length > MOST_CHARACTERS;
  }

  #hold(line) {
    if (this.columns === null) {
      this.columns = line ? line.split("\t").map((variable) => variable.slice(1)) : [];
      return;
    }
    this.rows.push(this.form === "graph" ? parseTerms(line) : line.split("\t").map((cell) => parseTerms(cell)[0]));
    this.count += 1;
    this.#characters += line.length;
    this.isFull = this.rows.length === MOST_ROWS || this.#characters > MOST_CHARACTERS;
  }
}
