import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { pageWith, placeOf, showIn, textsOf, typeIn, waysIn } from "../../support/apps.js";
import { inEachBrowser } from "../../support/rig.js";
import { until } from "../../support/wait.js";

/** These run in a preview and on a plain server, and must give the same result in both. */
const SAME_AS_PLAIN = {
  storage() {
    const seen = [localStorage.getItem("a"), localStorage.a, localStorage instanceof Storage];
    localStorage.setItem("a", 1);
    localStorage.b = { toString: () => "two" };
    localStorage.setItem("__proto__", null);
    sessionStorage.setItem("getItem", "shadow");
    seen.push(localStorage.a, localStorage.getItem("b"), localStorage.getItem("__proto__"));
    localStorage.removeItem("__proto__");
    seen.push(Object.entries(localStorage).sort(), "a" in localStorage, localStorage.length);
    delete localStorage.a;
    seen.push(localStorage.key(0), localStorage.key(1), JSON.stringify(localStorage));
    seen.push(Storage.prototype.getItem.call(sessionStorage, "getItem"), sessionStorage.length);
    try {
      localStorage.setItem("big", "x".repeat(11e6));
    } catch (error) {
      seen.push(error.name);
    }
    localStorage.clear();
    sessionStorage.clear();
    return [...seen, localStorage.length];
  },

  cookies() {
    const lines = [
      "a=1; path=/; SameSite=Lax",
      " b = x=y ; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT",
      "c=3; HttpOnly",
      "a=; expires=Thu, 01 Jan 1970 00:00:00 GMT; path=/",
      "b=; max-age=-1",
    ];
    const seen = lines.map((line) => {
      document.cookie = line;
      return document.cookie;
    });
    return [navigator.cookieEnabled, ...seen];
  },

  async indexedDb() {
    const done = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const opening = indexedDB.open(`db-${Math.random()}`);
    opening.onupgradeneeded = () =>
      opening.result.createObjectStore("s", { autoIncrement: true }).createIndex("n", "n");
    const store = (await done(opening)).transaction("s", "readwrite").objectStore("s");
    for (const n of [3, 1, 2]) store.add({ n, at: new Date(n) });
    const found = await done(store.index("n").getAll(IDBKeyRange.lowerBound(2)));
    return [found, opening instanceof IDBOpenDBRequest];
  },

  forms() {
    document.body.innerHTML = `
      <form id=f><input name=action required><button id=b name=go value=1><i id=i>Go</i></button>
        <button id=plain type=button></button><button id=skip formnovalidate></button>
        <fieldset disabled><button id=off></button></fieldset><input id=image type=image></form>
      <button id=outside form=f></button><label id=label for=b></label>
      <dialog id=d><form method=dialog><button id=yes value=yes></button></form></dialog>`;
    const { f, b, d } = window;
    const seen = [];
    f.addEventListener("invalid", () => seen.push("invalid"), true);
    f.onsubmit = (event) => {
      event.preventDefault();
      seen.push(`submit by ${event.submitter?.id}: ${[...new FormData(f, event.submitter)]}`);
      f.requestSubmit();
    };
    b.onclick = (event) => (event.stopPropagation(), seen.push("click"));
    const click = (ids) => ids.forEach((id) => document.getElementById(id).click());
    // Firefox passes on a label's click only once the frame has been laid out.
    f.getBoundingClientRect();
    click(["b", "skip"]);
    f.elements.action.value = "x";
    click(["i", "plain", "off", "outside", "label"]);
    f.requestSubmit();
    f.requestSubmit(b);
    b.onclick = () => false;
    click(["b"]);
    try {
      f.requestSubmit(window.yes);
    } catch (error) {
      seen.push(error.name);
    }
    d.showModal();
    click(["yes"]);
    return [...seen, d.open, d.returnValue];
  },
};

const giving = (run) =>
  pageWith(`Promise.resolve(({ ${run} }).${run.name}())
    .then((value) => top.postMessage({ result: JSON.stringify(value) }, "*"));`);

