/** Where a session's previews run, on the preview site or in this tab, and how revs get there. */
import { downloadPage, inTabPage } from "../in-tab/pages.js";
import { asApiError } from "./api.js";
import { Lease } from "./lease.js";
import { Sync } from "./sync.js";

const RETRY_SITE_AFTER_MS = 60_000;

/**
 * @typedef {import("./events.js").Port} Port
 * @typedef {{sync: boolean, mayUseTab: boolean}} Wishes the embedder's
 *
 * A relay to frame, for one load of one rev.
 * @typedef {object} Ticket
 * @property {string} url
 * @property {boolean} inTab
 * @property {Lease} [lease]
 * @property {Promise<import("../protocol.js").Rev>} [rev] the files, if they travel by way of us
 */

export class Venue {
  #api;
  #viewer;
  #wishes;
  #onMove;
  #sync;
  /** @type {number | undefined} */
  #siteFailedAt;
  /** @type {Promise<Blob> | undefined} */
  #tabPage;

  /**
   * @param {import("./api.js").Api} api
   * @param {() => import("./session.js").Viewer} viewer
   * @param {Wishes} wishes
   * @param {() => void} onMove called when `inTab` changes for want of the site, or back
   */
  constructor(api, viewer, wishes, onMove) {
    this.#api = api;
    this.#viewer = viewer;
    this.#wishes = wishes;
    this.#onMove = onMove;
    this.#sync = new Sync(api);
  }

  /** Whether there is anywhere for a preview to run. */
  get isOpen() {
    return !this.inTab || this.#wishes.mayUseTab;
  }

  get inTab() {
    return !this.#viewer().preview_origin || this.fellBack;
  }

  get fellBack() {
    return this.#siteFailedAt !== undefined;
  }

  /** Moves later loads into the tab, and says whether that is allowed. */
  fallBack() {
    if (!this.#wishes.mayUseTab) return false;
    const moves = !this.fellBack;
    this.#siteFailedAt = Date.now();
    if (moves) this.#onMove();
    return true;
  }

  /** Gives the preview site another chance, at the next load. */
  retrySite() {
    if (!this.fellBack) return;
    this.#siteFailedAt = undefined;
    this.#onMove();
  }

  /**
   * @param {Port} served
   * @param {AbortSignal} signal ends the ticket
   * @param {() => void} onLinkEnd
   * @returns {Promise<Ticket>}
   */
  async admit(served, signal, onLinkEnd) {
    if (Date.now() - (this.#siteFailedAt ?? Infinity) > RETRY_SITE_AFTER_MS) this.retrySite();
    const { inTab } = this;
    // On the site, the relay reads a source map from the link, and only if it has a use for it.
    const options = { withSourceMaps: inTab, signal };
    const rev = inTab || this.#wishes.sync ? this.#sync.rev(served, options) : undefined;
    // Its failure is the caller's to handle, once it has the ticket.
    rev?.catch(() => {});
    if (inTab) return { inTab, rev, url: await this.#tabUrl(signal) };

    const { token } = this.#api;
    const lease = new Lease(this.#api, await this.mint(served, signal), signal, onLinkEnd);
    if (token !== this.#api.token) lease.renew();
    return { inTab, rev, lease, url: lease.url };
  }

  /**
   * @param {Port} served
   * @param {AbortSignal} signal
   * @param {number} [ttl] in seconds
   * @returns {Promise<import("./lease.js").Link>}
   */
  mint({ port, rev }, signal, ttl) {
    const origin = this.#viewer().preview_origin ?? undefined;
    return this.#api.post("/links", { port, rev, origin, ttl }, signal);
  }

  /**
   * One HTML file that runs the rev offline.
   * @param {Port} served
   * @param {AbortSignal} signal
   */
  async download(served, signal) {
    const rev = await this.#sync.rev(served, { withSourceMaps: false, signal });
    return downloadPage(this.#api.base, this.#viewer().in_tab_policy, rev);
  }

  /** @param {AbortSignal} signal */
  async #tabUrl(signal) {
    const page = await this.#api.insist(signal, () => {
      this.#tabPage ??= inTabPage(this.#api.base, this.#viewer().in_tab_policy).catch((error) => {
        this.#tabPage = undefined;
        throw asApiError(error);
      });
      return this.#tabPage;
    });
    signal.throwIfAborted();
    const url = URL.createObjectURL(page);
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    return url;
  }
}
