import { readdirSync, readFileSync } from "node:fs";

/** A file under /proc/PID, or "" if the process has gone. */
export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields of /proc/PID/stat from the state on: [state, parent, ...]. */
export function statOf(pid) {
  const stat = procFile(pid, "stat");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

export const isRunning = (pid) => !["", "Z"].includes(statOf(pid)[0]);

/** The ids of a live process and all its live descendants. */
export function processTree(root) {
  const all = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const parents = all.map((pid) => [Number(pid), Number(statOf(pid)[1])]);
  const tree = [root];
  for (const member of tree) {
    tree.push(...parents.filter(([, parent]) => parent === member).map(([pid]) => pid));
  }
  return tree.filter(isRunning);
}

/** Those in the tree that were started from a file of this name, such as "saferoom-api.fcgi". */
export function processesNamed(root, name) {
  return processTree(root).filter((pid) => procFile(pid, "cmdline").includes(`/${name}\0`));
}

export function childrenOf(parent) {
  return processTree(parent).filter((pid) => Number(statOf(pid)[1]) === parent);
}
