/** Following a project's events. */
import { asApiError } from "./api.js";
import { withLock } from "./locks.js";
import { backOff, sleep, within } from "./time.js";

const WAIT_MS = 25_000;
const POLL_MS = 1000;
// Over HTTP/1.1 a browser has six connections to a host, for all its tabs together.
const HELD_CALLS = 4;

/**
 * @typedef {object} Port
 * @property {number} port
 * @property {number} rev
 * @property {string} entry
 * @property {number} files
 * @property {number} bytes
 * @property {string | null} [error] why the latest change is not served
 *
 * @typedef {{events: Array<{type: string, id: string}>, next: number, ports?: Port[]}} News
 * @typedef {import("./api.js").Api} Api
 * @typedef {import("./api.js").ApiError} ApiError
 */

/**
 * Calls `ask` with how long its call may be held, which is not at all if this browser already has
 * as many held calls as leave room for others.
 * @template T
 * @param {string} host
 * @param {(waitMs: number) => Promise<T>} ask
 * @param {number} [slot]
 * @returns {Promise<T>}
 */
async function withWait(host, ask, slot = 0) {
  if (slot === HELD_CALLS) return ask(0);
  return withLock(`events ${host} ${slot}`, { ifAvailable: true }, (held) =>
    held ? ask(WAIT_MS) : withWait(host, ask, slot + 1),
  );
}

/**
 * @param {Api} api
 * @param {Record<string, string>} query
 * @param {number} waitMs
 * @param {AbortSignal} signal
 */
async function ask(api, query, waitMs, signal) {
  const call = within(signal);
  // After a change of network, a held call is on a connection that nothing will ever answer.
  addEventListener("online", () => call.abort(), { signal: call.signal });
  try {
    const path = `/events?${new URLSearchParams({ ...query, wait_ms: String(waitMs) })}`;
    const reply = await api.call("GET", path, { signal: call.signal, waitMs });
    return { ...reply, retry_ms: Math.max(reply.retry_ms ?? 0, waitMs ? 0 : POLL_MS) };
  } finally {
    call.abort();
  }
}

/**
 * Hands on each reply until `signal`, through any trouble that passes. Throws any other.
 * @param {Api} api
 * @param {Record<string, string>} query of the first call
 * @param {AbortSignal} signal
 * @param {{news: (news: News) => void, trouble: (error: ApiError) => void}} listener
 */
export async function followEvents(api, query, signal, listener) {
  const { host } = new URL(api.root, location.href);
  let failures = 0;
  while (!signal.aborted) {
    const catchingUp = !query.since || failures > 0;
    let reply;
    try {
      reply = await (catchingUp
        ? ask(api, query, 0, signal)
        : withWait(host, (waitMs) => ask(api, query, waitMs, signal)));
    } catch (caught) {
      const error = asApiError(caught);
      if (signal.aborted) return;
      if (!error.passing) throw error;
      if (++failures > 1) listener.trouble(error);
      await backOff(failures, signal, error.retryMs);
      continue;
    }
    if (signal.aborted) return;
    query = { ...query, since: String(reply.next) };
    listener.news(reply);
    failures = 0;
    if (!catchingUp) await sleep(reply.retry_ms, signal);
  }
}