/** Nothing listens there, and the policy stops each request before it is made. */
const OUTSIDE = "http://127.0.0.1:2";

/** Code that the sandbox refuses, and the one line that says so. */
const REFUSALS = [
  ['open("/help.html")', /^A new window or tab for \/help\.html is not .* Show the content in this/],
  ["blank.click()", /^A new window or tab for http:\/\/127\.0\.0\.1:2\/docs is not/],
  ['own.dispatchEvent(new MouseEvent("auxclick", { button: 1 }))', /^A new window .*b\.html is/],
  ["save.click()", /^The download of a\.txt is not available in a preview\. Show the content/],
  ['link({ download: "b.csv" }).click()', /^The download of b\.csv is not/],
  ['link({ download: "c.png" }).dispatchEvent(new MouseEvent("click"))', /download of c\.png/],
  ["await navigator.clipboard.readText()", /^The clipboard is not .* Show the text in a field/],
  ["await navigator.mediaDevices.getUserMedia({ video: true })", /camera .* use sample data/],
  ["navigator.geolocation.getCurrentPosition(() => {})", /^The location is not/],
  ["await document.body.requestFullscreen()", /^Full screen is not .* with CSS/],
  ["new RTCPeerConnection()", /^WebRTC is not/],
  ['await navigator.locks.request("a", () => {})', /^A Web Lock is not/],
  ["print()", /^Printing is not/],
  ['await navigator.serviceWorker.register("sw.js")', /^A service worker is not/],
  ['await caches.open("v1")', /^The Cache API is not/],
  ["form.requestSubmit(); form.submit()", /^A form was not sent.*preventDefault/],
  [`await fetch("${OUTSIDE}/api?key=" + Math.random())`, /request to \S+:2\/api\. .* sample data/],
  ['new WebSocket("ws://127.0.0.1:2/live")', /^Blocked the request to ws:\S+\/live\. .* no network/],
  [`new Image().src = "${OUTSIDE}/a.png"`, /^Blocked the image \S+:2\/a\.png\. .* the project/],
];

const REFUSED_MARKUP = `<form id="form"></form><a id="save" href="data:,a" download="a.txt"></a>
  <a id="blank" href="${OUTSIDE}/docs" target="_blank"></a><a id="own" href="b.html"></a>`;

/** A browser sends no click to a frame that it has yet to draw. */
function clickUntilHeard(tab) {
  async function click() {
    await tab.page.mouse.click(50, 50);
    return (await textsOf(tab)).length;
  }
  return until(click, { every: 250 });
}

