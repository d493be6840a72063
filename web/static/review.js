// Shows the matches of one kind, one at a time, and takes a decision on each.
import { element, number, saveFile } from "./elements.js";
import { Decisions } from "./review-decisions.js";
import { EXAMPLE, KINDS, questionOf } from "./review-kinds.js";

const part = (id) => document.getElementById(id);
const { root, store, kind } = part("review").dataset;
const decisions = new Decisions(store);
/** What the decisions of this visit replaced, the last one last. */
const undoable = [];
let matches = [];
let withoutCandidate = 0;
let position = 0;

async function fetchMatches() {
  const response = await fetch(`${root}api/suggest-${kind}.json?page=all`);
  if (!response.ok) throw new Error(await response.text());
  const rows = [];
  for (const binding of (await response.json()).results.bindings) {
    rows.push(Object.fromEntries(Object.entries(binding).map(([column, term]) => [column, term.value])));
  }
  const complete = rows.filter((row) => row.object);
  withoutCandidate = rows.length - complete.length;
  matches = [...complete.filter((row) => row.sure !== "true"), ...complete.filter((row) => row.sure === "true")];
}

/** The text, with the words that the other side lacks marked, unless it lacks most. */
function compared(text = "", other = "") {
  const wordsOf = (whole) => whole.split(/([\p{L}\p{N}]+)/u);
  const known = new Set(wordsOf(other.toLowerCase()));
  const pieces = wordsOf(text);
  const isNew = (piece, at) => at % 2 === 1 && !known.has(piece.toLowerCase());
  if (pieces.filter(isNew).length > pieces.length / 4) return [text];
  return pieces.map((piece, at) => (isNew(piece, at) ? element("mark", {}, [piece]) : piece));
}

/** A subject may be a text, or a work with a position or a reference after a `#`. */
function side(name, subject) {
  if (!/^https?:/.test(subject)) return element("th", { scope: "col" }, [name]);
  const iri = subject.split("#")[0];
  const href = `${root}resource?${new URLSearchParams({ iri })}`;
  const address = element("small", { className: "iri" }, [iri.replace(/^https?:\/\/(.*?\/id\/)?/, "")]);
  return element("th", { scope: "col" }, [element("a", { href, target: "_blank" }, [name]), address]);
}

function showMatch(row) {
  const { sides, facts } = KINDS[kind];
  part("question").textContent = questionOf(kind, row);
  part("sides").replaceChildren(element("td"), side(sides[0], row.subject), side(sides[1], row.object));
  part("facts").replaceChildren();
  for (const [label, left, right] of facts) {
    if (!row[left] && !row[right]) continue;
    const cell = (own, other) => element("td", {}, compared(row[own], label === EXAMPLE ? "" : row[other]));
    const cells = [cell(left, right), cell(right, left)];
    part("facts").append(element("tr", {}, [element("th", { scope: "row" }, [label]), ...cells]));
  }
  const remarks = [`${row.evidence ?? "none"}.`];
  if (row.retracted === "true") remarks.push("The cited work is retracted.");
  if (row.sure === "true") remarks.push("This one is sure enough for offprint link to apply.");
  part("evidence").replaceChildren(element("strong", {}, ["Evidence: "]), remarks.join(" "));
  const decision = decisions.about(row);
  part("accept").setAttribute("aria-pressed", Boolean(decision) && decision.action !== "different");
  part("reject").setAttribute("aria-pressed", decision?.action === "different");
}

function progress() {
  const open = matches.filter((row) => !decisions.about(row)).length;
  const rest = withoutCandidate ? ` ${number(withoutCandidate)} more have no candidate; suggest-${kind} lists them.` : "";
  if (!matches.length) return `There is no match of this kind to review.${rest}`;
  if (matches[position]) return `Match ${number(position + 1)} of ${number(matches.length)}; ${number(open)} undecided.${rest}`;
  return open ? `That was the last. Reload the page for the ${number(open)} that you skipped.` : "All of these are decided.";
}

function showDecisions() {
  const all = decisions.all();
  const rejected = all.filter((decision) => decision.action === "different").length;
  const unkept = decisions.unkept.size ? " This browser does not keep them: download them before you leave." : "";
  part("tally").textContent = `${number(all.length - rejected)} accepted and ${number(rejected)} rejected, of all kinds.${unkept}`;
  part("download").disabled = part("forget").disabled = !all.length;
}

function show(newPosition) {
  position = Math.min(Math.max(newPosition, 0), matches.length);
  part("match").hidden = !matches[position];
  part("back").hidden = position === 0;
  part("undo").hidden = !undoable.length;
  if (matches[position]) showMatch(matches[position]);
  part("progress").textContent = progress();
  showDecisions();
}

function showUndecided(from) {
  const next = matches.findIndex((row, at) => at >= from && !decisions.about(row));
  show(next < 0 ? matches.length : next);
}

function decide(isAccepted) {
  const row = matches[position];
  if (!row) return;
  undoable.push({ position, earlier: decisions.about(row) });
  const { subject, object } = row;
  decisions.set(row, { action: isAccepted ? row.action : "different", subject, object, note: row.evidence ?? "" });
  showUndecided(position + 1);
}

function undo() {
  const last = undoable.pop();
  if (!last) return;
  decisions.set(matches[last.position], last.earlier);
  show(last.position);
}

function forget() {
  if (!confirm("Forget all your decisions? Those that were given to offprint correct stay in force.")) return;
  for (const decision of decisions.all()) decisions.set(decision, null);
  undoable.length = 0;
  show(0);
}

function listen() {
  const actions = {
    accept: () => decide(true),
    reject: () => decide(false),
    skip: () => show(position + 1),
    back: () => show(position - 1),
    undo,
  };
  const byKey = new Map();
  for (const [id, action] of Object.entries(actions)) {
    part(id).addEventListener("click", action);
    for (const key of part(id).getAttribute("aria-keyshortcuts").split(" ")) byKey.set(key.toLowerCase(), action);
  }
  document.addEventListener("keydown", (event) => {
    const action = byKey.get(event.key.toLowerCase());
    // A key that is held down would decide what nobody has seen.
    if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
    event.preventDefault();
    action();
  });
}

part("review").hidden = false;
part("download").addEventListener("click", () => saveFile("decisions.csv", new Blob([decisions.asFile()], { type: "text/csv" })));
part("forget").addEventListener("click", forget);
showDecisions();
part("progress").textContent = "Comparing all the records, which takes some seconds…";
try {
  await fetchMatches();
  listen();
  showUndecided(0);
} catch (error) {
  const cause = `The matches could not be found: ${error.message.trim()}.`;
  const remedy = ` The command "offprint query suggest-${kind}" has no time limit.`;
  part("progress").replaceWith(element("p", { className: "notice danger", role: "alert" }, [cause, remedy]));
}
