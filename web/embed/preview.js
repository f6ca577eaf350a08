/** One port's preview: which rev should run, which does, and what became of it. */
import { asApiError } from "./api.js";
import { randomId } from "./id.js";
import { Log } from "./log.js";
import { tipOf } from "./notices.js";
import { processEnded } from "./recovery.js";
import { Reporter } from "./reporter.js";
import { Sandbox } from "./sandbox.js";
import { after, backOff, painted, sleep, throttled, within } from "./time.js";

const CONSOLE_LINES = 500;
// A page that is still loading by now is shown as far as it has got.
const SHOW_UNLOADED_MS = 2000;
// A page that has not arrived by now is asked for again, and given twice as long.
const FIRST_PATIENCE_MS = 15_000;
const TRIAL_LOAD_MS = 10_000;
const REDRAW_LOG_MS = 50;
const RETRY_MS = 5000;
const FELL_BACK = "the isolated preview host did not answer; running the preview in this tab";

/**
 * @typedef {"loading" | "ready" | "stopped" | "hung" | "error"} State
 * @typedef {import("./notices.js").Reason} Reason
 * @typedef {import("./recovery.js").Trial} Trial
 *
 * One load of one rev. Its frame and link end with `life`.
 * @typedef {object} Load
 * @property {number} rev
 * @property {AbortController} life
 * @property {Trial} [trial]
 * @property {Sandbox} [sandbox]
 * @property {import("./venue.js").Ticket} [ticket]
 * @property {import("../protocol.js").Place} [place]
 * @property {() => void} [onLoaded]
 *
 * What the previews of one element share.
 * @typedef {object} Surroundings
 * @property {import("./api.js").Api} api
 * @property {import("./venue.js").Venue} venue
 * @property {() => import("./session.js").Viewer} viewer
 * @property {() => string} client this host's name
 * @property {Element} stage holds the frames
 * @property {() => Element | null} focused
 * @property {Map<string, import("../protocol.js").Place>} places outlives a remount
 * @property {AbortSignal} signal
 * @property {() => void} changed
 */

export class Preview {
  /** @type {State} */
  state = "loading";
  /** @type {Reason | undefined} why no page is shown, or not the latest */
  reason;
  /** @type {number | undefined} the rev that was last shown, or that hung */
  rev;
  /** @type {import("./events.js").Port | undefined} what the server serves */
  served;
  entry = "";
  key = randomId();
  log = new Log(CONSOLE_LINES);

  #around;
  #reporter;
  #logChanged;
  #address;
  /** @type {Load | undefined} */
  #shown;
  /** @type {Load | undefined} the last to have been started */
  #latest;
  #suspended = false;
  #failures = 0;

  /**
   * @param {number} port
   * @param {Surroundings} around
   */
  constructor(port, around) {
    this.port = port;
    this.#around = around;
    this.#address = `${around.api.root}/ports/${port}`;
    this.#logChanged = throttled(REDRAW_LOG_MS, around.changed);
    this.#reporter = new Reporter(port, around);
  }

  get version() {
    return this.served?.rev;
  }

  get frame() {
    return this.#shown?.sandbox?.frame;
  }

  /** That of the page on show. */
  get ticket() {
    return this.#shown?.ticket;
  }

  /** @param {import("./events.js").Port | undefined} served */
  follow(served) {
    const same = served?.rev === this.served?.rev;
    if (served && this.entry && served.entry !== this.entry) {
      this.#around.places.delete(this.#address);
    }
    this.served = served;
    this.entry = served?.entry ?? this.entry;
    if (!served) this.#end("stopped", { kind: "not_served" });
    else if (!same) this.#restart();
  }

  /** After a hang this goes back to the entry page, which the person has no other way to reach. */
  reload() {
    if (this.state === "hung") this.#around.places.delete(this.#address);
    this.#around.venue.retrySite();
    this.#restart();
  }

  #restart() {
    this.#failures = 0;
    if (!this.#suspended) this.#start();
  }

