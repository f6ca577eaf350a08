import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { before } from "node:test";

import { launchBrowser } from "./browsers.js";
import { startPlainServer } from "./plain-server.js";
import { openProject } from "./ports.js";
import { PreviewTab, startTrustedPage } from "./preview.js";
import { makeFolder, servers, startSaferoom } from "./saferoom.js";
import { sideBySide } from "./side-by-side.js";
import { until } from "./wait.js";

/** The ways in which the embed element shows a port. */
export const WAYS = ["url", "sync", "tab"];

/**
 * Whether a test is in this run. A whole run has all, and any other one in `every`, chosen so that
 * neighbours in each of `indexes` take turns.
 */
export function takesTurn(every, ...indexes) {
  const sum = indexes.reduce((total, index) => total + index, 0);
  return Boolean(process.env.SAFEROOM_ALL) || sum % every === 0;
}

/** A browser with Saferoom, a plain server and a stand-in for a CDN to show apps from. */
class Rig {
  constructor(name, server) {
    Object.assign(this, { name, server });
  }

  async start() {
    this.trusted = await startTrustedPage();
    this.plain = await startPlainServer();
    this.cdn = await startPlainServer({}, { "access-control-allow-origin": "*" });
    const settings = { trusted_origins: this.trusted.origin, "preview.cdns": this.cdn.origin };
    await Promise.all([
      startSaferoom({ server: this.server, settings }).then((room) => (this.saferoom = room)),
      launchBrowser(this.name).then((browser) => (this.browser = browser)),
    ]);
  }

  /** Each suite has a tab of its own. */
  async openTab() {
    await this.page?.close();
    this.page = await this.browser.newPage();
    await this.page.setViewport({ width: 800, height: 600 });
    await this.page.evaluateOnNewDocument(() => {
      if (window !== top) return;
      window.results = [];
      addEventListener("message", ({ data }) => data?.result && window.results.push(data.result));
    });
  }

  async stop() {
    await this.browser?.close();
    await Promise.all([this.trusted, this.plain, this.cdn].map((site) => site?.close()));
    await this.saferoom?.stop();
    if (this.downloads) await rm(this.downloads, { recursive: true });
  }

  /** Gives a link to a new port, with its `project`. */
  async serve(files, order) {
    const project = await openProject(this.saferoom.api, files);
    await project.serve(order);
    return { ...(await project.link()), project };
  }

  /** Gives a link to one file. */
  async link(content, path = "page.html") {
    const project = await openProject(this.saferoom.api, { [path]: content });
    return project.ok("POST", "/links", { path });
  }

  /** Starts a link in the trusted page, as the embed element would, and gives the PreviewTab. */
  async embed({ url }, options) {
    const tab = await this.#trustedTab();
    await tab.start(url, options);
    return tab;
  }

  /** Embeds an app in one of WAYS. The tab has the `project`, if a server takes part. */
  async show(way, files, { entry, include, ...options } = {}) {
    if (way === "tab") {
      const url = await this.#make("inTabPage", (blob) => URL.createObjectURL(blob));
      return this.embed({ url }, { ...options, files, entry });
    }
    const link = await this.serve(files, { entry, include });
    const tab = await this.embed(link, { ...options, ...(way === "sync" && { files, entry }) });
    return Object.assign(tab, { project: link.project, link });
  }

  /** Saves an app's download, and opens it from disk. */
  async openDownload(files, entry) {
    await (await this.#trustedTab()).hold(files, entry);
    const file = path.join((this.downloads ??= await makeFolder()), "app.html");
    await writeFile(file, await this.#make("downloadPage", (blob) => blob.text()));
    await this.page.goto(`file://${file}`, { waitUntil: "domcontentloaded" });
  }

  async #trustedTab() {
    const url = `${this.trusted.origin}/`;
    const isThere = (url) => location.href === url && document.readyState === "complete";
    // Not `goto`, which in Firefox waits for ever on a frame whose end Puppeteer has missed.
    if (this.page.url() !== url) await this.open(url);
    await until(() => this.page.evaluate(isThere, url), { every: 10 });
    return new PreviewTab(this.page);
  }

  /** Calls a function of web/in-tab/pages.js in the trusted page, and `use` on its Blob. */
  async #make(name, use) {
    const { api, app_origin } = this.saferoom;
    this.session ??= await (await openProject(api, { a: "" })).ok("POST", "/viewer-session", {});
    const given = [app_origin, this.session.in_tab_policy].map((text) => JSON.stringify(text));
    await this.#trustedTab();
    const make = `(pages) => pages.${name}(${given}, window.rev)`;
    return this.page.evaluate(`import("/web/in-tab/pages.js").then(${make}).then(${use})`);
  }

  /** Opens a URL in the tab itself. Does not wait for a page, which may be quick to leave. */
  async open(url) {
    await this.page.evaluate((to) => {
      // What this document still hears belongs to the test before.
      window.results = { push() {} };
      setTimeout(() => (location.href = to));
    }, url);
  }

  async openPlain(files, entry = "") {
    this.plain.files = files;
    await this.open(`${this.plain.origin}/${entry}`);
  }

  /** Waits for the nth value that an app has given to done(). */
  async result(nth = 1) {
    const read = () => this.page.evaluate((index) => window.results[index], nth - 1);
    return JSON.parse(await until(read, { what: `result ${nth}`, every: 10 }));
  }
}

const declare = sideBySide((name, server) => new Rig(name, server));

/** Declares a suite for each browser. The web servers take turns, to keep the whole short. */
export function inEachBrowser(title, suite) {
  const serverOf = (index) => servers[index % servers.length];
  declare(title, serverOf, (rig, ...rest) => {
    before(() => rig.openTab());
    suite(rig, ...rest);
  });
}
