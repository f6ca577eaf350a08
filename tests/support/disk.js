import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** The regular files under a folder, at any depth. */
export function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const inside = path.join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(inside);
    return entry.isFile() ? [inside] : [];
  });
}

export function filesHolding(folder, text) {
  return filesUnder(folder).filter((file) => readFileSync(file).includes(text));
}
