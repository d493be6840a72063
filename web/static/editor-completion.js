// Completes variables, prefixes and the store's terms in YASQE, and never replaces a word that is complete.
import { abbreviate } from "./editor-terms.js";

const VARIABLE = /[?$][\p{L}\p{N}_]+/gu;
const START_OF_WORD = /^([?$]|<\w|[a-z]\w|[a-z]:)/;

export function addCompletion(yasqe, site) {
  const terms = { used: [], known: new Set(), areLoading: false };
  let loading = null;
  // Any variable is complete, so its list has no choice until the down arrow makes one.
  let hasEnteredList = false;
  // Moving the cursor opens no list, which would take the arrow keys for itself.
  let isTyping = false;

  function isFinishedTerm(token) {
    return token.type === "keyword" || token.type === "string" || terms.known.has(token.string);
  }

  async function candidates(token) {
    if (isVariable(token)) return yasqe.getValue().match(VARIABLE) ?? [];
    if (/^prefix$/i.test(yasqe.getPreviousNonWsToken(yasqe.getCursor().line, token).string)) {
      return Object.entries(site.prefixes).map(([prefix, iri]) => `${prefix}: <${iri}>`);
    }
    if (!/[:<]/.test(token.string)) return Object.keys(site.prefixes).map((prefix) => `${prefix}:`);
    await (loading ??= loadTerms(terms, site));
    return terms.used;
  }

  const completer = {
    name: "words",
    autoShow: true,
    bulk: false,
    isValidCompletionPosition() {
      const token = yasqe.getCompleteToken();
      return isTyping && START_OF_WORD.test(token.string) && token.end === yasqe.getCursor().ch;
    },
    async get(_, token) {
      const words = [...new Set(await candidates(token))];
      if (isFinishedTerm(token)) return [];
      markChoice(!isVariable(token));
      const typed = token.string.toLowerCase();
      return words.filter((word) => word !== token.string && word.toLowerCase().startsWith(typed)).sort();
    },
  };
  Yasqe.registerAutocompleter(completer, false);
  yasqe.enableCompleter(completer.name);

  function markChoice(isMarked) {
    yasqe.rootEl.classList.toggle("no-choice", !isMarked);
  }

  // This runs before the list's own keys, and looks at the text, since the list lags behind a fast typist.
  yasqe.on("keydown", (_, event) => {
    isTyping = !/^(Arrow|Home|End|Page|Enter|Tab|Escape)/.test(event.key);
    if (isTyping || !yasqe.state.completionActive?.widget) hasEnteredList = false;
    if (isTyping || hasEnteredList || !yasqe.state.completionActive) return;
    const token = yasqe.getCompleteToken();
    const mayBeComplete = isVariable(token) || isFinishedTerm(token) || terms.areLoading;
    if (!mayBeComplete && START_OF_WORD.test(token.string)) return;
    if (event.key === "ArrowDown" && isVariable(token) && yasqe.state.completionActive.widget) {
      event.preventDefault();
      hasEnteredList = true;
      markChoice(true);
    } else {
      yasqe.closeHint();
    }
  });
  yasqe.on("autocompletionShown", (_, list) => list.hints.setAttribute("aria-label", "Completions"));
  yasqe.on("mousedown", () => (isTyping = false));
  yasqe.on("blur", () => (isTyping = false));
  return {
    dismiss() {
      isTyping = false;
      yasqe.closeHint();
    },
  };
}

function isVariable(token) {
  return /^[?$]/.test(token.string);
}

/** The terms that the store uses are offered. Those of the vocabulary are complete too, even if it has none of them. */
async function loadTerms(terms, site) {
  const written = (iri) => abbreviate(iri, site.prefixes) ?? `<${iri}>`;
  terms.areLoading = true;
  const lists = [
    fetchColumn(site, "site-properties", "property"),
    fetchColumn(site, "site-classes", "class"),
    fetchVocabulary(site),
  ];
  // Completion is a convenience, and does without a list that fails.
  const [properties, classes, vocabulary] = await Promise.all(lists.map((list) => list.catch(() => [])));
  terms.areLoading = false;
  terms.used = [...properties, ...classes].map(written);
  terms.known = new Set([...terms.used, ...vocabulary.map(written)]);
}

async function fetchColumn(site, savedQuery, column) {
  const response = await fetch(`${site.root}api/${savedQuery}.json`);
  return (await response.json()).results.bindings.map((row) => row[column].value);
}

async function fetchVocabulary(site) {
  const response = await fetch(`${site.root}ontology`, { headers: { Accept: "application/n-triples" } });
  return Array.from((await response.text()).matchAll(/<([^<>\s]+)>/g), (match) => match[1]);
}
