import { createHash } from "node:crypto";

import { FONT, images, page, RED, WAV } from "./parts.js";

const AS_WRITTEN = {
  "other.html": '\uFEFF<!doctype html>\r\n<img src="/a.png">é',
  "style.css": "p { background: url(/a.png) }",
  "app.js": 'location.href = "#x";',
};
const CHECKED_CSS = `p { color: ${RED}; background: url(/a.png) }`;
const CHECKED_HASH = createHash("sha256").update(CHECKED_CSS).digest("base64");

export const loadingCases = [
  {
    name: "root-absolute paths in markup work from a deep page",
    entry: "a/b/page.html",
    files: {
      "a/b/page.html": page(
        `<link rel=stylesheet href=/style.css><style>h1 { background: url( "/1.png" ) }</style>
         <h1>x</h1><p style="background: url(&quot;/2.png&quot;)">x</p>
         <img src=" /3.png"><img srcset="/4.png 1x, /5.png 9x"><img src="../../../../6.png">
         <picture><source srcset="/7.png"><img alt=""></picture>
         <svg><image href="/8.png"/></svg>
         <template><img src="/9.png"></template>`,
        `document.body.append($("template").content.cloneNode(true));
         await shown("h1", "p");
         await until(() => $("image").getBBox().width);
         await Promise.all([...document.images].map((image) => image.decode()));
         return [style("p", "color"), [...document.images].map((image) => image.naturalWidth)];`,
      ),
      "style.css": `p { color: ${RED} }`,
      ...images(..."123456789"),
    },
    result: [RED, [1, 1, 1, 1, 1]],
  },
  {
    name: "root-absolute paths in stylesheets work, and their rules can be read",
    files: {
      "index.html": page(
        `<link rel="stylesheet" href="css/deep/a.css"><p>x</p><h1>x</h1><h2>x</h2>`,
        `await shown("p", "h1");
         await document.fonts.load("9px Own");
         return [style("p", "color"), style("h2", "content"), $("link").sheet.cssRules.length];`,
      ),
      "css/deep/a.css": `@import "/css/b.css"; /* url(/no.png) */ p { background: URL(/1.png) }
        h1 { background: image-set("/2.png" 1x) }`,
      "css/b.css": `p { color: ${RED} } h2 { content: "url(/text)"; }
        @font-face { font-family: Own; src: url(../../own.woff) }`,
      "own.woff": FONT,
      ...images(..."12"),
    },
    result: [RED, '"url(/text)"', 3],
  },
  {
    name: "root-absolute paths work in properties, attributes and markup made by code",
    entry: "app/index.html",
    files: {
      "app/index.html": page(
        "<div></div><main></main>",
        `const failed = [];
         addEventListener("error", (event) => failed.push(event.target.outerHTML), true);
         const made = [new Image(), document.createElement("img"), new Image()];
         made[0].src = "/1.png";
         made[1].setAttribute("src", location.origin + "/2.png");
         made[2].srcset = "/3.png 1x";
         $("div").innerHTML = '<b><img src="/4.png"></b>';
         $("div").insertAdjacentHTML("afterend", "<img src=/5.png>");
         const shadow = $("main").attachShadow({ mode: "closed" });
         shadow.innerHTML = '<img src="/6.png">';
         const loose = document.createElement("p");
         loose.innerHTML = "<img src=/7.png>";
         const parsed = new DOMParser().parseFromString("<img src=/8.png>", "text/html");
         document.body.append(parsed.images[0]);
         made.push(...document.images, shadow.firstChild, loose.firstChild);
         await until(() => made.every((image) => image.complete && image.naturalWidth));
         const link = Object.assign(document.createElement("link"), { rel: "stylesheet" });
         link.href = "/style.css";
         await when(document.head.appendChild(link), "load");
         return [made.length, failed, style("b", "color")];`,
      ),
      "style.css": `b { color: ${RED} }`,
      ...images(..."12345678"),
    },
    result: [8, [], RED],
  },
  {
    name: "root-absolute paths work in styles made by code",
    files: {
      "index.html": page(
        "<h1>x</h1><h2>x</h2><h3>x</h3><h4>x</h4><h5>x</h5><h6>x</h6><p>x</p><div></div>",
        `$("h1").style.backgroundImage = "url(/1.png)";
         $("h2").style.cssText = "background: url('/2.png')";
         $("h3").setAttribute("style", "background: url(/3.png)");
         const element = document.head.appendChild(document.createElement("style"));
         element.textContent = "h4 { background: url(/4.png) }";
         const rules = document.head.appendChild(document.createElement("style")).sheet;
         rules.insertRule("h5 { background: url(/5.png) }");
         const sheet = new CSSStyleSheet();
         sheet.replaceSync("h6 { background: url(/6.png) }");
         document.adoptedStyleSheets = [sheet];
         $("p").style.setProperty("background", "url(/7.png)");
         $("div").innerHTML = '<p style="background: url(/8.png)">x';
         await shown("h1", "h2", "h3", "h4", "h5", "h6", "p", "div p");
         return true;`,
      ),
      ...images(..."12345678"),
    },
    result: true,
  },
  {
    name: "icons show from an SVG sprite file",
    files: {
      "index.html": page(
        '<svg><use href="/icons.svg#box"/></svg>',
        `document.body.insertAdjacentHTML("beforeend", '<svg><use xlink:href="icons.svg#box"/>');
         const widths = () => [...document.querySelectorAll("use")].map((u) => u.getBBox().width);
         await until(() => widths().every(Boolean));
         return widths();`,
      ),
      "icons.svg": `<svg xmlns="http://www.w3.org/2000/svg">
        <symbol id="box"><rect width="7" height="7"/></symbol></svg>`,
    },
    result: [7, 7],
  },
  {
    name: "fonts load from CSS and from code",
    files: {
      "index.html": page(
        "<style>@font-face { font-family: Own; src: url(/fonts/own.woff) }</style>",
        `const [fromCss] = await document.fonts.load("9px Own");
         const fromCode = await new FontFace("Made", "url(/fonts/own.woff)").load();
         return [fromCss.status, fromCode.status];`,
      ),
      "fonts/own.woff": FONT,
    },
    result: ["loaded", "loaded"],
  },
  {
    name: "media loads from markup and from code",
    files: {
      "index.html": page(
        '<audio src="/beep.wav"></audio><video><source src="/beep.wav"></video>',
        `const all = [$("audio"), $("video"), new Audio("/beep.wav")];
         await until(() => all.every((media) => media.readyState));
         return all.map((media) => media.duration);`,
      ),
      "beep.wav": WAV,
    },
    result: [1, 1, 1],
  },
  {
    name: "a canvas that has drawn the app's images can be read",
    files: {
      "index.html": page(
        '<img src="a.png"><div></div>',
        `$("div").innerHTML = '<img src="b.png">';
         const all = [...document.images, Object.assign(new Image(), { src: "c.png" })];
         await until(() => all.every((image) => image.complete && image.naturalWidth));
         return all.map((image) => {
           const context = document.createElement("canvas").getContext("2d");
           context.drawImage(image, 0, 0);
           return context.getImageData(0, 0, 1, 1).data.join();
         });`,
      ),
      ...images(..."abc"),
    },
    result: Array(3).fill("255,0,0,255"),
  },
  {
    name: "fetch and XHR return files exactly as written, even those that the page has loaded",
    files: {
      "index.html": page(
        '<link rel="stylesheet" href="style.css">',
        `const text = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
         const all = [];
         for (const name of ${JSON.stringify(Object.keys(AS_WRITTEN))}) {
           const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
           request.open("GET", "/" + name);
           request.send();
           await when(request, "load");
           all.push(text(request.response), text(await (await fetch(name)).arrayBuffer()));
         }
         return all;`,
      ),
      ...AS_WRITTEN,
      ...images("a"),
    },
    result: Object.values(AS_WRITTEN).flatMap((text) => [text, text]),
  },
  {
    name: "fetch takes Requests, headers, credentials and odd names",
    files: {
      "index.html": page(
        "",
        `const replies = await Promise.all([
           fetch(new Request("/a.json", { headers: { "x-own": "1", authorization: "x" } })),
           fetch("a.json?v=1#x", { credentials: "include", mode: "same-origin" }),
           fetch(new URL("/a.json", location.origin), { cache: "no-store" }),
           fetch("/é and #.json".replace("#", "%23")),
         ]);
         const posted = await fetch("/a.json", { method: "POST", body: "{}" });
         const type = replies[0].headers.get("content-type");
         return [await Promise.all(replies.map((reply) => reply.json())), type, posted.status];`,
      ),
      "a.json": "1",
      "é and #.json": "2",
    },
    result: [[1, 1, 1, 2], "application/json; charset=utf-8", 405],
  },
  {
    name: "a stylesheet with an integrity hash applies",
    files: {
      "index.html": page(
        `<link rel="stylesheet" href="a.css" integrity="sha256-${CHECKED_HASH}"><p>`,
        'return style("p", "color");',
      ),
      "a.css": CHECKED_CSS,
      ...images("a"),
    },
    result: RED,
  },
];
