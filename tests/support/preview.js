import { listen } from "./http.js";
import { until } from "./wait.js";

/** An empty page on loopback. Gives {origin, close}; start Saferoom with it in trusted_origins. */
export async function startTrustedPage() {
  const site = await listen((request, response) => {
    response.setHeader("content-type", "text/html");
    response.end('<!doctype html><link rel="icon" href="data:,"><body style="margin:0">');
  });
  return { origin: `http://localhost:${site.port}`, close: site.close };
}

/** Runs in the trusted page, and does there what the embed element does. */
function frameRelay(url, start, { width, height }) {
  const frame = document.createElement("iframe");
  const messages = (window.messages = []);
  window.onmessage = ({ source, data, ports: [port] }) => {
    if (source !== frame.contentWindow || data?.saferoom !== "hello") return;
    window.relay = port;
    port.onmessage = (event) => messages.push(event.data);
    port.postMessage({ type: "start", ...start });
  };
  frame.sandbox = "allow-scripts allow-same-origin";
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

  /** Frames a link's `url`, in place of any other. Does not wait for it. */
  start(url, { place, code, width = 800, height = 600 } = {}) {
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
      return await until(condition, { what, timeout: 4000 });
    } catch (error) {
      error.message += `\nThe relay sent: ${JSON.stringify(await this.messages()).slice(0, 4000)}`;
      throw error;
    }
  }
}
