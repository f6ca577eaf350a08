import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { top } from "./saferoom.js";

/** The shell blocks under a heading of docs/deploy.md. */
export function blocksUnder(heading) {
  const sections = readFileSync(`${top}docs/deploy.md`, "utf8").split(/^## /m);
  const section = sections.find((each) => each.startsWith(`${heading}\n`));
  assert.ok(section, `docs/deploy.md has no heading "${heading}"`);
  return [...section.matchAll(/^```sh\n([^]*?)\n```$/gm)].map(([, block]) => block);
}

/** The commands that take a server from the package to a working install. */
export const installCommands = (server) =>
  blocksUnder(server === "apache" ? "With Apache" : "With lighttpd")[0].split("\n");
