/**
 * The app's frame, and the documents that pass through it.
 *
 * Our frame-src blocks every address outside the link. One on our own origin is a plain URL, from
 * a reload or a root-absolute navigation, and its real URL is loaded. Any other is an escape.
 */
import { allowance } from "../allowance.js";
import { SHELL_PATH } from "../protocol.js";
import { shell } from "../shell/shell.js";
import { checkEntry, checkPlace, isPath, isRoute, isSize } from "./checks.js";
import { noteEscape, notePage } from "./conduct.js";
import { Fitting } from "./fitting.js";
import * as rev from "./rev.js";

/** @typedef {import("../protocol.js").Place} Place */

// A document's hello, or the reason that it was blocked, can come just after its load event.
const HELLO_GRACE_MS = 300;
const ERROR_PAGE_MS = 50;
// Until then, nobody asks the server why a page has not come.
const USUAL_ARRIVAL_MS = 250;
const MAX_ROUTES = 200;

export class Stage {
  #outbox;
  #place;
  /** @type {string | undefined} */
  #code;
  /** @type {HTMLIFrameElement | undefined} */
  #frame;
  /** @type {Fitting | undefined} */
  #fitting;
  /** @type {MessagePort | undefined} the line to the current document's runtime */
  #runtime;
  /** @type {"coming" | "overdue" | "here"} how far a document without a runtime is */
  #arrival = "coming";
  /** @type {Place | undefined} */
  #scrollTo;
  /** @type {Place | undefined} where the document was sent, until its first word on where it is */
  #restoring;
  /** @type {Map<string, string>} the page behind each recent route, for going back */
  #pages = new Map();
  #pings = new Set();
  /** @type {string | undefined} the file that the frame is known to be on its way to */
  #awaited;
  /** A plain URL was blocked, and the browser's error page is about to take its place. */
  #isDiverted = false;
  #expectsLoad = false;
  #isProbing = false;
  #isRunning = false;
  /** Rises with each document, so that what was awaited for an earlier one is dropped. */
  #turn = 0;
  #startedAt = 0;
  #mayResize = allowance(50, 30);

