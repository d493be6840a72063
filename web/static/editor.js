// Runs the editor's query without leaving the page. Without this script, the form posts to /sparql by itself.
import { Answer, ANSWER_TYPES } from "./editor-answer.js";
import { element, notice, problem } from "./elements.js";
import { createInput } from "./editor-input.js";
import { Results, sizeOf } from "./editor-results.js";

const BROKEN_OFF =
  "The answer broke off before its end, so its total is not known. " +
  "The query may have passed the server's limit of time or memory.";

const form = document.getElementById("editor");
const cancel = document.getElementById("cancel");
const status = document.getElementById("status");
const messages = document.getElementById("messages");
const site = { root: form.dataset.root, endpoint: form.action, prefixes: JSON.parse(form.dataset.prefixes) };
const input = createInput(form.elements.query, site, run);
const results = new Results(site);
let running = null;

async function run() {
  running?.abort();
  const request = new AbortController();
  running = request;
  messages.replaceChildren();
  results.hide();
  cancel.hidden = false;
  status.textContent = "Running…";

  const answer = new Answer(input.text());
  const start = performance.now();
  let failure = null;
  try {
    await receive(answer, request.signal);
  } catch (error) {
    failure = error;
  }
  // A later run has the page by now.
  if (running !== request) return;

  if (document.activeElement === cancel) form.elements.run.focus({ preventScroll: true });
  cancel.hidden = true;
  if (answer.isWhole) {
    const size = answer.form === "boolean" ? "Answered" : sizeOf(answer);
    status.textContent = `${size} in ${Math.round(performance.now() - start)} ms`;
  } else {
    status.textContent = request.signal.aborted ? "Cancelled" : "";
  }
  if (answer.isWhole || answer.rows.length > 0) results.show(answer, { isArriving: false });
  if (failure && !request.signal.aborted) report(failure);
}

/** Fills `answer`, and throws an error that is worded for the page. */
async function receive(answer, signal) {
  const body = new URLSearchParams({ query: answer.query });
  const request = { method: "POST", headers: { Accept: ANSWER_TYPES.join(", ") }, body, signal };
  const response = await fetch(site.endpoint, request).catch(() => {
    throw new Error("The server did not answer.");
  });
  if (!response.ok) throw new Error((await response.text()).trim() || `The server answered ${response.status}.`);
  const type = response.headers.get("Content-Type")?.split(";")[0];
  if (!ANSWER_TYPES.includes(type)) throw new Error(`The answer came as ${type}, which the editor did not ask for.`);
  const hint = response.headers.get("Offprint-Hint");
  if (hint) messages.append(notice(decodeURIComponent(hint)));
  try {
    await answer.read(response, () => {
      if (answer.isFull && !signal.aborted) results.show(answer, { isArriving: true });
    });
  } catch (cause) {
    throw new Error(BROKEN_OFF, { cause });
  }
}

function report(failure) {
  const message = problem(failure.message);
  messages.append(message);
  const place = failure.message.match(/line (?<line>\d+), column (?<column>\d+)/)?.groups;
  if (place) input.markError(place.line - 1, place.column - 1);
  message.scrollIntoView({ block: "nearest" });
}

function share() {
  const address = new URL(`${site.root}editor?${new URLSearchParams({ query: input.text() })}`, location);
  const box = element("input", { value: address, readOnly: true });
  box.setAttribute("aria-label", "Link to this query");
  history.replaceState(history.state, "", address);
  messages.replaceChildren(box);
  box.focus();
  box.select();
}

cancel.addEventListener("click", () => running.abort());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter?.id === "share") share();
  else run();
});
