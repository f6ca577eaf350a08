/** A console as it is kept in the browser: bounded, with repeats folded. */

/** @typedef {import("../protocol.js").Entry & {count: number}} Line */

/**
 * @param {import("../protocol.js").Entry} a
 * @param {import("../protocol.js").Entry} b
 */
function same(a, b) {
  return (
    a.text === b.text &&
    a.level === b.level &&
    a.source === b.source &&
    a.line === b.line &&
    a.column === b.column
  );
}

export class Log {
  /** @type {Line[]} the latest, and always the first error */
  lines = [];
  dropped = 0;
  errors = 0;
  warnings = 0;

  #capacity;
  /** @type {Line | undefined} */
  #firstError;

  /** @param {number} capacity in lines */
  constructor(capacity) {
    this.#capacity = capacity;
  }

  /** @param {import("../protocol.js").Entry[]} entries */
  add(entries) {
    for (const entry of entries) {
      const count = entry.count ?? 1;
      const last = this.lines.at(-1);
      if (entry.level === "error") this.errors += count;
      if (entry.level === "warn") this.warnings += count;
      if (last && same(last, entry)) last.count += count;
      else this.#append({ ...entry, count });
    }
  }

  /** @param {Line} line */
  #append(line) {
    if (line.level === "error") this.#firstError ??= line;
    if (this.lines.push(line) <= this.#capacity) return;
    this.lines.splice(this.lines[0] === this.#firstError ? 1 : 0, 1);
    this.dropped++;
  }
}
