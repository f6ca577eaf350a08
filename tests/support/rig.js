import { after, before, describe } from "node:test";

import { browsers, launchBrowser } from "./browsers.js";
import { startPlainServer } from "./plain-server.js";
import { openProject } from "./ports.js";
import { PreviewTab, startTrustedPage } from "./preview.js";
import { servers, startSaferoom } from "./saferoom.js";
import { until } from "./wait.js";

/** A browser with Saferoom, a plain server and a stand-in for a CDN to show apps from. */
class Rig {
  async start(name, server) {
    this.trusted = await startTrustedPage();
    this.plain = await startPlainServer();
    this.cdn = await startPlainServer({}, { "access-control-allow-origin": "*" });
    const settings = { trusted_origins: this.trusted.origin, "preview.cdns": this.cdn.origin };
    this.saferoom = await startSaferoom({ server, settings });
    this.browser = await launchBrowser(name);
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
    const tab = new PreviewTab(this.page);
    if (this.page.url() !== `${this.trusted.origin}/`) await this.page.goto(this.trusted.origin);
    await tab.start(url, options);
    return tab;
  }

  /** Opens a URL in the tab itself. Does not wait for a page, which may be quick to leave. */
  async open(url) {
    await this.page.evaluate((to) => {
      window.results = [];
      setTimeout(() => (location.href = to));
    }, url);
  }

  async openPlain(files, entry = "") {
    this.plain.files = files;
    await this.open(`${this.plain.origin}/${entry}`);
  }

  /** Waits for the nth value that an app has given to done(). */
  async result(nth = 1, timeout = 8000) {
    const read = () => this.page.evaluate((index) => window.results[index], nth - 1);
    return JSON.parse(await until(read, { what: `result ${nth}`, every: 10, timeout }));
  }
}

/** Declares a suite for each browser. The web servers take turns, to keep the whole short. */
export function inEachBrowser(declare) {
  for (const [index, name] of browsers.entries()) {
    const server = servers[index % servers.length];
    describe(`${name}, ${server}`, () => {
      const rig = new Rig();
      before(() => rig.start(name, server));
      after(() => rig.stop());
      declare(rig, name);
    });
  }
}
