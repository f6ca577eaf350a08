/** Waiting that keeps time in a background tab and across a suspended machine. */
import { nextTask } from "../next-task.js";

const LONGEST_TIMER_MS = 1000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;

/**
 * One timer. It ends by way of a message, since Chromium slows a chain of timers in a background
 * tab to one a minute.
 * @param {number} ms
 */
const timer = (ms) => new Promise((resolve) => setTimeout(resolve, ms)).then(nextTask);

/**
 * Waits, counting any time for which the machine was suspended. Ends early on `signal`.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(ms, signal) {
  const due = Date.now() + ms;
  return new Promise((resolve) => {
    const end = () => {
      signal?.removeEventListener("abort", end);
      resolve();
    };
    /** @param {number} left */
    const step = (left) => {
      if (left <= 0 || signal?.aborted) return end();
      const part = Math.min(left, LONGEST_TIMER_MS);
      timer(part).then(() => step(Math.min(left - part, due - Date.now())));
    };
    signal?.addEventListener("abort", end);
    step(ms);
  });
}

/**
 * Calls `action` after `ms`, unless `signal` comes first.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @param {() => void} action
 */
export function after(ms, signal, action) {
  sleep(ms, signal).then(() => signal.aborted || action());
}

/**
 * Gives a function that has `action` called `ms` later, once for all the calls in that time.
 * @param {number} ms
 * @param {() => void} action
 */
export function throttled(ms, action) {
  let due = false;
  return async () => {
    if (due) return;
    due = true;
    await sleep(ms);
    due = false;
    action();
  };
}

/**
 * A controller that `parent` also aborts. Abort it when done, which lets go of `parent`.
 * @param {AbortSignal} parent
 */
export function within(parent) {
  const child = new AbortController();
  if (parent.aborted) child.abort();
  parent.addEventListener("abort", () => child.abort(), { signal: child.signal });
  return child;
}

/**
 * Waits before trying again: longer after each failure, and no longer once the network is back or
 * the person returns to the tab.
 * @param {number} failures in a row, from 1
 * @param {AbortSignal} signal
 * @param {number} [leastMs] what the server asked for
 */
export async function backOff(failures, signal, leastMs = 0) {
  const ms = Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS);
  const wait = within(signal);
  addEventListener("online", () => wait.abort(), { signal: wait.signal });
  document.addEventListener("visibilitychange", () => wait.abort(), { signal: wait.signal });
  await Promise.all([sleep(ms * (0.75 + Math.random() / 2), wait.signal), sleep(leastMs, signal)]);
  wait.abort();
}

/** Waits for what has just loaded to be painted. A tab that does not paint waits only briefly. */
export async function painted() {
  if (document.hidden) return;
  const frames = new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
  });
  await Promise.race([frames, sleep(100)]);
}
