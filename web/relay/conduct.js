/** Counts what a page does that could go on for ever. */

const MAX_ESCAPES = 3;
const FORGIVE_ESCAPES_AFTER_MS = 30_000;
// A page that is left this soon, and not by a person, is restless.
const RESTLESS_MS = 1000;
const MAX_RESTLESS_PAGES = 10;

/**
 * Gives a function to call at each event, which counts those in a row with shorter gaps than this.
 * @param {number} gap
 */
function streak(gap) {
  let count = 0;
  let last = -Infinity;
  return (startsAnew = false, uncounted = 0) => {
    const now = performance.now();
    count = startsAnew || now - last - uncounted > gap ? 1 : count + 1;
    last = now;
    return count;
  };
}

const escapes = streak(FORGIVE_ESCAPES_AFTER_MS);
const pages = streak(RESTLESS_MS);

/** Notes a try to navigate away, and gives the reason to stop the preview if there is one. */
export function noteEscape() {
  if (escapes() < MAX_ESCAPES) return undefined;
  return `The page tried to navigate away ${MAX_ESCAPES} times, so the preview was stopped.`;
}

/**
 * The same for the start of a page.
 * @param {number} waitedMs how long it took to come, which was no part of the last one's life
 */
export function notePage(waitedMs) {
  if (pages(navigator.userActivation?.isActive, waitedMs) <= MAX_RESTLESS_PAGES) return undefined;
  return "The page keeps reloading or redirecting, so the preview was stopped.";
}
