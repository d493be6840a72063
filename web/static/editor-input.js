// Where the query is typed: YASQE, or the plain text area in a build without it.
import { addCompletion } from "./editor-completion.js";
import { openDraft } from "./editor-draft.js";

/** Gives `text()`, which reads what is on screen, and `markError(line, column)`, both counted from 0. */
export function createInput(textarea, site, run) {
  const draft = openDraft({ mayResume: !("given" in textarea.dataset) });
  const wasTypedWhileLoading = textarea.value !== textarea.defaultValue;
  if (wasTypedWhileLoading) draft.save(textarea.value);
  else if (draft.text !== null) textarea.value = draft.text;
  // The draft takes over from the browser's own restoring of forms, which a page without scripts still needs.
  textarea.setAttribute("autocomplete", "off");
  return window.Yasqe ? richInput(textarea, site, draft, run) : plainInput(textarea, draft, run);
}

function plainInput(textarea, draft, run) {
  textarea.addEventListener("input", () => draft.save(textarea.value));
  textarea.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  });
  return {
    text: () => textarea.value,
    markError(line, column) {
      const at = textarea.value.split("\n", line).reduce((sum, text) => sum + text.length + 1, column);
      textarea.focus();
      textarea.setSelectionRange(at, at + 1);
    },
  };
}

function richInput(textarea, site, draft, run) {
  // YASQE's own completers of terms ask a public service, and its default endpoint is a public one.
  Yasqe.defaults.autocompleters = [];
  const hadFocus = document.activeElement === textarea;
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
    editorHeight: "18rem",
    // The server's parser has the last word, and the tooltips of this one need inline styles.
    syntaxErrorCheck: false,
    screenReaderLabel: textarea.getAttribute("aria-label"),
    // Tab moves on, so that a keyboard is never trapped.
    extraKeys: { "Ctrl-Enter": () => void run(), "Cmd-Enter": () => void run(), Tab: false, "Shift-Tab": false },
  });
  // CodeMirror would take whatever the browser restored into its hidden field for typing.
  yasqe.getInputField().setAttribute("autocomplete", "off");
  // While the text overflows, a keyboard can reach its frame and scroll it, as it can any other.
  yasqe.on("update", () => {
    const { height, clientHeight } = yasqe.getScrollInfo();
    yasqe.getScrollerElement().tabIndex = height > clientHeight ? 0 : -1;
  });

  // The tokenizer stops at a prefix that it has not seen declared.
  const mode = yasqe.getMode();
  const { startState } = mode;
  mode.startState = () => ({ ...startState(), prefixes: { ...site.prefixes } });
  yasqe.setValue(textarea.value);
  yasqe.clearHistory();
  if (hadFocus) {
    yasqe.setCursor(yasqe.posFromIndex(textarea.selectionEnd));
    yasqe.focus();
  }
  const completion = addCompletion(yasqe, site);

  let faultyLine = null;
  yasqe.on("change", () => {
    textarea.value = yasqe.getValue();
    draft.save(textarea.value);
    if (faultyLine) yasqe.removeLineClass(faultyLine, "background", "faulty-line");
    faultyLine = null;
  });
  return {
    text: () => yasqe.getValue(),
    markError(line, column) {
      faultyLine = yasqe.addLineClass(Math.min(line, yasqe.lastLine()), "background", "faulty-line");
      completion.dismiss();
      yasqe.setCursor({ line, ch: column });
      yasqe.focus();
    },
  };
}
