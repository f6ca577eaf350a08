// A person at the web pages.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import { until } from "./wait.js";

const axeSource = readFileSync(
  createRequire(import.meta.url).resolve("axe-core/axe.min.js"),
  "utf8",
);

/** Markup that would show itself, were it ever parsed: it has no slash, so it can name a file. */
export const HOSTILE = `"'><img src=x onerror=alert(1) class=planted>&amp;<script>`;

/** Asserts that axe-core finds nothing serious in a Puppeteer page. */
export async function assertAccessible(page) {
  await page.evaluate(`window.axe || void function () { ${axeSource} }()`);
  const found = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ iframes: false, resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  });
  assert.deepEqual(found, [], page.url());
}

export class Person {
  /** Uncaught errors, dialogs and breaches of the pages' policy. */
  mishaps = [];

  static async arrive(browser, origin) {
    const person = Object.assign(new Person(), { origin, page: await browser.newPage() });
    // Firefox looks for an icon by itself, and reports that a view's policy stopped it.
    const note = (text) => text.includes("/favicon.ico") || person.mishaps.push(text);
    person.page.on("pageerror", (error) => note(String(error)));
    person.page.on("dialog", (dialog) => dialog.accept(void note(`A dialog: ${dialog.type()}`)));
    await person.page.setViewport({ width: 1100, height: 800 });
    return person;
  }

  async open(url) {
    await this.page.goto(new URL(url, this.origin).href, { timeout: 60_000 });
    await this.find("main:not([aria-busy]) h1");
  }

  /** Gives the pages a new session, without the form. */
  async become(key) {
    if (!this.page.url().startsWith(this.origin)) await this.open("/login");
    const signIn = (body) =>
      fetch("/api/v1/session", { method: "POST", body }).then((r) => r.status);
    assert.equal(await this.page.evaluate(signIn, JSON.stringify({ key })), 201);
  }

  find(selector) {
    return until(() => this.page.$(selector), { what: selector });
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((each) => each.textContent));
  }

  /** Waits for text within `selector`. */
  async sees(text, selector = "body") {
    const check = async () => {
      const found = (await this.texts(selector)).join("\n");
      assert.ok(found.includes(text), found);
      return true;
    };
    await until(check, { what: `"${text}" in ${selector}` });
  }

  /** Waits until the texts of `selector` are exactly these. */
  async seesOnly(expected, selector) {
    await until(async () => !assert.deepEqual(await this.texts(selector), expected), {
      what: `${selector} to be ${expected}`,
    });
  }

  /**
   * Clicks the button or link with this label, in the dialog if one is open. It is found and
   * clicked in one step, as a live list may be drawn again at any moment.
   */
  async press(label) {
    const click = (wanted) => {
      const within = document.querySelector("dialog[open]") ?? document;
      const control = [...within.querySelectorAll("a, button")]
        .filter((each) => each.checkVisibility() && !each.closest("[aria-busy], [aria-disabled]"))
        .find((each) => [each.textContent, each.ariaLabel].includes(wanted));
      control?.click();
      return Boolean(control);
    };
    await until(() => this.page.evaluate(click, label), { what: `a control called "${label}"` });
  }

  async type(selector, text) {
    await (await this.find(selector)).type(text);
  }

  /** Waits for a frame whose address matches and whose text has `text`, and gives it. */
  frameWith(text, address) {
    const has = async (frame) =>
      address.test(frame.url()) &&
      (await frame.evaluate(() => document.body.textContent)).includes(text);
    return until(
      async () => {
        for (const frame of this.page.frames()) if (await has(frame)) return frame;
      },
      { what: `a frame with "${text}"` },
    );
  }

  /** Asserts that no text on the page became markup, and that nothing has gone wrong. */
  async assertUnharmed() {
    assert.deepEqual(await this.texts(".planted, main script"), []);
    assert.deepEqual(this.mishaps.splice(0), []);
  }
}
