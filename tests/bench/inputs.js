// Inputs for the benchmarks, made afresh from a seed. BENCH_SEED repeats a run.
import { createCipheriv, createHash, randomInt } from "node:crypto";

export const seed = Number(process.env.BENCH_SEED ?? randomInt(1e6));
console.log(`BENCH_SEED=${seed}`);

/** A small app, the largest that a port takes by default, and ten times that. */
export const SIZES = [
  { name: "small", files: 4, bytes: 8 << 10, lines: 5 },
  { name: "large", files: 400, bytes: 8 << 20, lines: 500 },
  { name: "ten times", files: 4000, bytes: 80 << 20, lines: 5000 },
];

/** The settings under which Saferoom takes the last size. */
export const TENFOLD_LIMITS = {
  "limits.port_files": 4000,
  "limits.port_size": "80 MiB",
  "limits.batch_size": "120 MiB",
  "limits.project_files": 100_000,
};

const WORDS = `item value index count state node list total width height name next result buffer
  offset player score level point color speed frame event query cache route user time`.split(/\s+/);

/** Gives the same inputs for the same seed and `label`, whatever else the script has drawn. */
export class Inputs {
  #stream;
  #pool = Buffer.alloc(0);
  #taken = 0;
  #lines = [];

  constructor(label = "") {
    const key = createHash("sha256").update(`${seed} ${label}`).digest();
    this.#stream = createCipheriv("aes-256-ctr", key, Buffer.alloc(16));
  }

  /** Bytes that do not compress. */
  bytes(length) {
    return this.#stream.update(Buffer.alloc(length));
  }

  below(limit) {
    if (this.#taken === this.#pool.length) [this.#pool, this.#taken] = [this.bytes(4096), 0];
    return this.#pool.readUInt32LE((this.#taken += 4) - 4) % limit;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  words(count, between = " ") {
    return Array.from({ length: count }, () => this.pick(WORDS)).join(between);
  }

  #line() {
    const [a, b, c] = [2, 1, 1].map((count) => this.words(count, "_"));
    return this.pick([
      `  ${b}.${a} = Math.max(${c}.length, ${this.below(1000)}) / 2;\n`,
      `  if (${b} > ${c}) return { ${a}: "${this.words(3)}" };\n`,
      `  for (const ${a} of ${c}) ${b}.push(${a} * ${this.below(100)});\n`,
      `  // The ${this.words(6)}.\n`,
    ]);
  }

  /** A module of exactly `length` bytes, unlike any other, that runs and compresses like code. */
  script(length, imports = []) {
    while (this.#lines.length < 4096) this.#lines.push(this.#line());
    let text = imports.map((path) => `import "${path}";\n`).join("");
    text += `export function f${this.bytes(8).toString("hex")}() {\n`;
    for (let line; text.length + (line = this.pick(this.#lines)).length + 2 <= length; ) {
      text += line;
    }
    return `${text.padEnd(length - 2)}}\n`;
  }

  /** {path: text}: index.html and a tree of modules under src/, of at most `bytes` in all. */
  app({ files, bytes }) {
    const page = "<!doctype html><title>App</title><script type=module src=src/0.js></script>";
    const length = Math.floor((bytes - page.length) / (files - 1));
    const app = { "index.html": page };
    for (let i = 0; i < files - 1; i++) {
      const children = Array.from({ length: 8 }, (_, n) => i * 8 + n + 1);
      const imports = children.filter((n) => n < files - 1).map((n) => `./${n}.js`);
      app[`src/${i}.js`] = this.script(length, imports);
    }
    return app;
  }

  /** Console lines as a host reports them, no two alike. */
  consoleLines(count) {
    return Array.from({ length: count }, (_, i) => ({
      level: this.pick(["log", "log", "log", "info", "warn", "error"]),
      text: `${this.words(2 + this.below(8))} ${this.below(1e6)} ${i}`,
      source: `src/${this.below(100)}.js`,
      line: 1 + this.below(500),
      column: 1 + this.below(80),
    }));
  }
}
