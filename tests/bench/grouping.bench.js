// The accuracy of grouping. LABELLED names a folder of CSV files with the columns Content and
// EventId, such as Loghub's *_structured.csv; without it, a small model-made set is used.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { listErrors } from "../support/errors.js";
import { startSaferoom } from "../support/saferoom.js";
import { madeLogs } from "./made_logs.js";
import { printTable, sum } from "./measure.js";

function readCsv(file) {
  const [names, ...records] = readFileSync(file, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) =>
      [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
        ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
      ),
    );
  return records.map((record) => Object.fromEntries(names.map((name, i) => [name, record[i]])));
}

/** The share of lines whose group holds exactly the lines that have their label. */
function groupingAccuracy(labels, groups) {
  const count = (keys) =>
    keys.reduce((seen, key) => seen.set(key, (seen.get(key) ?? 0) + 1), new Map());
  const pairs = labels.map((label, i) => `${label} ${groups[i]}`);
  const [ofLabel, ofGroup, ofPair] = [labels, groups, pairs].map(count);
  const exact = (pair, i) =>
    ofPair.get(pair) === ofLabel.get(labels[i]) && ofPair.get(pair) === ofGroup.get(groups[i]);
  return pairs.filter(exact).length / pairs.length;
}

function readLogs(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".csv"));
  const linesOf = (name) => readCsv(path.join(folder, name)).filter((line) => line.Content?.trim());
  return Object.fromEntries(names.map((name) => [name, linesOf(name)]));
}

async function group({ api }, logs) {
  const rows = [];
  for (const [source, lines] of Object.entries(logs)) {
    const errors = lines.map((line) => ({ message: line.Content, source }));
    const { ids } = await api.ok("POST", "/errors", errors);
    const groupOf = new Map((await listErrors(api, { source })).map((e) => [e.id, e.group_id]));
    const groups = ids.map((id) => groupOf.get(id));
    const labels = lines.map((line) => line.EventId);
    rows.push({ log: source, lines: lines.length, accuracy: groupingAccuracy(labels, groups) });
  }
  const mean = sum(rows.map((row) => row.accuracy)) / rows.length;
  printTable([...rows, { log: "mean", accuracy: mean, target: 0.87 }]);
}

const saferoom = await startSaferoom();
try {
  await group(saferoom, process.env.LABELLED ? readLogs(process.env.LABELLED) : madeLogs());
} finally {
  await saferoom.stop();
}
