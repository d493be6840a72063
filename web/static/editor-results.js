// Shows an answer. Values reach the page only as text nodes.

const MOST_ROWS = 1000;
const MOST_CHARACTERS = 200_000;

export function element(tag, properties = {}, children = []) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function abbreviate(iri, prefixes) {
  const known = Object.entries(prefixes).find(([, namespace]) => iri.startsWith(namespace));
  return known && `${known[0]}:${iri.slice(known[1].length)}`;
}

function cell(term, site) {
  if (term?.type !== "uri") return element("td", { textContent: `${term?.type === "bnode" ? "_:" : ""}${term?.value ?? ""}` });
  const href = `${site.root}resource?${new URLSearchParams({ iri: term.value })}`;
  const textContent = abbreviate(term.value, site.prefixes) ?? term.value;
  return element("td", {}, [element("a", { className: "iri", href, textContent })]);
}

function table(columns, rows, site) {
  const headings = columns.map((textContent) => element("th", { scope: "col", textContent }));
  const lines = rows.map((row) => element("tr", {}, columns.map((column) => cell(row[column], site))));
  return element("table", {}, [element("thead", {}, [element("tr", {}, headings)]), element("tbody", {}, lines)]);
}

/** The answer's element, and its size in words. */
function render(text, isGraph, site) {
  if (isGraph) {
    const size = text.length > MOST_CHARACTERS ? "A graph, of which the start is shown," : "A graph";
    return [element("pre", { textContent: text.slice(0, MOST_CHARACTERS) }), size];
  }
  const { head, results, boolean } = JSON.parse(text);
  if (!results) return [element("p", { textContent: String(boolean) }), "Answered"];
  const count = results.bindings.length;
  const cut = count > MOST_ROWS ? `, of which ${MOST_ROWS.toLocaleString("en")} are shown,` : "";
  const size = `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}${cut}`;
  return [table(head.vars, results.bindings.slice(0, MOST_ROWS), site), size];
}

export function showAnswer(section, text, contentType, site) {
  const isGraph = !contentType.includes("json");
  const [answer, size] = render(text, isGraph, site);
  section.querySelector("#answer").replaceChildren(answer);
  for (const button of section.querySelectorAll("[data-form]")) button.hidden = isGraph !== (button.dataset.form === "graph");
  section.hidden = false;
  return size;
}
