// RDF terms: read as SPARQL's TSV and N-Triples write them, and put in order.
//
// A term is { type, value }, with the types of SPARQL's JSON results: uri, bnode, literal or triple. A literal may have
// a `language`, a `datatype` and a `number`. A triple's value is its three terms.

export const XSD = "http://www.w3.org/2001/XMLSchema#";

const TOKEN = new RegExp(
  [
    String.raw`(?<opening><<\()`,
    String.raw`(?<closing>\)>>)`,
    String.raw`<(?<iri>[^>]*)>`,
    String.raw`"(?<text>[^"\\]*(?:\\.[^"\\]*)*)"(?:@(?<language>[\w-]+)|\^\^<(?<datatype>[^>]*)>)?`,
    String.raw`_:(?<label>\S+)`,
    String.raw`(?<bare>[\w+.-]*\w)`,
  ].join("|"),
  "g",
);
const ESCAPE = /\\(?:u([\dA-Fa-f]{4})|U([\dA-Fa-f]{8})|(.))/g;
const CONTROLS = { t: "\t", b: "\b", n: "\n", r: "\r", f: "\f" };
const NUMERIC_TYPE = /^(decimal|double|float|\w*integer|(unsigned)?(long|int|short|byte))$/i;
const ORDER_OF_TYPES = ["bnode", "uri", "literal", "triple"];
const alphabet = new Intl.Collator("en", { numeric: true });

/** The terms of a cell or a line, in order. */
export function parseTerms(source) {
  const enclosing = [];
  let terms = [];
  for (const { groups } of source.matchAll(TOKEN)) {
    if (groups.opening) {
      enclosing.push(terms);
      terms = [];
    } else if (groups.closing) {
      const triple = { type: "triple", value: terms };
      terms = enclosing.pop();
      terms.push(triple);
    } else {
      terms.push(simpleTerm(groups));
    }
  }
  return terms;
}

export function abbreviate(iri, prefixes) {
  const known = Object.entries(prefixes).find(([, namespace]) => iri.startsWith(namespace));
  return known && `${known[0]}:${iri.slice(known[1].length)}`;
}

export function isNumber(term) {
  return term.number !== undefined;
}

/** Kinds of terms as SPARQL's ORDER BY has them; numbers by value, and before text; text as a dictionary has it. */
export function compareTerms(one, other) {
  if (one.type !== other.type) return ORDER_OF_TYPES.indexOf(one.type) - ORDER_OF_TYPES.indexOf(other.type);
  if (one.type === "triple") {
    return one.value.map((part, place) => compareTerms(part, other.value[place])).find((order) => order !== 0) ?? 0;
  }
  if (isNumber(one) !== isNumber(other)) return isNumber(one) ? -1 : 1;
  if (isNumber(one) && one.number !== other.number) return one.number - other.number;
  return alphabet.compare(one.value, other.value);
}

function simpleTerm({ iri, text, language, datatype, label, bare }) {
  if (iri !== undefined) return { type: "uri", value: unescaped(iri) };
  if (label !== undefined) return { type: "bnode", value: label };
  if (text !== undefined) return literal(unescaped(text), datatype, language);
  return literal(bare, XSD + typeOfBare(bare));
}

/** TSV writes booleans and numbers as Turtle does, without quotes. */
function typeOfBare(text) {
  if (text === "true" || text === "false") return "boolean";
  if (/e/i.test(text)) return "double";
  return text.includes(".") ? "decimal" : "integer";
}

function literal(value, datatype, language) {
  const isNumeric = datatype?.startsWith(XSD) && NUMERIC_TYPE.test(datatype.slice(XSD.length));
  const number = isNumeric && value.trim() ? Number(value.replace("INF", "Infinity")) : NaN;
  return { type: "literal", value, datatype, language, number: Number.isNaN(number) ? undefined : number };
}

function unescaped(text) {
  return text.replace(ESCAPE, (_, short, long, character) =>
    character ? (CONTROLS[character] ?? character) : String.fromCodePoint(parseInt(short ?? long, 16)),
  );
}
