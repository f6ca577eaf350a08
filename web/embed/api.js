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
 * @typedef {object} CallOptions
 * @property {object} [body]
 * @property {AbortSignal} [signal] without one, the call outlives the page
 * @property {number} [waitMs] how long the server may hold the call
 */

export class Api {
  #serverAheadMs = 0;

  /**
   * @param {string} base
   * @param {string} project
   * @param {string} token
   */
  constructor(base, project, token) {
    this.root = `${base.replace(/\/+$/, "")}/api/v1/projects/${encodeURIComponent(project)}`;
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
    const { body, signal, waitMs = 0 } = options;
    const { token } = this;
    const attempt = signal ? within(signal) : new AbortController();
    after(waitMs + REPLY_TIMEOUT_MS, attempt.signal, () => attempt.abort());
    try {
      const reply = await fetch(this.root + path, {
        method,
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
        body: body && JSON.stringify(body),
        signal: attempt.signal,
        keepalive: !signal,
        cache: "no-store",
        credentials: "omit",
      });
      const superseded = reply.status === 401 && token !== this.token;
      if (superseded) return await this.call(method, path, options);
      if (!reply.ok) throw await refusal(reply);
      // Apache dates a reply by when its request came, so a held call tells nothing of the clock.
      if (!waitMs) this.#readClock(reply);
      return reply.status === 204 ? null : await reply.json();
    } catch (error) {
      throw asApiError(error);
    } finally {
      attempt.abort();
    }
  }

  /**
   * Posts `body`, trying again for as long as the trouble is of a kind that passes.
   * @param {string} path
   * @param {object} body
   * @param {AbortSignal} signal
   */
  async post(path, body, signal) {
    for (let failures = 1; ; failures++) {
      try {
        return await this.call("POST", path, { body, signal });
      } catch (caught) {
        const error = asApiError(caught);
        if (!error.passing || signal.aborted) throw error;
        await backOff(failures, signal, error.retryMs);
      }
    }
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
