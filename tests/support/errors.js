import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";

import { program } from "./saferoom.js";

export const jsonLines = (items) => items.map((item) => JSON.stringify(item)).join("\n");

/** Runs `saferoom key create --role ingest` on a started Saferoom. Gives {stdout, stderr}. */
export function createIngestKey(saferoom, ...options) {
  const config = path.join(saferoom.data, "/saferoom-dev.conf");
  const words = ["key", "create", "--role", "ingest", "--config", config, ...options];
  return promisify(execFile)(program, words);
}

export async function newDsn(saferoom) {
  return JSON.parse((await createIngestKey(saferoom, "--json")).stdout).dsn;
}

/** Every error that passes the filters, newest first, by following the cursors. */
export async function listErrors(api, filters) {
  const all = [];
  for (let cursor = ""; cursor !== null; ) {
    const query = new URLSearchParams({ limit: 1000, ...filters, cursor });
    const page = await api.ok("GET", `/errors?${query}`);
    all.push(...page.errors);
    cursor = page.next_cursor;
  }
  return all;
}
