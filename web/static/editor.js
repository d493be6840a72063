// Runs the editor's query without leaving the page. Without this script, the form posts to /sparql by itself.
import { createInput } from "./editor-input.js";
import { element, showAnswer } from "./editor-results.js";

const LARGEST_ANSWER = 20_000_000;

const [form, cancel, status, messages, results] = ["editor", "cancel", "status", "messages", "results"].map((id) =>
  document.getElementById(id),
);
const site = { root: form.dataset.root, prefixes: JSON.parse(form.dataset.prefixes) };
const input = createInput(form.elements.query, site, run);
let running = null;

function say(text, className) {
  messages.append(element("p", { className, textContent: text }));
}

/** Gives up on an answer that would exhaust the tab's memory. */
async function readText(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    text += part.value;
    if (text.length > LARGEST_ANSWER) {
      await reader.cancel();
      throw new Error("The answer is too large to show. Add a LIMIT, or use offprint query.");
    }
  }
  return text;
}

/** The header escapes what is not ASCII, and leaves a percent sign as it is. */
function decodeHint(header) {
  return header.replace(/(%[0189a-f][0-9a-f])+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

async function run() {
  running?.abort();
  const request = (running = new AbortController());
  const start = performance.now();
  messages.replaceChildren();
  [results.hidden, cancel.hidden, status.textContent] = [true, false, "Running…"];
  let outcome = "";
  try {
    const response = await fetch(form.action, {
      method: "POST",
      headers: { Accept: "application/sparql-results+json, text/turtle" },
      body: new URLSearchParams({ query: form.elements.query.value }),
      signal: request.signal,
    });
    const text = await readText(response);
    if (!response.ok) throw new Error(text.trim());
    const size = showAnswer(results, text, response.headers.get("Content-Type"), site);
    outcome = `${size} in ${Math.round(performance.now() - start)} ms`;
    if (response.headers.has("Offprint-Hint")) say(decodeHint(response.headers.get("Offprint-Hint")), "notice");
  } catch (error) {
    if (request.signal.aborted) {
      outcome = "Cancelled";
    } else {
      say(error instanceof TypeError ? "The server did not answer in full." : error.message, "notice danger");
      const place = error.message.match(/line (\d+), column (\d+)/);
      if (place) input.markError(place[1] - 1, place[2] - 1);
    }
  }
  if (running === request) [cancel.hidden, status.textContent] = [true, outcome];
}

function share() {
  const address = new URL(`${site.root}editor?${new URLSearchParams({ query: form.elements.query.value })}`, location);
  const box = element("input", { value: address, readOnly: true, ariaLabel: "Link to this query" });
  history.replaceState(null, "", address);
  messages.replaceChildren(box);
  box.select();
}

cancel.addEventListener("click", () => running.abort());
form.addEventListener("submit", (event) => {
  const action = { run, share }[event.submitter?.id];
  if (action) {
    event.preventDefault();
    action();
  }
});
