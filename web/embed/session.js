/** One element's stay with one project: who it is, what is served, and a preview for each port. */
import { Api, asApiError } from "./api.js";
import { followEvents } from "./events.js";
import { randomId } from "./id.js";
import { Preview } from "./preview.js";
import { runJs } from "./run.js";
import { Shares } from "./shares.js";
import { after, within } from "./time.js";
import { Venue } from "./venue.js";

const EXPIRY_NOTICE_MS = 60_000;

/**
 * @typedef {import("./notices.js").Reason} Reason
 * @typedef {import("./preview.js").Surroundings} Surroundings
 *
 * @typedef {object} Viewer
 * @property {string} role
 * @property {string | null} expires_at
 * @property {string | null} preview_origin
 * @property {string} in_tab_policy
 *
 * @typedef {object} Owner
 * @property {Surroundings["stage"]} stage
 * @property {Surroundings["focused"]} focused
 * @property {Surroundings["places"]} places
 * @property {Set<import("./shares.js").Share>} shared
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
  viewer = { role: "guest", expires_at: null, preview_origin: null, in_tab_policy: "" };

  #api;
  #port;
  #owner;
  #venue;
  #noticeGiven = false;
  #client = randomId();
  /** @type {import("./events.js").News["next"] | undefined} kept from one token to the next */
  #cursor;
  #life = new AbortController();
  /** Ends with each token. */
  #signedIn = within(this.#life.signal);
  /** Ends then too, and when the server must be told that previews run somewhere else. */
  #following = within(this.#life.signal);
  /** Ends when the previews have to be taken down. */
  #showing = within(this.#life.signal);

  /**
   * @param {{api: string, project: string, port?: number, token: string}} target
   * @param {import("./venue.js").Wishes} wishes
   * @param {Owner} owner
   */
  constructor({ api, project, port, token }, wishes, owner) {
    this.#api = new Api(api, project, token);
    this.#port = port;
    this.#owner = owner;
    this.#venue = new Venue(this.#api, () => this.viewer, wishes, () => this.#follow());
    this.shares = new Shares(this.#api, this.#venue, owner.shared, this.#life.signal);
    this.#signIn();
  }

  /** @param {string} token */
  setToken(token) {
    if (token === this.#api.token) return;
    this.#api.token = token;
    this.#noticeGiven = false;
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
    const tag = document.querySelector('meta[name="preview-origin" i]');
    const body = { preview_origin: tag && (tag.getAttribute("content") ?? "") };
    const reply = await this.#api
      .post("/viewer-session", body, signal, () => this.#loseContact())
      .catch((error) => signal.aborted || this.#refused(error));
    if (signal.aborted) return;

    const { warning, ...viewer } = reply;
    if (warning && !warned.has(warning)) console.warn(warning);
    warned.add(warning);
    this.#become(viewer);
    if (!this.#venue.isOpen) return this.#fail({ kind: "no_preview_site", detail: warning });
    if (viewer.expires_at) {
      const left = this.#api.msUntil(viewer.expires_at);
      after(Math.max(left / 2, left - EXPIRY_NOTICE_MS), signal, () => this.#giveNotice());
    }
    this.#follow();
    this.shares.adopt().then(this.#owner.changed);
  }

  #giveNotice() {
    if (this.#noticeGiven) return;
    this.#noticeGiven = true;
    this.#owner.tokenExpiring(this.viewer.expires_at);
  }

  /** @param {unknown} error */
  #refused(error) {
    const { status, message: detail } = asApiError(error);
    this.#fail({ kind: status === 401 ? "token_refused" : "failed", detail });
    if (status === 401) this.#giveNotice();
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

  #follow() {
    this.#following.abort();
    const { signal } = (this.#following = within(this.#signedIn.signal));
    const { inTab } = this.#venue;
    const isHost = this.viewer.role === "host";
    /** @type {Record<string, string>} */
    const query = { client: this.#client };
    if (isHost && inTab) query.in_tab = "1";
    if (this.#port) query.port = String(this.#port);
    followEvents(this.#api, { query, since: this.#cursor }, signal, {
      trouble: () => this.#loseContact(),
      news: ({ events, ports, next }) => {
        this.#cursor = next;
        this.reason = undefined;
        this.offline = false;
        if (ports) this.#converge(ports);
        for (const { type, id } of events) {
          if (type === "run_js" && isHost && !inTab) runJs(id, this.#surroundings());
        }
        this.#owner.changed();
      },
    }).catch((error) => this.#refused(error));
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
    return {
      ...this.#owner,
      api: this.#api,
      venue: this.#venue,
      viewer: () => this.viewer,
      client: () => this.#client,
      signal: this.#showing.signal,
    };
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
    this.#signedIn.abort();
    this.#takeDown();
    this.reason = reason;
    this.offline = false;
    this.#owner.changed();
  }
}
