/** Deciding which of the previews in a hung process is at fault, and bringing the others back. */
import { withLock } from "./locks.js";
import { sleep } from "./time.js";

const FIRST_TRIAL_MS = 500;
// A page that falls silent this soon after its start is new to the process.
const NEW_MS = 2000;
// Chromium gives a removed frame 500 ms for its pagehide handlers before it ends the process.
const PROCESS_END_MS = 700;

/** The key of a run_js call that takes the blame for any hang that it is part of. */
export const RUN_KEY = "run_js";

/**
 * An owner of sandboxes: a port's preview, or a run_js call.
 * @typedef {object} Party
 * @property {string} key names it to other tabs
 * @property {number} [version] changes when what it runs does
 * @property {() => void} suspend removes its frames, and makes none until told to
 * @property {(sandbox: Sandbox) => void} convict `sandbox` has hung by itself
 * @property {(caught: boolean) => void} resume `caught` if it was running, and lost its state
 * @property {(ms: number, trial: Trial) => Promise<boolean>} [tryAlone] runs until `ms` after its
 *   load, and says whether it kept answering
 *
 * A brief trial needs less silence to convict.
 * @typedef {"full" | "brief"} Trial
 *
 * @typedef {object} Incident
 * @property {Map<Party, Sandbox>} suspects those that fell silent, each with its likelier frame
 * @property {Set<Party>} bystanders those whose page had not arrived
 * @property {Set<string>} keys of the suspects of every tab
 * @property {boolean} inDoubt whether the fault may lie with a frame that had gone
 *
 * @typedef {import("./sandbox.js").Sandbox} Sandbox
 */

/** @type {WeakMap<Party, {version?: number, trials: number}>} */
const records = new WeakMap();
let processEnd = Promise.resolve();

/** Notes that the frames of a hung process have just been removed. */
export function expectProcessEnd() {
  processEnd = sleep(PROCESS_END_MS);
}

/** Settles once a new frame would not join a hung process that is on its way out. */
export function processEnded() {
  return processEnd;
}

/**
 * Runs `task` after those before it, in this tab and the site's others. Trials and run_js calls
 * take turns, or each would be blamed for the other's loop.
 * @template T
 * @param {() => Promise<T>} task
 * @returns {Promise<T>}
 */
export function inTurn(task) {
  return withLock("turn", {}, task);
}

/**
 * A loop that starts late outlasts a short trial, and then catches everyone again. So each trial of
 * the same rev is longer, up to the time for which it ran before the hang.
 * @param {Party} party
 * @param {number} ranMs
 */
function trialMs(party, ranMs) {
  const record = records.get(party);
  const trials = record && record.version === party.version ? record.trials : 0;
  records.set(party, { version: party.version, trials: trials + 1 });
  return Math.min(FIRST_TRIAL_MS * 4 ** trials, ranMs + FIRST_TRIAL_MS);
}

/**
 * Whether the hang began as this page did, among settled previews that were answering until then.
 * @param {Sandbox} sandbox
 * @param {Incident} incident
 */
function isLikelyCause(sandbox, { suspects, keys, inDoubt }) {
  const wasWell = (/** @type {Sandbox} */ other) =>
    other === sandbox || other.hadSettledBefore(sandbox);
  const allAreHere = keys.size === suspects.size;
  return sandbox.ranMs < NEW_MS && !inDoubt && allAreHere && [...suspects.values()].every(wasWell);
}

/**
 * Tries the suspects one at a time, the last to have started first, until one hangs.
 * @param {Incident} incident
 */
async function holdTrials(incident) {
  const { suspects } = incident;
  for (const [party, sandbox] of [...suspects].sort(([, a], [, b]) => a.ranMs - b.ranMs)) {
    const trial = isLikelyCause(sandbox, incident) ? "brief" : "full";
    if ((await party.tryAlone?.(trialMs(party, sandbox.ranMs), trial)) !== false) continue;
    // Its hang is an incident of its own, which now has charge of it.
    suspects.delete(party);
    return;
  }
}

/** @param {Incident} incident */
export async function recover(incident) {
  const { suspects, bystanders, keys, inDoubt } = incident;
  const blamed = keys.has(RUN_KEY) ? RUN_KEY : keys.size === 1 && !inDoubt && [...keys][0];
  for (const [party, sandbox] of suspects) {
    if (party.key !== blamed) continue;
    party.convict(sandbox);
    suspects.delete(party);
  }
  if (!blamed && suspects.size) {
    await inTurn(() => holdTrials(incident));
    // Other tabs asked for their turns before this, and their suspects must run alone too.
    await inTurn(async () => {});
  }
  for (const party of suspects.keys()) party.resume(true);
  for (const party of bystanders) party.resume(false);
}
