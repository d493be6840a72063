// Keeps the editor's text through a reload, and through going back or forward.
//
// Each entry of the tab's history has a draft of its own. The entry holds only the draft's key, since browsers limit
// how often a page may rewrite its history.

const LATEST = "offprint-draft-latest";

/** `mayResume` lets a fresh visit start from whatever was last typed in this tab. */
export function openDraft({ mayResume }) {
  // A link to the address that is open already keeps the entry's state, and is a fresh visit all the same.
  const isFresh = !history.state || performance.getEntriesByType("navigation")[0]?.type === "navigate";
  const entry = isFresh ? { key: `offprint-draft-${Date.now()}-${Math.random()}` } : history.state;

  /** Once storage has been refused or found full, the entry holds the text itself. */
  function keep(text) {
    if (entry.text === undefined && store(entry.key, text)) return;
    entry.text = text;
    stamp(entry);
  }

  stamp(entry);
  // A jump within the page makes a new entry, which has no state.
  addEventListener("hashchange", () => stamp(entry));

  const text = isFresh && mayResume ? stored(LATEST) : (entry.text ?? stored(entry.key));
  if (text !== null) keep(text);

  return {
    /** What the page has to open with, or null. */
    text,
    save(typed) {
      keep(typed);
      store(LATEST, typed);
    },
  };
}

function stored(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/** False if storage is refused or full. */
function store(key, text) {
  try {
    sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

function stamp(entry) {
  try {
    history.replaceState(entry, "");
  } catch {
    // Safari throws when this is called too often. The next change tries again.
  }
}
