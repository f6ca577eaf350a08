/** Keeping a link alive while its page is shown. */
import { sleep, within } from "./time.js";

const LEAST_PAUSE_MS = 500;
const REPLACE_AHEAD_MS = 2000;

/**
 * @typedef {object} Link
 * @property {string} id
 * @property {string} url
 * @property {string} expires_at
 * @property {string} renewable_until
 * @property {string} [handover] lets a later token take it over, so it never enters the relay
 */

export class Lease {
  #api;
  #pause = new AbortController();
  #overdue = false;

  /**
   * Renews `link` until `signal`. Calls `onEnd` if it is gone, or about to reach the age that no
   * renewal can take it past.
   * @param {import("./api.js").Api} api
   * @param {Link} link
   * @param {AbortSignal} signal
   * @param {() => void} onEnd
   */
  constructor(api, link, signal, onEnd) {
    this.#api = api;
    this.url = link.url;
    const end = () => signal.aborted || onEnd();
    this.#keep(link, signal).then(end, end);
  }

  /** Renews at once. With a new token, that moves the link to it. */
  renew() {
    this.#overdue = true;
    this.#pause.abort();
  }

  /**
   * @param {Link} link
   * @param {AbortSignal} signal
   */
  async #keep(link, signal) {
    const { id, handover } = link;
    for (;;) {
      const left = this.#api.msUntil(link.expires_at);
      const last = link.expires_at === link.renewable_until;
      const ms = last ? Math.max(left / 2, left - REPLACE_AHEAD_MS) : left / 2;
      this.#pause = within(signal);
      if (!this.#overdue) await sleep(Math.max(ms, LEAST_PAUSE_MS), this.#pause.signal);
      this.#pause.abort();
      if (signal.aborted || (last && !this.#overdue)) return;
      this.#overdue = false;
      link = await this.#api.post(`/links/${id}/renew`, { handover }, signal);
    }
  }
}
