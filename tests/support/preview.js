import { readFile } from "node:fs/promises";
import path from "node:path";

import { listen } from "./http.js";
import { top } from "./saferoom.js";
import { until } from "./wait.js";

/** An empty page on loopback. Gives {origin, close}; start Saferoom with it in trusted_origins. */
export async function startTrustedPage() {
  const site = await listen(async (request, response) => {
    if (["/web/in-tab/pages.js", "/web/protocol.js"].includes(request.url)) {
      response.setHeader("content-type", "text/javascript");
      return response.end(await readFile(path.join(top, request.url)));
    }
    response.setHeader("content-type", "text/html");
    response.end('<!doctype html><link rel="icon" href="data:,"><body style="margin:0">');
  });
  return { origin: `http://localhost:${site.port}`, close: site.close };
}

/** Runs in the trusted page, and leaves a Rev in `window.rev`. */
function holdRev(entry, encoded) {
  const decode = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  const files = new Map(encoded.map(([name, text]) => [name, decode(text)]));
  window.rev = entry ? { entry, files } : undefined;
}

/** Runs in the trusted page, and does there what the embed element does. */
function frameRelay(url, start, { width, height }) {
  const frame = document.createElement("iframe");
  const messages = (window.messages = []);
  window.onmessage = ({ source, data, ports: [port] }) => {
    if (source !== frame.contentWindow || data?.saferoom !== "hello") return;
    window.relay = port;
    port.onmessage = (event) => messages.push(event.data);
    port.postMessage({ type: "start", ...start, rev: window.rev });
  };
  frame.sandbox = url.startsWith("blob:") ? "allow-scripts" : "allow-scripts allow-same-origin";
  frame.style = `display:block;border:0;width:${width}px;height:${height}px`;
  frame.src = `${url}#embed`;
  window.results = [];
  document.body.replaceChildren(frame);
}

/** A tab on the trusted page, which shows one relay at a time and keeps its messages. */
export class PreviewTab {
  /** `origin` is that of startTrustedPage(), and must be among trusted_origins. */
  static async open(browser, origin) {
    const page = await browser.newPage();
    await page.goto(origin);
    return new PreviewTab(page);
  }

  constructor(page) {
    this.page = page;
  }

  hold(files, entry = "index.html") {
    const encode = ([name, content]) => [name, Buffer.from(content).toString("base64")];
    return this.page.evaluate(holdRev, files ? entry : "", Object.entries(files ?? {}).map(encode));
  }

  /**
   * Frames a link's `url`, in place of any other. Does not wait for it. With `files`, which are
   * {path: string or Buffer}, the relay builds its pages from them.
   */
  async start(url, { place, code, files, entry, width = 800, height = 600 } = {}) {
    await this.hold(files, entry);
    return this.page.evaluate(frameRelay, url, { place, code }, { width, height });
  }

  /** The same, and waits for `loaded`. */
  async show(url, options) {
    await this.start(url, options);
    await this.message("loaded");
    return this;
  }

  send(message) {
    return this.page.evaluate((sent) => window.relay.postMessage(sent), message);
  }

  /** All from the relay so far, or those of one type. */
  async messages(type) {
    const all = JSON.parse(await this.page.evaluate(() => JSON.stringify(window.messages)));
    return all.filter((message) => !type || message.type === type);
  }

  /** Waits for the nth message of a type. */
  message(type, nth = 1) {
    return this.#until(`${type} ${nth}`, async () => (await this.messages(type))[nth - 1]);
  }

  async entries() {
    return (await this.messages("entries")).flatMap((message) => message.entries);
  }

  /** Waits for an entry whose text matches. */
  entry(pattern) {
    const find = async () => (await this.entries()).find(({ text }) => pattern.test(text));
    return this.#until(pattern, find);
  }

  /** The app's current frame, as a Puppeteer Frame. */
  app() {
    return until(() => this.page.mainFrame().childFrames().at(-1).childFrames().at(-1));
  }

  close() {
    return this.page.close();
  }

  async #until(what, condition) {
    try {
      return await until(condition, { what });
    } catch (error) {
      error.message += `\nThe relay sent: ${JSON.stringify(await this.messages()).slice(0, 4000)}`;
      throw error;
    }
  }
}