inEachBrowser("stand-ins", (rig, browserName) => {
  for (const way of ["strict", ...waysIn(browserName)]) {
    describe(way, () => {
      const show = showIn(rig, way);

      for (const [name, run] of Object.entries(SAME_AS_PLAIN)) {
        test(`${name}: the same as on a plain server`, async () => {
          await rig.openPlain({ "index.html": giving(run) });
          const expected = await rig.result();
          const tab = await show(giving(run));
          assert.deepEqual(await rig.result(), expected);
          assert.deepEqual(await textsOf(tab), []);
        });
      }

      test("storage, cookies and IndexedDB are empty after a reload", async () => {
        const tab = await show(
          pageWith(`indexedDB.databases().then((all) => {
            console.log(localStorage.length, sessionStorage.length, [document.cookie], all);
            localStorage.a = sessionStorage.a = document.cookie = "a=1";
            indexedDB.open("a").onsuccess = () => (window.isFull = true);
            window.again = () => location.reload();
          });`),
        );
        await until(async () => (await tab.app()).evaluate("window.isFull"));
        await (await tab.app()).evaluate("void setTimeout(again)");
        const logged = async () => (await textsOf(tab)).filter((text) => /^\d/.test(text));
        await until(async () => (await logged()).length === 2);
        assert.deepEqual(await logged(), ['0 0 [""] []', '0 0 [""] []']);
      });

      test("alert is logged, confirm answers false and prompt null", async () => {
        const code = 'console.log(alert("Hi"), confirm("Sure?"), prompt("Name"))';
        const tab = await show(pageWith(code));
        const [alert, confirm, prompt, answers] = await tab.entries();
        assert.deepEqual([alert.text, placeOf(alert)], ["alert: Hi", "index.html:2:13"]);
        assert.match(confirm.text, /^confirm\("Sure\?"\) was answered false: .*<dialog>/);
        assert.match(prompt.text, /^prompt\("Name"\) was answered null/);
        assert.equal(answers.text, "undefined false null");
      });

      test("each refusal is logged once, with what to do instead", async () => {
        const tries = REFUSALS.map(([code]) => `try { ${code} } catch {}`).join("\n");
        const tab = await show(
          pageWith(
            `const link = (more) => Object.assign(document.createElement("a"), more,
              { href: URL.createObjectURL(new Blob(["a"])) });
            (async () => { for (const round of [1, 2]) { ${tries} } console.log("done"); })();`,
            REFUSED_MARKUP,
          ),
        );
        await tab.entry(/^done$/);
        for (const [, pattern] of REFUSALS) await tab.entry(pattern);
        const texts = await textsOf(tab);
        assert.equal(texts.length, REFUSALS.length + 1, texts.join("\n"));
      });

      test("a library from a host that is not allowed is an error that says what is", async () => {
        const tab = await show(`<!doctype html><script src="${OUTSIDE}/lib.js"></script>
          <link rel="stylesheet" href="${OUTSIDE}/lib.css"><iframe src="${OUTSIDE}/"></iframe>`);
        const { level, text } = await tab.entry(/^Blocked the script \S+:2\/lib\.js\. /);
        assert.equal(level, "error");
        assert.ok(text.includes(way === "strict" ? "inline" : `from ${rig.cdn.origin}.`), text);
        await tab.entry(/^Blocked the style sheet \S+:2\/lib\.css\. /);
        await tab.entry(/^Blocked the frame .* cannot embed/);
        assert.doesNotMatch(JSON.stringify(await tab.entries()), /\/c\//);
      });

      test("a real click and Enter submit a form, once each", async () => {
        const tab = await show(
          pageWith(
            `onsubmit = (event) => {
              event.preventDefault();
              console.log(event.target.id, event.submitter?.id, event.target[0].value);
            };`,
            `<style>button { position: fixed; inset: 0; width: 100px; height: 100px }</style>
            <form id="a"><input><button id="save"></button></form>
            <form id="two"><input><input></form><form id="one"><input></form>`,
          ),
        );
        await clickUntilHeard(tab);
        await (await tab.app()).evaluate("console.log('keys')");
        for (const form of ["a", "two", "one"]) {
          await (await tab.app()).evaluate(`${form}[0].focus()`);
          await typeIn(await tab.app(), "x\n");
        }
        await tab.entry(/^one/);
        const entries = await tab.entries();
        const lines = entries.flatMap(({ text, count = 1 }) => Array(count).fill(text));
        assert.equal(lines[0], "a save ");
        assert.deepEqual(lines.slice(lines.indexOf("keys") + 1), ["a save x", "one undefined x"]);
      });
    });
  }

  test("a copy button works in the way that the console advises", async () => {
    const code = `onclick = () => {
      field.select();
      console.log("copied:", document.execCommand("copy"));
    };`;
    const tab = await showIn(rig, "url")(pageWith(code, '<input id="field" value="text">'));
    await clickUntilHeard(tab);
    assert.equal((await textsOf(tab))[0], "copied: true");
  });

  test("a link to one file says that its neighbours need a port", async () => {
    const html = '<!doctype html><script src="app.js"></script>';
    const tab = await showIn(rig, "strict")(html);
    await tab.entry(/^Blocked the script app\.js\. A preview of one file .* on a port\.$/);
  });
});
