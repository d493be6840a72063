// A reviewer's decisions, kept in the browser. Each is an entry of its own, so that two tabs do not undo each other's.

export class Decisions {
  constructor(store) {
    this.prefix = `offprint-review ${store} `;
    /** Those that the browser would not keep. */
    this.unkept = new Map();
  }

  keyOf({ subject, object }) {
    return this.prefix + JSON.stringify([subject, object]);
  }

  /** `{action, subject, object, note}`, or null. */
  about(row) {
    return this.read(this.keyOf(row));
  }

  read(key) {
    try {
      return this.unkept.get(key) ?? JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  }

  /** Null takes a decision back. */
  set(row, decision) {
    const key = this.keyOf(row);
    this.unkept.delete(key);
    try {
      if (decision) localStorage.setItem(key, JSON.stringify(decision));
      else localStorage.removeItem(key);
    } catch {
      if (decision) this.unkept.set(key, decision);
    }
  }

  all() {
    const keys = new Set(this.unkept.keys());
    try {
      for (const key of Object.keys(localStorage)) if (key.startsWith(this.prefix)) keys.add(key);
    } catch {
      // Without storage, all are unkept.
    }
    return [...keys].sort().map((key) => this.read(key));
  }

  /** A corrections file, with the byte order mark by which Excel knows UTF-8. */
  asFile() {
    const rows = this.all().map(({ action, subject, object, note }) => [action, subject, object, note]);
    const lines = [["action", "subject", "object", "note"], ...rows].map((cells) => cells.map(csvCell).join(","));
    return `\uFEFF${lines.join("\r\n")}\r\n`;
  }
}

/** An apostrophe keeps a spreadsheet from running the text, and `correct` ignores punctuation. */
function csvCell(text) {
  const defused = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(defused) ? `"${defused.replaceAll('"', '""')}"` : defused;
}
