import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `condition` gives something truthy, and returns that. A throw means "not yet". */
export async function until(condition, { timeout = 30_000, every = 25, what = condition } = {}) {
  const deadline = Date.now() + timeout;
  for (let cause; ; await sleep(every)) {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for: ${what}`, { cause });
  }
}
