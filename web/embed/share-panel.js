/** The Share button and its panel. */
import { element, icon, setAttribute, setText } from "./dom.js";

const LIFETIMES = { "10 minutes": 600, "1 hour": 3600, "24 hours": 86_400 };
const TIME = new Intl.DateTimeFormat([], { weekday: "short", hour: "numeric", minute: "2-digit" });
const KEEP_DOWNLOAD_MS = 60_000;

/**
 * @typedef {import("./shares.js").Share} Share
 * @typedef {import("./shares.js").Shares} Shares
 * @typedef {import("./events.js").Port} Port
 * @typedef {{shares: Shares, served: Port, project: string}} Subject
 */

/** @param {Share} share */
function describeShare({ port, rev, expires_at }) {
  return `sandbox:${port}, rev ${rev}, until ${TIME.format(new Date(expires_at))}`;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

export class SharePanel {
  button = element(
    "button",
    { class: "action", part: "share", title: "Share this rev", "aria-expanded": "false" },
    ...[icon("share"), element("span", {}, "Share")],
  );
  #title = element("strong");
  #lifetime = element(
    "select",
    { "aria-label": "The link's life" },
    ...Object.entries(LIFETIMES).map(([label, ttl]) => new Option(label, String(ttl))),
  );
  #create = element("button", { class: "primary" }, "Create link");
  #download = element("button", { class: "plain" }, "Download");
  #links = element("div");
  #problem = element("p", { class: "problem", role: "alert" });
  root = element(
    "div",
    { class: "share", role: "dialog", "aria-label": "Share", tabindex: "-1", hidden: "" },
    this.#title,
    element("p", {}, "Anyone with a link can run this rev, until it expires or you revoke it."),
    element("div", { class: "row" }, this.#lifetime, this.#create),
    this.#links,
    element(
      "div",
      { class: "row offline" },
      element("p", {}, "One HTML file that runs offline, still in a sandbox."),
      this.#download,
    ),
    this.#problem,
  );

  /** @type {Subject | undefined} */
  #subject;
  /** @type {Map<Share, HTMLElement>} */
  #rows = new Map();

  constructor() {
    this.#lifetime.value = String(LIFETIMES["1 hour"]);
    this.button.addEventListener("click", () => this.#setOpen(this.root.hidden));
    for (const target of [this.button, this.root]) {
      // Focus reaches its next holder only after this event.
      target.addEventListener("focusout", () => setTimeout(() => this.#closeIfLeft()));
      target.addEventListener("keydown", (event) => {
        if (/** @type {KeyboardEvent} */ (event).key !== "Escape") return;
        this.#setOpen(false);
        this.button.focus();
      });
    }
    this.#act(this.#create, ({ shares, served }) => {
      return shares.create(served, Number(this.#lifetime.value));
    });
    this.#act(this.#download, async ({ shares, served, project }) => {
      save(await shares.download(served), `${project}-${served.port}-rev-${served.rev}.html`);
    });
  }

  /** @param {Subject | undefined} subject */
  render(subject) {
    this.#subject = subject;
    this.button.disabled = !subject;
    if (!subject) return this.#setOpen(false);
    if (this.root.hidden) return;
    setText(this.#title, `Share rev ${subject.served.rev}`);
    const { live } = subject.shares;
    for (const [share, row] of this.#rows) {
      if (live.includes(share)) continue;
      row.remove();
      this.#rows.delete(share);
    }
    live.forEach((share, index) => {
      const row = this.#rows.get(share) ?? this.#addRow(share, index);
      setText(row.children[1], describeShare(share));
    });
  }

  #closeIfLeft() {
    const { activeElement } = /** @type {ShadowRoot} */ (this.root.getRootNode());
    if (activeElement !== this.button && !this.root.contains(activeElement)) this.#setOpen(false);
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.root.hidden = !open;
    setAttribute(this.button, "aria-expanded", open);
    setText(this.#problem, "");
    if (open) this.render(this.#subject);
  }

  /**
   * Has `button` do `work`, once at a time, and shows why if that fails.
   * @param {HTMLButtonElement} button
   * @param {(subject: Subject) => Promise<unknown>} work
   */
  #act(button, work) {
    button.addEventListener("click", async () => {
      if (!this.#subject || button.hasAttribute("aria-disabled")) return;
      setAttribute(button, "aria-disabled", true);
      setText(this.#problem, "");
      await work(this.#subject).catch((error) => setText(this.#problem, error.message));
      setAttribute(button, "aria-disabled", null);
      this.render(this.#subject);
    });
  }

  /**
   * @param {Share} share
   * @param {number} index
   */
  #addRow(share, index) {
    const field = element("input", { readonly: "", value: share.url, "aria-label": "Link" });
    const copy = element("button", { class: "plain" }, "Copy");
    const revoke = element("button", { class: "plain" }, "Revoke");
    const controls = element("div", { class: "row" }, field, copy, revoke);
    const row = element("div", { class: "link" }, controls, element("p"));
    field.addEventListener("focus", () => field.select());
    copy.addEventListener("blur", () => setText(copy, "Copy"));
    this.#act(copy, async () => {
      await navigator.clipboard.writeText(share.url);
      setText(copy, "Copied");
    });
    this.#act(revoke, async ({ shares }) => {
      await shares.revoke(share);
      this.#create.focus();
    });
    this.#rows.set(share, row);
    return this.#links.insertBefore(row, this.#links.children[index] ?? null);
  }
}
