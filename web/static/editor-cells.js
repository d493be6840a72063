// How a term reads in the table.
import { counted, element } from "./elements.js";
import { abbreviate, isNumber, XSD } from "./editor-terms.js";

const MOST_CHARACTERS = 5000;
const NO_BREAK_SPACE = "\u00a0";
const ORDINARY_NUMBERS = ["integer", "decimal", "double"].map((name) => XSD + name);

/** The nodes and strings that show a term. Within a triple, quotes mark where a text ends. */
export function showTerm(term, site, isInTriple = false) {
  switch (term.type) {
    case "uri": {
      const href = `${site.root}resource?${new URLSearchParams({ iri: term.value })}`;
      return [element("a", { className: "iri", href, title: term.value }, [shortIri(term.value, site)])];
    }
    case "bnode":
      return [element("span", { className: "iri quiet", title: "A blank node" }, [`_:${term.value}`])];
    case "triple": {
      const parts = term.value.flatMap((part) => [...showTerm(part, site, true), " "]);
      return [element("span", { className: "triple" }, [mark("<<("), " ", ...parts, mark(")>>")])];
    }
    default:
      return showLiteral(term, site, isInTriple);
  }
}

/** What a filter looks through: all that is shown of a term, and an IRI in full too. */
export function textOfTerm(term, site) {
  switch (term.type) {
    case "uri":
      return `${term.value} ${abbreviate(term.value, site.prefixes) ?? ""}`;
    case "bnode":
      return `_:${term.value}`;
    case "triple":
      return term.value.map((part) => textOfTerm(part, site)).join(" ");
    default:
      return `${term.value} ${annotation(term, site)}`;
  }
}

function showLiteral(term, site, isInTriple) {
  const text = term.value.slice(0, MOST_CHARACTERS);
  // An empty text is not an unbound variable.
  const isQuoted = text === "" || (isInTriple && !isNumber(term));
  const parts = [element("bdi", {}, [isQuoted ? `"${text}"` : text])];
  if (text !== term.value) parts.push(mark(`… ${counted(term.value.length, "character")} in all`));
  const note = annotation(term, site);
  if (note) parts.push(NO_BREAK_SPACE, mark(note));
  return parts;
}

function annotation(term, site) {
  if (term.language) return `@${term.language}`;
  const isOrdinaryNumber = isNumber(term) && ORDINARY_NUMBERS.includes(term.datatype);
  if (!term.datatype || term.datatype === `${XSD}string` || isOrdinaryNumber) return "";
  return shortIri(term.datatype, site);
}

function shortIri(iri, site) {
  return abbreviate(iri, site.prefixes) ?? iri;
}

function mark(text) {
  return element("span", { className: "mark quiet" }, [text]);
}
