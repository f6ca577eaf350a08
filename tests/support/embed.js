// A site that embeds <saferoom-preview>, and a person's view of the element in it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { browsers, launchBrowser } from "./browsers.js";
import { listen } from "./http.js";
import { servers, startSaferoom, top } from "./saferoom.js";
import { sideBySide } from "./side-by-side.js";
import { Project } from "./suite.js";
import { until } from "./wait.js";

const manual = readFileSync(path.join(top, "docs/embedding.md"), "utf8");
const [sitePolicy, tabPolicy] = [...manual.matchAll(/```csp\n(.*?)\n```/gs)].map(([, policy]) =>
  policy.replaceAll("\n", " "),
);

/** In an app's page, lets `Pane.inApp` run code there. */
const REMOTE = `<script>
addEventListener("message", async ({ data, source }) => {
  if (!data.run) return;
  const value = await Promise.resolve(data.run).then((code) => (0, eval)(code)).catch(String);
  source.postMessage({ id: data.id, value }, "*");
});
</script>`.replaceAll("\n", "");

/** A page that takes `Pane.inApp`. `body` starts on line 2. */
export const html = (body) => `<!doctype html><meta charset="utf-8">${REMOTE}\n${body}`;

/** The files of an app of one page. */
export const app = (heading, script = "") => ({
  "index.html": html(`<h1>${heading}</h1><script>${script}</script>`),
});

export const HEADING = 'document.querySelector("h1").textContent';

const ALL = Boolean(process.env.SAFEROOM_ALL);

const declare = sideBySide((name, server) =>
  Object.assign(new Rig(), {
    name,
    async start() {
      this.site = await startSite({ server });
      this.browser = await launchBrowser(name);
    },
    stop() {
      return Promise.all([this.browser?.close(), this.site?.stop()]);
    },
    slowTest(home, ...rest) {
      if (ALL || !browsers.includes(home) || home === name) test(...rest);
    },
    slowestTest(...rest) {
      if (ALL) test(...rest);
    },
  }),
);

/**
 * Declares `suite` for each browser, side by side, with a Rig that is ready when its tests run.
 * With `eachServer`, the web servers take turns, and under SAFEROOM_ALL every pair runs.
 * `rig.slowTest(home, title, body)` runs in the browser `home` alone, unless SAFEROOM_ALL is set,
 * and `rig.slowestTest(title, body)` only if it is.
 */
export function inEachBrowser(title, { eachServer }, suite) {
  for (let round = 0; round < (eachServer && ALL ? servers.length : 1); round++) {
    const serverOf = (index) => servers.at(eachServer ? (index + round) % servers.length : -1);
    declare(title, serverOf, suite);
  }
}

/** A `site` and a `browser`. */
export class Rig {
  constructor(site, browser) {
    Object.assign(this, { site, browser });
  }

  get saferoom() {
    return this.site.saferoom;
  }

  project() {
    return this.site.project();
  }

  open(t, options) {
    return this.site.open(t, this.browser, options);
  }

  /** Serves `files` in a new project, and waits until a new page shows them. */
  async show(t, files, attributes, options) {
    const project = this.project();
    await project.serve(files);
    const embedder = await this.open(t, options);
    const pane = await embedder.mount(project, attributes);
    await pane.reaches("ready", 1);
    return { project, embedder, pane };
  }
}

/** Starts Saferoom, and a trusted site whose pages have the CSP that the manual gives. */
export async function startSite({ server = servers.at(-1), settings } = {}) {
  const web = await listen((request, response) => {
    const { policy, markup } = Object.fromEntries(new URL(request.url, "http://x").searchParams);
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (policy) response.setHeader("content-security-policy", policy);
    response.end(`<!doctype html><meta name="viewport" content="width=device-width">${markup}`);
  });
  const trusted_origins = `http://localhost:${web.port},http://127.0.0.1:${web.port}`;
  const saferoom = await startSaferoom({ server, settings: { trusted_origins, ...settings } });
  return {
    saferoom,
    project: () => new AgentsProject(saferoom.api),
    stop: () => Promise.all([web.close(), saferoom.stop()]),

    /**
     * Opens a page in a window of its own, or with `tab` in the current one. It closes after the
     * test `t`, which fails if the page broke its CSP or threw. `allowsTab` picks the manual's CSP
     * for previews that run in the tab, and `frames` stands in for the preview site in either.
     */
    async open(t, browser, options = {}) {
      const { host = "localhost", api = saferoom.app_origin, markup = "", tab } = options;
      const policy = (options.allowsTab ? tabPolicy : sitePolicy)
        .replaceAll("https://app.example.com", api)
        .replace("https://example-preview.net", options.frames ?? saferoom.preview_origin);
      const script = `<script type="module" src="${api}/static/saferoom.js"></script>`;
      const query = new URLSearchParams({ policy, markup: script + markup });
      const page = await browser.newPage(tab ? {} : { type: "window" });
      await page.evaluateOnNewDocument(observe);
      await page.goto(`http://${host}:${web.port}/?${query}`);
      t.after(async () => {
        if (page.isClosed()) return;
        const faults = await page.evaluate(() => window.faults);
        await page.close();
        assert.deepEqual(faults, []);
      });
      return new Embedder(page, api);
    },
  };
}

/** Runs in the embedder's page, and notes what the tests ask about. */
function observe() {
  if (window !== top) return;
  const [faults, fired, warnings] = [[], [], []];
  Object.assign(window, { faults, fired, warnings });
  console.warn = (text) => warnings.push(text);
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
    if (!blockedURI.endsWith("/favicon.ico")) faults.push(effectiveDirective);
  });
  for (const type of ["saferoom-token-expiring", "saferoom-send-to-agent"]) {
    addEventListener(type, ({ detail }) => fired.push({ type, detail }));
  }
}

