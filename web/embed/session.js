/** One element's stay with one project: who it is, what is served, and a preview for each port. */
import { Api, asApiError } from "./api.js";
import { followEvents } from "./events.js";
import { randomId } from "./id.js";
import { Preview } from "./preview.js";
import { runJs } from "./run.js";
import { after, backOff, within } from "./time.js";

const EXPIRY_NOTICE_MS = 60_000;

/**
 * @typedef {import("./notices.js").Reason} Reason
 * @typedef {import("./preview.js").Surroundings} Surroundings
 * @typedef {{role: string, expires_at: string | null, preview_origin: string}} Viewer
 *
 * @typedef {object} Owner
 * @property {Surroundings["stage"]} stage
 * @property {Surroundings["focused"]} focused
 * @property {Surroundings["places"]} places
 * @property {() => void} changed
 * @property {(expiresAt: string | null) => void} tokenExpiring
 */

/** @type {Set<string>} */
const warned = new Set();

export class Session {
  /** @type {Map<number, Preview>} */
  previews = new Map();
  /** @type {Reason | undefined} why there are no previews, unless it is that nothing is served */
  reason = { kind: "connecting" };
  /** Whether the previews may be out of date, for want of the API. */
  offline = false;
  /** @type {Viewer} */
  viewer = { role: "guest", expires_at: null, preview_origin: "" };

  #api;
  #port;
  #owner;
  #client = randomId();
  /** @type {import("./events.js").News["next"] | undefined} kept from one token to the next */
  #cursor;
  #life = new AbortController();
  /** Ends with each token. */
  #signedIn = within(this.#life.signal);
  /** Ends when the previews have to be taken down. */
  #showing = within(this.#life.signal);

  /**
   * @param {{api: string, project: string, port?: number, token: string}} target
   * @param {Owner} owner
   */
  constructor({ api, project, port, token }, owner) {
    this.#api = new Api(api, project, token);
    this.#port = port;
    this.#owner = owner;
    this.#signIn();
  }

  /** @param {string} token */
  setToken(token) {
    if (token === this.#api.token) return;
    this.#api.token = token;
    for (const preview of this.previews.values()) preview.tokenChanged();
    this.#signIn();
  }

  retry() {
    this.reason = { kind: "connecting" };
    this.#owner.changed();
    this.#signIn();
  }

  close() {
    this.#life.abort();
    this.#leave();
  }

  /** Tells the server that this host has gone, so that the agent is not kept waiting for it. */
  #leave() {
    if (this.viewer.role !== "host") return;
    this.#api.call("DELETE", `/hosts/${this.#client}`).catch(() => {});
    this.#client = randomId();
  }

  async #signIn() {
    this.#signedIn.abort();
    const { signal } = (this.#signedIn = within(this.#life.signal));
    let noticeGiven = false;
    const giveNotice = () => {
      if (!noticeGiven) this.#owner.tokenExpiring(this.viewer.expires_at);
      noticeGiven = true;
    };
    try {
      const { warning, ...viewer } = await this.#askWhoWeAre(signal);
      if (signal.aborted) return;
      if (warning && !warned.has(warning)) console.warn(warning);
      warned.add(warning);
      this.#become(viewer);
      if (!viewer.preview_origin) return this.#fail({ kind: "no_preview_site", detail: warning });
      if (viewer.expires_at) {
        const left = this.#api.msUntil(viewer.expires_at);
        after(Math.max(left / 2, left - EXPIRY_NOTICE_MS), signal, giveNotice);
      }
      await this.#follow(signal);
    } catch (caught) {
      if (signal.aborted) return;
      const { status, message: detail } = asApiError(caught);
      this.#fail({ kind: status === 401 ? "token_refused" : "failed", detail });
      if (status === 401) giveNotice();
    }
  }

  /** @param {AbortSignal} signal */
  async #askWhoWeAre(signal) {
    const tag = document.querySelector('meta[name="preview-origin" i]');
    const body = { preview_origin: tag && (tag.getAttribute("content") ?? "") };
    for (let failures = 1; ; failures++) {
      try {
        return await this.#api.call("POST", "/viewer-session", { body, signal });
      } catch (caught) {
        const error = asApiError(caught);
        if (!error.passing || signal.aborted) throw error;
        if (failures > 1) this.#loseContact();
        await backOff(failures, signal, error.retryMs);
      }
    }
  }

  /** @param {Viewer} viewer */
  #become(viewer) {
    const { role, preview_origin } = this.viewer;
    if (viewer.role !== role) this.#leave();
    // The agent has heard nothing of what ran for a guest, so a new host starts afresh.
    const promoted = viewer.role === "host" && role !== "host";
    if (promoted || viewer.preview_origin !== preview_origin) this.#takeDown();
    this.viewer = viewer;
  }

  /** @param {AbortSignal} signal */
  #follow(signal) {
    const isHost = this.viewer.role === "host";
    /** @type {Record<string, string>} */
    const query = {};
    if (isHost) query.client = this.#client;
    if (this.#port) query.port = String(this.#port);
    if (this.#cursor !== undefined) query.since = String(this.#cursor);
    return followEvents(this.#api, query, signal, {
      trouble: () => this.#loseContact(),
      news: ({ events, ports, next }) => {
        this.#cursor = next;
        this.reason = undefined;
        this.offline = false;
        if (ports) this.#converge(ports);
        for (const { type, id } of events) {
          if (type === "run_js" && isHost) runJs(id, this.#surroundings());
        }
        this.#owner.changed();
      },
    });
  }

  /** @param {import("./events.js").Port[]} served */
  #converge(served) {
    for (const port of this.#port ? [this.#port] : served.map(({ port }) => port)) {
      if (this.previews.has(port)) continue;
      this.previews.set(port, new Preview(port, this.#surroundings()));
    }
    for (const [port, preview] of this.previews) {
      preview.follow(served.find((one) => one.port === port));
    }
  }

  /** @returns {Surroundings} */
  #surroundings() {
    const { signal } = this.#showing;
    return { ...this.#owner, api: this.#api, viewer: () => this.viewer, signal };
  }

  #loseContact() {
    this.offline = true;
    if (!this.previews.size) this.reason = { kind: "unreachable", detail: this.#api.root };
    this.#owner.changed();
  }

  #takeDown() {
    this.#showing.abort();
    this.#showing = within(this.#life.signal);
    this.previews.clear();
    this.#cursor = undefined;
    this.reason = { kind: "connecting" };
  }

  /** @param {Reason} reason */
  #fail(reason) {
    this.#takeDown();
    this.reason = reason;
    this.offline = false;
    this.#owner.changed();
  }
}
