/** All that the element draws. */
import { ConsolePanel } from "./console-panel.js";
import { element, icon, setAttribute, setText } from "./dom.js";
import { describe, tipOf } from "./notices.js";
import { SharePanel } from "./share-panel.js";
import css from "./style.css";
import { Tabs } from "./tabs.js";

// A constructed sheet is not inline style, so the embedder's CSP need not allow that.
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/**
 * @typedef {import("./preview.js").Preview} Preview
 * @typedef {object} Picture
 * @property {Preview[]} previews
 * @property {Preview} [selected]
 * @property {import("./notices.js").Reason} [reason] why there is no page, or not the latest
 * @property {boolean} offline
 * @property {boolean} isHost
 * @property {import("./shares.js").Shares} [shares]
 * @property {string} project
 */

/** @param {Picture} picture */
function bannerText({ offline, selected, reason }) {
  if (!selected) return "";
  if (offline) return "Reconnecting… This preview may be out of date.";
  const error = selected.frame && reason ? describe(reason).advice : selected.served?.error;
  return error ? `The latest change is not shown. ${error}` : "";
}

export class View {
  #tabs;
  #console;
  #reload = element(
    "button",
    { class: "action", title: "Reload the preview" },
    ...[icon("reload"), element("span", {}, "Reload")],
  );
  #open = element(
    "a",
    { class: "action", title: "Open in a new tab", target: "_blank", rel: "noopener noreferrer" },
    ...[icon("open"), element("span", {}, "Open")],
  );
  #where = element("span", { class: "venue", role: "img" }, icon("shield"), element("span"));
  #share = new SharePanel();
  #banner = element("p", { class: "banner", role: "status" });
  #title = element("strong");
  #advice = element("p");
  #retry = element("button", { class: "plain" });
  #notice = element(
    "div",
    { class: "notice", part: "notice", role: "status" },
    ...[element("span", { class: "mark" }), this.#title, this.#advice, this.#retry],
  );
  #bar;
  stage = element("div", { id: "stage", role: "tabpanel", "aria-label": "Preview" }, this.#notice);

  /**
   * @param {ShadowRoot} root
   * @param {{select: (port: number) => void, reload: () => void, send: () => void}} actions
   */
  constructor(root, { select, reload, send }) {
    this.#tabs = new Tabs(select);
    this.#console = new ConsolePanel(send);
    this.#bar = element("div", { class: "bar top", part: "toolbar" });
    this.#bar.append(this.#tabs.root, this.#where, this.#reload, this.#open);
    this.#bar.append(this.#share.button, this.#share.root);
    this.#reload.addEventListener("click", reload);
    this.#retry.addEventListener("click", reload);
    root.adoptedStyleSheets = [sheet];
    root.append(
      element("div", { class: "pane" }, this.#bar, this.#banner, this.stage, this.#console.root),
    );
  }

  /** @param {Picture} picture */
  render(picture) {
    const { previews, selected, reason, isHost, shares, project } = picture;
    this.#bar.hidden = !selected;
    this.#tabs.render(previews, selected);
    this.#reload.disabled = !selected?.served;
    setAttribute(this.#open, "href", selected?.ticket?.lease?.url ?? null);
    this.#share.render(shares && selected?.served && { shares, served: selected.served, project });
    this.#renderVenue(selected?.ticket);
    setText(this.#banner, bannerText(picture));
    for (const frame of this.stage.querySelectorAll("iframe")) {
      frame.inert = frame !== selected?.frame;
    }
    this.#renderNotice(selected?.frame ? undefined : reason);
    this.#console.render(selected?.entry ? selected.log : undefined, isHost);
  }

  /** @param {import("./venue.js").Ticket | undefined} ticket */
  #renderVenue(ticket) {
    this.#where.hidden = !ticket;
    if (!ticket) return;
    const tip = tipOf(ticket.inTab);
    for (const name of ["title", "aria-label"]) setAttribute(this.#where, name, tip);
    setText(this.#where.children[1], ticket.inTab ? "In this tab" : "");
  }

  /** @param {Picture["reason"]} reason */
  #renderNotice(reason) {
    this.#notice.hidden = !reason;
    if (!reason) return;
    const { state, title, advice, action } = describe(reason);
    setAttribute(this.#notice, "data-state", state);
    setText(this.#title, title);
    setText(this.#advice, advice);
    setText(this.#retry, action ?? "");
    this.#retry.hidden = !action;
  }
}