  /** Moves its links to the API's new token, and tries again if the old one was in the way. */
  tokenChanged() {
    for (const load of new Set([this.#shown, this.#latest])) load?.ticket?.lease?.renew();
    if (this.state === "error") this.#restart();
  }

  suspend() {
    if (this.served) this.#end("loading", { kind: "recovering" });
  }

  /** @param {boolean} caught */
  resume(caught) {
    if (!this.#suspended) return;
    const load = this.#start();
    if (!load || !caught) return;
    const text = "Restarted: a script in the same browser process stopped answering.";
    this.#record(load, [{ level: "info", text }]);
  }

  /** @param {Sandbox} sandbox */
  convict(sandbox) {
    const load = this.#latest;
    if (!this.#suspended) return;
    // Whatever was asked for since has yet to have its own chance.
    if (sandbox !== load?.sandbox || load.rev !== this.served?.rev) return this.resume(false);
    this.rev = load.rev;
    this.log.add([{ level: "error", text: "The page did not answer for 3 s, and was removed." }]);
    this.#report()?.outcome(load.rev, { state: "hung" });
    this.#end("hung", { kind: "hung" });
  }

  /**
   * @param {number} ms
   * @param {Trial} trial
   */
  async tryAlone(ms, trial) {
    const load = this.#suspended && this.#start(trial);
    if (!load) return true;
    const loading = within(load.life.signal);
    load.onLoaded = () => loading.abort();
    await sleep(TRIAL_LOAD_MS, loading.signal);
    await sleep(ms, load.life.signal);
    await load.sandbox?.answered();
    if (load.life.signal.aborted) return false;
    this.suspend();
    return true;
  }

  #report() {
    return this.#around.viewer().role === "host" ? this.#reporter : undefined;
  }

  /**
   * @param {State} state
   * @param {Reason} reason
   */
  #end(state, reason) {
    this.#shown?.life.abort();
    this.#latest?.life.abort();
    this.#shown = undefined;
    this.#become(state, reason);
  }

  /**
   * @param {State} state
   * @param {Reason} reason
   */
  #become(state, reason) {
    this.state = state;
    this.reason = reason;
    this.#suspended = reason.kind === "recovering";
    this.#around.changed();
  }

  /**
   * Begins to load the served rev, behind the page that is shown.
   * @param {Trial} [trial]
   */
  #start(trial) {
    if (!this.served || this.#around.signal.aborted) return undefined;
    this.#suspended = Boolean(trial);
    if (this.#latest !== this.#shown) this.#latest?.life.abort();
    /** @type {Load} */
    const load = { rev: this.served.rev, trial, life: within(this.#around.signal) };
    this.#latest = load;
    this.log = new Log(CONSOLE_LINES);
    this.state = "loading";
    this.reason = this.#shown ? undefined : { kind: trial ? "recovering" : "loading" };
    this.#around.changed();
    this.#open(load, this.served).catch((error) => {
      this.#fail(load, { kind: "failed", detail: asApiError(error).message });
    });
    return load;
  }

  /**
   * @param {Load} load
   * @param {import("./events.js").Port} served
   */
  async #open(load, served) {
    const { venue, stage, places } = this.#around;
    const { signal } = load.life;
    const onLinkEnd = () => load === this.#latest && this.#restart();
    const ticket = (load.ticket = await venue.admit(served, signal, onLinkEnd));
    await processEnded();
    if (signal.aborted) return;
    if (ticket.inTab && venue.fellBack) this.#record(load, [{ level: "warn", text: FELL_BACK }]);
    load.sandbox = new Sandbox(stage, signal, {
      url: ticket.url,
      title: `Preview of sandbox:${this.port}. ${tipOf(ticket.inTab)}`,
      party: this,
      trial: load.trial,
      start: async () => {
        const rev = await ticket.rev;
        after(SHOW_UNLOADED_MS, signal, () => this.#shown || this.#show(load));
        return { type: "start", place: places.get(this.#address), rev };
      },
      onMessage: (message) => this.#hear(load, message),
      onRefused: () => this.#refused(load),
    });
    await ticket.rev;
    after(FIRST_PATIENCE_MS * 2 ** this.#failures, signal, () => this.#losePatience(load));
  }

  /** @param {Load} load */
  #losePatience(load) {
    if (load !== this.#latest || this.state !== "loading") return;
    if (load.sandbox?.running) return this.#show(load);
    this.#failures++;
    this.#start();
  }

  /** @param {Load} load */
  #refused(load) {
    const { venue, viewer } = this.#around;
    if (load.ticket?.inTab) {
      this.#fail(load, { kind: venue.fellBack ? "both_refused" : "tab_refused" });
    } else if (venue.fallBack()) {
      this.#start();
    } else {
      this.#fail(load, { kind: "site_refused", detail: viewer().preview_origin });
    }
  }

  /**
   * Says why `load` failed, and tries again later. An earlier rev that is on show stays.
   * @param {Load} load
   * @param {Reason} reason
   */
  async #fail(load, reason) {
    if (load.life.signal.aborted || load !== this.#latest) return;
    load.life.abort();
    if (this.#shown === load) this.#shown = undefined;
    this.#become("error", reason);
    await backOff(++this.#failures, this.#around.signal, RETRY_MS);
    if (load !== this.#latest || this.state !== "error") return;
    this.#around.venue.retrySite();
    this.#start();
  }

  /**
   * @param {Load} load
   * @param {import("../protocol.js").FromRelay} message
   */
  #hear(load, message) {
    if (message.type === "entries") this.#record(load, message.entries);
    if (message.type === "place") {
      load.place = message.place;
      this.#keepPlace();
    }
    if (load !== this.#latest) return;
    if (message.type === "loaded") this.#loaded(load, message.ms);
    if (message.type === "stopped") {
      this.rev = load.rev;
      this.#around.places.delete(this.#address);
      this.#report()?.outcome(load.rev, { state: "stopped" });
      this.#end("stopped", { kind: "navigated" });
    }
  }

  /**
   * @param {Load} load
   * @param {import("../protocol.js").Entry[]} entries
   */
  #record(load, entries) {
    this.#report()?.entries(load.rev, entries);
    if (load !== this.#latest) return;
    this.log.add(entries);
    this.#logChanged();
  }

  /**
   * @param {Load} load
   * @param {number} ms
   */
  async #loaded(load, ms) {
    if (this.state === "ready") return;
    this.#failures = 0;
    load.onLoaded?.();
    this.#report()?.outcome(load.rev, { state: "ready", load_ms: Math.round(ms) });
    if (this.#shown && this.#shown !== load) await painted();
    if (load.life.signal.aborted || load !== this.#latest) return;
    if (!this.#suspended) this.state = "ready";
    this.#show(load);
  }

  #keepPlace() {
    if (this.#shown?.place) this.#around.places.set(this.#address, this.#shown.place);
  }

  /** @param {Load} load */
  #show(load) {
    const old = this.#shown;
    const hadFocus = this.frame && this.frame === this.#around.focused();
    this.#shown = load;
    this.rev = load.rev;
    this.reason = undefined;
    this.#keepPlace();
    if (old !== load) old?.life.abort();
    this.#around.changed();
    if (hadFocus) this.frame?.focus();
  }
}
