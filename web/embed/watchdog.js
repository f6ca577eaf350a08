/**
 * Notices sandboxes that have stopped answering. There is one watchdog for a page, and it talks to
 * those of the site's other tabs, because a hung process ends only when all its frames are gone.
 *
 * It counts missed pings and never the time between them, so a tab that was throttled, frozen or
 * asleep has missed one at most.
 */
import { expectProcessEnd, recover } from "./recovery.js";
import { sleep } from "./time.js";

const PING_MS = 250;
const MISSES_OF_A_HANG = 12;
// It has missed all those once already, and now runs alone.
const MISSES_OF_A_BRIEF_TRIAL = 4;
// Once one sandbox has hung, any that has kept a ping waiting this long is in the same process.
const CAUGHT_MS = 750;
// Time for other tabs to clear their frames and say so.
const GATHER_MS = 200;

/**
 * @typedef {import("./sandbox.js").Sandbox} Sandbox
 * @typedef {import("./recovery.js").Incident} Incident
 * @typedef {{left: string} | {silent: string[]}} TabNews each names parties by their keys
 */

/** @type {Set<Sandbox>} */
const sandboxes = new Set();
const tabs = new BroadcastChannel("saferoom-watchdog");
/** @type {Incident | undefined} */
let incident;
let patrolling = false;

/** @param {Sandbox} sandbox */
export function watch(sandbox) {
  sandboxes.add(sandbox);
  if (!patrolling) patrol();
}

/** @param {Sandbox} sandbox */
export function unwatch(sandbox) {
  sandboxes.delete(sandbox);
  if (!sandbox.connected) return;
  doubtAllBut(sandbox.party.key);
  tabs.postMessage({ left: sandbox.party.key });
}

/** Called before a page starts, to learn whether any hang that follows was there first. */
export function probeAll() {
  for (const sandbox of sandboxes) sandbox.probe();
}

/** @param {string} key */
function doubtAllBut(key) {
  for (const sandbox of sandboxes) if (sandbox.party.key !== key) sandbox.doubt();
}

/** @param {Sandbox} sandbox */
function hasHung({ missed, trial }) {
  return missed >= (trial === "brief" ? MISSES_OF_A_BRIEF_TRIAL : MISSES_OF_A_HANG);
}

async function patrol() {
  patrolling = true;
  while (sandboxes.size) {
    await sleep(PING_MS);
    if ([...sandboxes].some(hasHung)) clearOut();
    for (const sandbox of sandboxes) sandbox.ping();
  }
  patrolling = false;
}

function openIncident() {
  /** @type {Incident} */
  const opened = { suspects: new Map(), bystanders: new Set(), keys: new Set(), inDoubt: false };
  sleep(GATHER_MS).then(() => {
    incident = undefined;
    recover(opened);
  });
  return opened;
}

/**
 * Removes every frame that is in the hung process, or may be waiting to enter it.
 * @param {string[]} [elsewhere] the parties that are silent in another tab
 */
export function clearOut(elsewhere = []) {
  const silent = [...sandboxes].filter((sandbox) => sandbox.silentMs >= CAUGHT_MS);
  const waiting = [...sandboxes].filter((sandbox) => !sandbox.running);
  const { suspects, bystanders, keys } = (incident ??= openIncident());
  const here = silent.map((sandbox) => sandbox.party.key);

  incident.inDoubt ||= silent.some((sandbox) => sandbox.inDoubt);
  for (const key of [...here, ...elsewhere]) keys.add(key);
  for (const sandbox of silent) {
    const older = suspects.get(sandbox.party);
    if (!older?.fellSilentBefore(sandbox)) suspects.set(sandbox.party, sandbox);
  }
  for (const { party } of waiting) if (!suspects.has(party)) bystanders.add(party);
  if (here.length) tabs.postMessage({ silent: here });
  for (const { party } of [...silent, ...waiting]) party.suspend();
  expectProcessEnd();
}

tabs.onmessage = (/** @type {MessageEvent<TabNews>} */ { data }) => {
  if ("left" in data) doubtAllBut(data.left);
  else clearOut(data.silent);
};
