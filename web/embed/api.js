/** Calls to one project's API. */
import { after, backOff, within } from "./time.js";

const REPLY_TIMEOUT_MS = 15_000;

/** A refusal by the API, or, with a status of 0, no answer from it. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {number} [retryMs]
   */
  constructor(status, detail, retryMs = 0) {
    super(detail);
    this.status = status;
    this.retryMs = retryMs;
  }

  /** Whether the same call may work later. */
  get passing() {
    return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/**
 * @param {unknown} error
 * @returns {ApiError}
 */
export function asApiError(error) {
  return error instanceof ApiError ? error : new ApiError(0, "Saferoom cannot be reached.");
}

/** @param {Response} reply */
async function refusal(reply) {
  const problem = await reply.json().catch(() => null);
  const detail = problem?.detail ?? `The API answered with status ${reply.status}.`;
  return new ApiError(reply.status, detail, 1000 * Number(reply.headers.get("Retry-After")) || 0);
}

/**
 * Aborts `call` once `ms` have passed since the function that this gives was last called.
 * @param {AbortController} call
 * @param {number} ms
 */
function abortWhenIdle(call, ms) {
  let due = Date.now() + ms;
  const check = () => {
    if (Date.now() >= due) call.abort();
    else after(Math.min(ms, due - Date.now()), call.signal, check);
  };
  check();
  return () => (due = Date.now() + ms);
}

/**
 * @typedef {object} CallOptions
 * @property {object} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal] without one, the call outlives the page
 * @property {number} [waitMs] how long the server may hold the call
 * @property {(piece: Uint8Array) => void} [onBytes] takes the reply as it comes, in place of JSON
 */

export class Api {
  #serverAheadMs = 0;

  /**
   * @param {string} base
   * @param {string} project
   * @param {string} token
   */
  constructor(base, project, token) {
    this.base = base.replace(/\/+$/, "");
    this.root = `${this.base}/api/v1/projects/${encodeURIComponent(project)}`;
    this.token = token;
  }

  /**
   * How long until `time`, by the server's clock: the device's may be far off.
   * @param {string} time
   */
  msUntil(time) {
    return Date.parse(time) - Date.now() - this.#serverAheadMs;
  }

  /**
   * Gives the reply's JSON, or throws an ApiError.
   * @param {string} method
   * @param {string} path
   * @param {CallOptions} [options]
   * @returns {Promise<any>}
   */
  async call(method, path, options = {}) {
    const { body, headers, signal, waitMs = 0, onBytes } = options;
    const { token } = this;
    const attempt = signal ? within(signal) : new AbortController();
    const postpone = abortWhenIdle(attempt, waitMs + REPLY_TIMEOUT_MS);
    try {
      const reply = await fetch(this.root + path, {
        method,
        headers: {
          Authorization: `Bearer ${token}`,
          "Content-Type": "application/json",
          ...headers,
        },
        body: body && JSON.stringify(body),
        signal: attempt.signal,
        keepalive: !signal,
        credentials: "omit",
      });
      const superseded = reply.status === 401 && token !== this.token;
      if (superseded) return await this.call(method, path, options);
      if (!reply.ok) throw await refusal(reply);
      // Apache dates a reply by when its request came, so a held call tells nothing of the clock.
      if (!waitMs) this.#readClock(reply);
      if (!onBytes) return reply.status === 204 ? null : await reply.json();
      const reader = reply.body?.getReader();
      for (let piece; (piece = (await reader?.read())?.value); postpone()) onBytes(piece);
    } catch (error) {
      throw asApiError(error);
    } finally {
      attempt.abort();
    }
  }

  /**
   * Makes `call` again for as long as it fails in a way that passes.
   * @template T
   * @param {AbortSignal} signal
   * @param {() => Promise<T>} call
   * @param {() => void} [onTrouble] called at each failure after the first
   */
  async insist(signal, call, onTrouble) {
    for (let failures = 1; ; failures++) {
      try {
        return await call();
      } catch (caught) {
        const error = asApiError(caught);
        if (!error.passing || signal.aborted) throw error;
        if (failures > 1) onTrouble?.();
        await backOff(failures, signal, error.retryMs);
      }
    }
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {AbortSignal} signal
   * @param {() => void} [onTrouble]
   */
  post(path, body, signal, onTrouble) {
    return this.insist(signal, () => this.call("POST", path, { body, signal }), onTrouble);
  }

  /**
   * The header is cut to the second, so this takes the latest time that it can mean.
   * @param {Response} reply
   */
  #readClock(reply) {
    const date = Date.parse(reply.headers.get("Date") ?? "");
    if (date) this.#serverAheadMs = date + 1000 - Date.now();
  }
}
