/** The <saferoom-preview> element: its attributes, its events and its life in a page. */
import { setAttribute } from "./dom.js";
import { describe } from "./notices.js";
import { Session } from "./session.js";
import { View } from "./view.js";

const INPUTS = ["api", "project", "port", "token", "delivery"];
const FIX_REQUEST = "Fix the errors in the preview console";
const HIGHEST_PORT = 65535;

/** @typedef {import("./notices.js").Reason} Reason */

export class SaferoomPreview extends HTMLElement {
  static observedAttributes = [...INPUTS, "no-fallback"];

  #root = this.attachShadow({ mode: "open" });
  #view = new View(this.#root, {
    select: (port) => {
      this.#chosenPort = port;
      this.#render();
    },
    reload: () => this.reload(),
    send: () => this.#sendToAgent(),
  });
  /** @type {import("./preview.js").Surroundings["places"]} */
  #places = new Map();
  /** @type {Set<import("./shares.js").Share>} */
  #shared = new Set();
  /** @type {AbortController | undefined} */
  #mounted;
  /** @type {Session | undefined} */
  #session;
  /** @type {string[]} what the session was opened for: the project, then the rest */
  #target = [];
  /** @type {Reason} why there is no session */
  #idleReason = { kind: "connecting" };
  /** @type {number | undefined} */
  #chosenPort;

  get state() {
    return this.getAttribute("state");
  }

  get rev() {
    return Number(this.getAttribute("rev")) || null;
  }

  /** Loads the selected port afresh. */
  reload() {
    const preview = this.#selected();
    if (preview) preview.reload();
    else this.#session?.retry();
  }

  connectedCallback() {
    this.#adoptEarlyProperties();
    const { signal } = (this.#mounted = new AbortController());
    addEventListener("pagehide", () => this.#closeSession(), { signal });
    addEventListener("pageshow", () => this.#update(), { signal });
    this.attributeChangedCallback();
  }

  disconnectedCallback() {
    this.#mounted?.abort();
    this.#closeSession();
  }

  /** Attributes that are set together are read together. */
  attributeChangedCallback() {
    queueMicrotask(() => this.#update());
  }

  /** A property that was set before this script ran would hide its accessor. */
  #adoptEarlyProperties() {
    for (const name of INPUTS.filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  #update() {
    if (!this.isConnected) return;
    const [api, project, port, token, how] = INPUTS.map((name) => this.#read(name));
    const delivery = how.toLowerCase();
    const wishes = { sync: delivery === "sync", mayUseTab: !this.hasAttribute("no-fallback") };
    const target = [`${api} ${project}`, port, JSON.stringify(wishes)];
    const fault = findFault(api, project, port, delivery);
    if (target[0] !== this.#target[0]) this.#shared = new Set();
    if (String(target) !== String(this.#target) || fault || !token) this.#closeSession();
    this.#target = target;
    if (fault) this.#idleReason = { kind: "misconfigured", detail: fault };
    else if (!token) this.#idleReason = { kind: "no_token" };
    else if (this.#session) this.#session.setToken(token);
    else this.#openSession({ api, project, token, port: Number(port) || undefined }, wishes);
    this.#render();
  }

  /** @param {string} name */
  #read(name) {
    return this.getAttribute(name)?.trim() ?? "";
  }

  /**
   * @param {ConstructorParameters<typeof Session>[0]} target
   * @param {import("./venue.js").Wishes} wishes
   */
  #openSession(target, wishes) {
    this.#session = new Session(target, wishes, {
      shared: this.#shared,
      stage: this.#view.stage,
      focused: () => this.#root.activeElement,
      places: this.#places,
      changed: () => this.#render(),
      tokenExpiring: (expires_at) => this.#fire("saferoom-token-expiring", { expires_at }),
    });
  }

  #closeSession() {
    this.#session?.close();
    this.#session = undefined;
    this.#idleReason = { kind: "connecting" };
    this.#render();
  }

  #previews() {
    return [...(this.#session?.previews.values() ?? [])].sort((a, b) => a.port - b.port);
  }

  /** The person's choice. Until they make one, the port that was served first and still is. */
  #selected() {
    const previews = [...(this.#session?.previews.values() ?? [])];
    const chosen = previews.find(({ port }) => port === this.#chosenPort);
    return chosen ?? previews.find(({ served }) => served) ?? previews[0];
  }

  #render() {
    const session = this.#session;
    const selected = this.#selected();
    /** @type {Reason} */
    const idle = session ? (session.reason ?? { kind: "nothing_served" }) : this.#idleReason;
    this.#view.render({
      previews: this.#previews(),
      selected,
      reason: selected ? selected.reason : idle,
      offline: session?.offline ?? false,
      isHost: session?.viewer.role === "host",
      shares: session?.shares,
      project: this.#read("project"),
    });
    setAttribute(this, "rev", selected?.rev ?? null);
    setAttribute(this, "state", selected?.state ?? describe(idle).state);
  }

  #sendToAgent() {
    const preview = this.#selected();
    if (!preview) return;
    const errors = preview.log.lines.filter(({ level }) => level === "error");
    this.#fire("saferoom-send-to-agent", {
      text: FIX_REQUEST,
      port: preview.port,
      rev: preview.served?.rev ?? preview.rev,
      errors: structuredClone(errors),
    });
  }

  /**
   * @param {string} type
   * @param {object} detail
   */
  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

for (const name of INPUTS) {
  Object.defineProperty(SaferoomPreview.prototype, name, {
    get() {
      return this.getAttribute(name);
    },
    set(value) {
      setAttribute(this, name, value ?? null);
    },
  });
}

/**
 * @param {string} api
 * @param {string} project
 * @param {string} port
 * @param {string} delivery
 * @returns {string | undefined} what is wrong with the attributes
 */
function findFault(api, project, port, delivery) {
  if (api && !/^(https?:\/\/[^/\s]|\/)/i.test(api)) {
    return `The api attribute is "${api}". Give Saferoom's origin, such as https://app.example.com.`;
  }
  if (!project) return "Give the element a project attribute.";
  if (!["", "url", "sync"].includes(delivery)) {
    return `The delivery attribute is "${delivery}". Give url or sync.`;
  }
  if (port && !(/^[1-9]\d*$/.test(port) && Number(port) <= HIGHEST_PORT)) {
    return `The port attribute is "${port}". Give a number from 1 to ${HIGHEST_PORT}, or none.`;
  }
}