  /**
   * @param {import("./outbox.js").Outbox} outbox
   * @param {Place} place
   * @param {string} [code] to run once the page has loaded
   */
  constructor(outbox, place, code) {
    this.#outbox = outbox;
    this.#place = place;
    this.#code = code;
    addEventListener("message", (event) => this.#onHello(event));
    addEventListener("resize", () => this.#fitting?.reset());
    addEventListener("securitypolicyviolation", (event) => {
      if (event.effectiveDirective === "frame-src") this.#onBlocked(event.blockedURI);
    });
    this.#openFrame();
  }

  /** @param {number} id */
  ping(id) {
    if (this.#runtime) {
      this.#pings.add(id);
      return this.#runtime.postMessage({ type: "ping", id });
    }
    const overdue = this.#arrival === "overdue" || undefined;
    this.#outbox.sendNow({ type: "pong", id, waiting: true, ...(overdue && { overdue }) });
    const isLate = performance.now() - this.#startedAt > USUAL_ARRIVAL_MS;
    if (this.#arrival === "coming" && isLate) this.#probe();
  }

  /** @param {string} text for the person, in place of the page */
  close(text) {
    this.#turn++;
    this.#expect("here");
    this.#frame = undefined;
    const notice = Object.assign(document.createElement("p"), { textContent: text });
    document.body.replaceChildren(notice);
  }

  /** A page that the server has sent and that says nothing is in a process that hangs. */
  async #probe() {
    if (this.#isProbing) return;
    const turn = this.#turn;
    this.#isProbing = true;
    const { isHtml } = await rev.lookUp(this.#awaited ?? this.#place.page);
    this.#isProbing = false;
    if (isHtml && turn === this.#turn) this.#arrival = "overdue";
  }

  /** @param {"coming" | "here"} arrival */
  #expect(arrival) {
    this.#expectsLoad = false;
    this.#runtime = undefined;
    this.#arrival = arrival;
    if (arrival === "coming") this.#startedAt = performance.now();
  }

  /** Readies for the document of the current place, and gives its URL. */
  #setOut() {
    this.#turn++;
    this.#expect("coming");
    this.#isDiverted = false;
    this.#awaited = this.#place.page;
    this.#scrollTo = this.#place;
    return rev.isBuilt() ? rev.root + SHELL_PATH : rev.urlOfPlace(this.#place);
  }

  #openFrame() {
    const frame = document.createElement("iframe");
    this.#frame = frame;
    this.#fitting = new Fitting(frame);
    frame.sandbox.add("allow-scripts");
    frame.title = this.#place.page;
    const url = this.#setOut();
    if (rev.isInTab) frame.srcdoc = `<script>(${shell})()</script>`;
    else frame.src = url;
    frame.onload = () => this.#onLoad();
    document.body.replaceChildren(frame);
    if (parent === window) frame.focus();
  }

  /** @param {MessageEvent} event */
  #onHello({ source, data, ports: [port, orders] }) {
    if (!port || source !== this.#frame?.contentWindow || data?.saferoom !== "hello") return;
    if (this.#runtime) this.#startedAt = performance.now();
    const reason = notePage(performance.now() - this.#startedAt);
    if (reason) return this.#stop(reason);
    this.#expectsLoad = true;
    this.#turn++;
    this.#runtime = port;
    this.#awaited = undefined;
    this.#fitting?.reset();
    if (orders && isRoute(data.route)) this.#place = this.#placeAt(data.route);
    // A frame in the tab reloads itself, and still has to be scrolled back.
    else if (orders) this.#scrollTo = this.#place;
    orders?.postMessage(rev.buildOrder(this.#place));
    if (this.#scrollTo) port.postMessage({ type: "scroll", place: this.#scrollTo });
    this.#restoring = this.#scrollTo;
    this.#scrollTo = undefined;
    this.#listen(port);
  }

  /**
   * A document's last lines can come after the next one's hello, and still count.
   * @param {MessagePort} port
   */
  #listen(port) {
    let hasLoaded = false;
    port.onmessage = ({ data }) => {
      const entry = data?.type === "entry" && checkEntry(data.entry);
      if (entry && this.#frame) this.#outbox.log(entry);
      if (entry || port !== this.#runtime) return;
      if (data?.type !== "loaded") return this.#receive(data);
      if (!hasLoaded) this.#onLoaded();
      hasLoaded = true;
    };
  }

  /** @param {any} message */
  #receive(message) {
    const type = message?.type;
    if (type === "place") {
      this.#moveTo(checkPlace(message.place));
    } else if (type === "size" && isSize(message.needed) && isSize(message.frame)) {
      if (this.#mayResize()) this.#fitting?.fit(message.needed, message.frame);
    } else if (type === "pong" && this.#pings.delete(message.id)) {
      this.#outbox.sendNow({ type, id: message.id });
    } else if (type === "opening" && isPath(message.page)) {
      this.#awaited = message.page;
    } else if (type === "visit" && rev.isInTab && isRoute(message.route)) {
      this.#place = this.#placeAt(message.route);
      this.#openFrame();
    } else if (type === "leaving") {
      this.#expect("coming");
    } else if (type === "ran" && this.#isRunning) {
      this.#isRunning = false;
      this.#outbox.send({ type, status: message.status === "ok" ? "ok" : "error" });
    }
  }

  /**
   * @param {string} route
   * @returns {Place}
   */
  #placeAt(route) {
    if (route === this.#place.route) return this.#place;
    const page = this.#pages.get(route.split("#")[0]) ?? rev.pageAt(route) ?? this.#place.page;
    return { page, route, x: 0, y: 0 };
  }

  /** @param {Place | undefined} place */
  #moveTo(place) {
    if (!place) return;
    // That first word left before the order to scroll arrived, and a quick next rev would keep it.
    if (this.#restoring?.page === place.page) place = { ...this.#restoring, route: place.route };
    this.#restoring = undefined;
    this.#place = place;
    if (this.#pages.size >= MAX_ROUTES) this.#pages.delete(this.#pages.keys().next().value ?? "");
    this.#pages.set(place.route.split("#")[0], place.page);
    this.#outbox.sendPlace(place);
  }

  #onLoaded() {
    const code = this.#code;
    this.#outbox.send({ type: "loaded", ms: Math.round(performance.now() - this.#startedAt) });
    if (code === undefined || !this.#runtime) return;
    this.#code = undefined;
    this.#isRunning = true;
    this.#outbox.send({ type: "running" });
    this.#runtime.postMessage({ type: "run", code });
  }

  /** A document that loads with no hello is a file of another kind, a notice, or an error page. */
  async #onLoad() {
    // Staying in this frame keeps the app's history.
    if (this.#isDiverted) return this.#frame?.contentWindow?.location.replace(this.#setOut());
    const hasGreeted = this.#expectsLoad;
    const turn = this.#turn;
    this.#expectsLoad = false;
    if (hasGreeted) return;
    await new Promise((resolve) => setTimeout(resolve, HELLO_GRACE_MS));
    if (turn !== this.#turn) return;
    const page = this.#awaited ?? this.#place.page;
    const { status } = await rev.lookUp(page);
    if (turn !== this.#turn || this.#runtime) return;
    if (status === 200 && !this.#awaited) return this.#putBack();
    if (status !== 200) {
      const why = status === 403 ? "its link has expired" : `status ${status || "unknown"}`;
      this.#outbox.log({ level: "error", text: `${page} did not load: ${why}.` });
    }
    this.#expect("here");
    this.#onLoaded();
  }

  /** @param {string} url */
  #onBlocked(url) {
    if (!this.#frame) return;
    const isPlain = rev.isPort && !rev.isInTab && url.startsWith(`${rev.origin}/`);
    if (!isPlain) return this.#putBack(url.startsWith(rev.origin) ? undefined : url);
    const route = url.slice(rev.origin.length);
    const isReload = route === this.#place.route.split("#")[0];
    if (!isReload) this.#place = this.#placeAt(route);
    // Firefox does not always load an error page.
    const turn = ++this.#turn;
    this.#expect("coming");
    this.#isDiverted = true;
    setTimeout(() => turn === this.#turn && this.#onLoad(), ERROR_PAGE_MS);
  }

  /** @param {string} [url] */
  #putBack(url) {
    const reason = noteEscape();
    if (reason) return this.#stop(reason);
    const text =
      `The page tried to navigate ${url ? `to ${url}` : "away"} and was put back: ` +
      "a preview cannot leave its own files.";
    this.#outbox.log({ level: "warn", text });
    this.#openFrame();
  }

  /** @param {string} text */
  #stop(text) {
    this.close(text);
    this.#outbox.log({ level: "error", text });
    this.#outbox.send({ type: "stopped" });
  }
}
