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
 *
 * A browser preflights each new URL, and its cache queues calls to an equal one. So the cursor
 * goes in a header, and `query` has a `client` that no other element has.
 * @typedef {{query: Record<string, string>, since?: number}} Position
 *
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
 * @param {Position} position
 * @param {number} waitMs
 * @param {AbortSignal} signal
 */
async function ask(api, { query, since }, waitMs, signal) {
  const call = within(signal);
  // After a change of network, a held call is on a connection that nothing will ever answer.
  addEventListener("online", () => call.abort(), { signal: call.signal });
  try {
    const path = `/events?${new URLSearchParams({ ...query, wait_ms: String(waitMs) })}`;
    const headers = since === undefined ? undefined : { "Last-Event-ID": String(since) };
    const reply = await api.call("GET", path, { headers, signal: call.signal, waitMs });
    return { ...reply, retry_ms: Math.max(reply.retry_ms ?? 0, waitMs ? 0 : POLL_MS) };
  } finally {
    call.abort();
  }
}

/**
 * Hands on each reply until `signal`, through any trouble that passes. Throws any other.
 * @param {Api} api
 * @param {Position} position of the first call
 * @param {AbortSignal} signal
 * @param {{news: (news: News) => void, trouble: (error: ApiError) => void}} listener
 */
export async function followEvents(api, position, signal, listener) {
  const { host } = new URL(api.root, location.href);
  let failures = 0;
  while (!signal.aborted) {
    const catchingUp = position.since === undefined || failures > 0;
    let reply;
    try {
      reply = await (catchingUp
        ? ask(api, position, 0, signal)
        : withWait(host, (waitMs) => ask(api, position, waitMs, signal)));
    } catch (caught) {
      const error = asApiError(caught);
      if (signal.aborted) return;
      if (!error.passing) throw error;
      if (++failures > 1) listener.trouble(error);
      await backOff(failures, signal, error.retryMs);
      continue;
    }
    if (signal.aborted) return;
    position = { ...position, since: reply.next };
    listener.news(reply);
    failures = 0;
    if (!catchingUp) await sleep(reply.retry_ms, signal);
  }
}
