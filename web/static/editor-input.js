// YASQE in the place of the text area, which keeps the text. A build without YASQE leaves the text area as it is.
import { abbreviate } from "./editor-results.js";

export function createInput(textarea, site, run) {
  return window.Yasqe ? richInput(textarea, site, run) : plainInput(textarea, run);
}

function plainInput(textarea, run) {
  textarea.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  });
  return {
    markError(line, column) {
      const at = textarea.value.split("\n", line).reduce((sum, text) => sum + text.length + 1, column);
      textarea.focus();
      textarea.setSelectionRange(at, at + 1);
    },
  };
}

/** The classes and properties that the store uses, as prefixed names where they have one. */
async function fetchTerms(site) {
  const lists = Object.entries({ "site-properties": "property", "site-classes": "class" }).map(async ([name, column]) => {
    const response = await fetch(`${site.root}api/${name}.json`);
    return response.ok ? (await response.json()).results.bindings.map((row) => row[column].value) : [];
  });
  return (await Promise.all(lists)).flat().map((iri) => abbreviate(iri, site.prefixes) ?? `<${iri}>`);
}

function termCompleter(site) {
  let terms;
  const prefixes = Object.keys(site.prefixes).map((prefix) => `${prefix}:`);
  return {
    name: "terms",
    autoShow: true,
    bulk: false,
    isValidCompletionPosition(yasqe) {
      const token = yasqe.getCompleteToken();
      return /^(<\w|[a-z]\w|[a-z]:)/.test(token.string) && token.end === yasqe.getCursor().ch && yasqe.isTyping;
    },
    async get(yasqe, token) {
      const typed = token.string.toLowerCase();
      const isDeclaration = /^prefix$/i.test(yasqe.getPreviousNonWsToken(yasqe.getCursor().line, token).string);
      const candidates = isDeclaration
        ? Object.entries(site.prefixes).map(([prefix, iri]) => `${prefix}: <${iri}>`)
        : /[:<]/.test(typed)
          ? await (terms ??= fetchTerms(site).catch(() => []))
          : prefixes;
      // A finished term gets no list, so that Enter starts a new line.
      if (candidates.includes(token.string)) return [];
      return candidates.filter((term) => term.toLowerCase().startsWith(typed)).sort();
    },
  };
}

function richInput(textarea, site, run) {
  // YASQE's own completers of terms ask a public service, and its default endpoint is a public one.
  Yasqe.defaults.autocompleters = ["variables"];
  Yasqe.registerAutocompleter(termCompleter(site));
  const frame = document.createElement("div");
  textarea.after(frame);
  textarea.hidden = true;
  const yasqe = new Yasqe(frame, {
    value: "",
    requestConfig: { endpoint: textarea.form.action },
    queryingDisabled: "The page runs queries.",
    showQueryButton: false,
    createShareableLink: null,
    consumeShareLink: null,
    persistenceId: null,
    resizeable: false,
    editorHeight: "20rem",
    // The server's parser has the last word, and the tooltips of this one need inline styles.
    syntaxErrorCheck: false,
    screenReaderLabel: textarea.ariaLabel,
    // Tab moves on, so that a keyboard is never trapped.
    extraKeys: { "Ctrl-Enter": run, "Cmd-Enter": run, Tab: false, "Shift-Tab": false },
  });

  // The tokenizer stops at a prefix that it has not seen declared.
  const mode = yasqe.getMode();
  const { startState } = mode;
  mode.startState = () => ({ ...startState(), prefixes: { ...site.prefixes } });
  yasqe.setValue(textarea.value);
  yasqe.clearHistory();

  let faultyLine = null;
  yasqe.on("keydown", (_, event) => (yasqe.isTyping = !/^(Arrow|Home|End|Page|Enter)/.test(event.key)));
  yasqe.on("mousedown", () => (yasqe.isTyping = false));
  yasqe.on("change", () => {
    textarea.value = yasqe.getValue();
    if (faultyLine) yasqe.removeLineClass(faultyLine, "background", "faulty-line");
    faultyLine = null;
  });
  return {
    markError(line, column) {
      faultyLine = yasqe.addLineClass(Math.min(line, yasqe.lastLine()), "background", "faulty-line");
      yasqe.isTyping = false;
      yasqe.setCursor({ line, ch: column });
      yasqe.focus();
    },
  };
}
