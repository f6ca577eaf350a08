/** What the worker calls, over DevTools, in the unattended browser's own page. */

const LOAD_WITHIN_MS = 15_000;
/** Time for the page to lay itself out at a new size, and to draw. */
const SETTLE_MS = 150;

const preview = document.createElement("saferoom-preview");

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An element with no project draws a notice, so the first preview finds the fonts loaded. */
async function prepare() {
  const script = "/static/saferoom.js";
  await import(script);
  preview.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%";
  document.documentElement.append(preview);
}

/** @param {{project: string, port: number, token: string}} attributes */
function open(attributes) {
  for (const [name, value] of Object.entries({ ...attributes, bare: "", "no-fallback": "" })) {
    preview.setAttribute(name, String(value));
  }
}

function status() {
  return { state: preview.getAttribute("state"), rev: Number(preview.getAttribute("rev")) };
}

/**
 * Waits until `rev`, or a later one, has come as far as it will.
 * @param {number} rev
 */
async function settle(rev) {
  const deadline = performance.now() + LOAD_WITHIN_MS;
  while (status().rev < rev || status().state === "loading") {
    if (performance.now() > deadline) {
      return { ...status(), ...(status().state === "ready" && { state: "loading" }) };
    }
    await sleep(10);
  }
  const loaded = status();
  await sleep(SETTLE_MS);
  // While a later rev loads, this one stays on show.
  return status().state === "loading" ? loaded : status();
}

Object.assign(globalThis, { unattended: { prepare, open, settle } });

export {};