/** A project, as its agent works on it. */
class AgentsProject extends Project {
  /** Writes `files` in the port's own folder, and gives the rev that this makes, if any. */
  async write(files, port = 5173) {
    const inFolder = Object.entries(files).map(([name, text]) => [`${port}/${name}`, text]);
    const { previews } = await this.api.write(this.name, Object.fromEntries(inFolder));
    return previews?.[0]?.rev;
  }

  async serve(files, port = 5173, options = { wait_ms: 0 }) {
    await this.write(files, port);
    return this.ok("PUT", `/ports/${port}`, { dir: String(port), ...options });
  }

  token(role = "host", ttl = 600) {
    return this.ok("POST", "/viewer-tokens", { role, ttl });
  }

  async state(port = 5173) {
    return (await this.ok("GET", `/ports/${port}`)).state;
  }

  async logs(port = 5173) {
    return (await this.ok("GET", `/ports/${port}/logs`)).entries;
  }

  /** Waits until the agent can read an entry with this text, and gives it. */
  hears(text, port = 5173) {
    const find = async () => (await this.logs(port)).find((entry) => entry.text.includes(text));
    return until(find, { what: `"${text}" in the logs of ${port}` });
  }
}

class Embedder {
  #panes = 0;

  constructor(page, api) {
    this.page = page;
    this.api = api;
  }

  /** Adds an element, with a new host token unless `attributes` has a token. */
  async mount(project, attributes = {}) {
    const id = `pane-${++this.#panes}`;
    const token = attributes.token ?? (await project.token()).token;
    await this.page.evaluate(
      (all) => {
        const element = document.createElement("saferoom-preview");
        for (const [name, value] of Object.entries(all)) element.setAttribute(name, value);
        const states = (element.states = []);
        new MutationObserver((changes) => {
          states.push(...changes.slice(1).map(({ oldValue }) => oldValue), element.state);
        }).observe(element, { attributeFilter: ["state"], attributeOldValue: true });
        element.style.height = "280px";
        document.body.append(element);
      },
      { id, api: this.api, project: project.name, token, ...attributes },
    );
    return this.find(`#${id}`);
  }

  async find(selector) {
    return new Pane(await this.page.$(selector));
  }

  /** The details of the element's events of this type. */
  async fired(type) {
    const all = await this.page.evaluate(() => window.fired);
    return all.filter((event) => event.type === type).map(({ detail }) => detail);
  }

  /** Moves the page's clock, as a suspended machine finds it on waking. The server's stays. */
  skip(seconds) {
    return this.page.evaluate((ms) => {
      const now = Date.now;
      Date.now = () => now() + ms;
    }, seconds * 1000);
  }

  /** Gives the CSP violations and errors so far, which then do not fail the test. */
  takeFaults() {
    return this.page.evaluate(() => window.faults.splice(0));
  }
}

class Pane {
  constructor(handle) {
    this.handle = handle;
  }

  evaluate(action, ...args) {
    return this.handle.evaluate(action, ...args);
  }

  set(name, value) {
    return this.evaluate((element, ...pair) => element.setAttribute(...pair), name, value);
  }

  /** Waits for these `state` and, if given, `rev` attributes. */
  async reaches(state, rev) {
    const check = async () => {
      const now = await this.evaluate((e) => [e.getAttribute("state"), e.getAttribute("rev")]);
      const said = `It is ${now}: ${await this.text(".notice")}`;
      assert.ok(now[0] === state && (rev === undefined || now[1] === String(rev)), said);
      return true;
    };
    await until(check, { what: `${state} ${rev ?? ""}` });
  }

  /** Every `state` that it has had. */
  states() {
    return this.evaluate((element) => element.states);
  }

  /** The text of each visible match in the element. */
  texts(selector) {
    return this.evaluate(
      (element, selector) =>
        [...element.shadowRoot.querySelectorAll(selector)]
          .filter((match) => match.checkVisibility())
          .map((match) => (match.role === "tab" ? match.textContent : match.innerText))
          .map((text) => text.replace(/\s+/g, " ").trim()),
      selector,
    );
  }

  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /** Waits until the matches have exactly these texts. */
  async shows(selector, expected) {
    const check = async () => !assert.deepEqual(await this.texts(selector), expected);
    await until(check, { what: `${selector} to be ${expected}` });
  }

  /** Clicks, with the mouse, the control whose text starts with `label`. */
  async press(label) {
    const control = await this.handle.evaluateHandle(
      (element, label) =>
        [...element.shadowRoot.querySelectorAll("button, a")].find(
          (match) => match.checkVisibility() && match.textContent.startsWith(label),
        ),
      label,
    );
    await control.click();
  }

  /** The URLs of its frames. */
  frames() {
    return this.evaluate((e) => [...e.shadowRoot.querySelectorAll("iframe")].map(({ src }) => src));
  }

  /** Evaluates `code` in the app that is on show, or in that of `port`. */
  inApp(code, port) {
    const selector = port ? `iframe[title*=":${port}."]` : "iframe:not([inert])";
    return this.evaluate(
      (element, selector, run) =>
        new Promise((resolve, reject) => {
          const id = Math.random();
          addEventListener("message", ({ data }) => data?.id === id && resolve(data.value));
          setTimeout(() => reject(new Error(`The app did not answer: ${run}`)), 10_000);
          element.shadowRoot.querySelector(selector).contentWindow[0].postMessage({ id, run }, "*");
        }),
      selector,
      code,
    );
  }
}
