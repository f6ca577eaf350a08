import { images, page, RED, TOOLS } from "./parts.js";

/** Markup that needs the runtime and the rewriting, and reports how it was parsed. */
const probe = (text = "é") => `<script>${TOOLS}</script><p>${text}</p><img src="/a.png">
  <script>onload = () => done([document.compatMode, $("p").textContent, $("img").naturalWidth,
    location.pathname, document.documentElement.lang, document.body.firstChild.nodeName])</script>`;

function parses(name, html, { mode = "CSS1Compat", text = "é", lang = "" } = {}) {
  const result = [mode, text, 1, "/", lang, "P"];
  return { name, files: { "index.html": html, ...images("a") }, result };
}

const utf16 = () => Buffer.from(`\uFEFF<!doctype html>${probe("é😀")}`, "utf16le");

export const documentCases = [
  parses(
    "a page with a BOM, CRLF and comments first keeps its mode",
    `\uFEFF<!-- <script> -->\r\n<?xml ?>\r\n<!DOCTYPE html>\r\n<html lang=fr>\r\n<head>${probe()}`,
    { lang: "fr" },
  ),
  {
    ...parses("a page with no doctype stays in quirks mode", probe(), { mode: "BackCompat" }),
    needsSite: true,
  },
  parses(
    "a page in upper case works",
    `<!DOCTYPE HTML><HTML LANG=fr><HEAD>${probe().replace("<img src", "<IMG SRC")}`,
    { lang: "fr" },
  ),
  parses("a page in UTF-16LE works", utf16(), { text: "é😀" }),
  parses("a page in UTF-16BE works", utf16().swap16(), { text: "é😀" }),
  parses(
    "a page in the legacy encoding that it declares works",
    Buffer.from(`<!doctype html><meta charset="koi8-r">${probe("\xC4\xC1")}`, "latin1"),
    { text: "да" },
  ),
  {
    name: "a page's own base moves its relative URLs",
    entry: "pages/a.html",
    files: {
      "pages/a.html": page(
        `<base href="/static/v1/"><link rel="stylesheet" href="a.css">
         <img src="1.png"><img src="/2.png"><a href="next.html">go</a>`,
        `const widths = [...document.images].map((image) => image.naturalWidth);
         const text = await (await fetch("a.txt")).text();
         const base = $("base").getAttribute("href");
         return [widths, style("a", "color"), text, $("a").pathname, location.pathname, base];`,
      ),
      "static/v1/a.css": `a { color: ${RED} }`,
      "static/v1/a.txt": "text",
      ...images("static/v1/1", "2"),
    },
    result: [[1, 1], RED, "text", "/static/v1/next.html", "/pages/a.html", "/static/v1/"],
  },
  {
    name: "a page with a policy of its own works",
    files: {
      "index.html": `<!doctype html>
        <meta http-equiv="Content-Security-Policy" content="default-src 'self'; base-uri 'none'">
        <script type="module" src="/main.js"></script>`,
      "main.js": `${TOOLS} done((await when(new Worker("/w.js"), "message")).data);`,
      "w.js": "postMessage('worked')",
    },
    result: "worked",
  },
  {
    name: "text that only looks like markup is left alone",
    files: {
      "index.html": page(
        `<textarea><img src="/a.png"></textarea><p title='<img src="/a.png">'></p>
         <script>var text = '<!--<script><img src="/a.png"></script>-->';</script>`,
        'return [$("textarea").value, $("p").title, text, document.scripts.length];',
      ),
    },
    result: [
      '<img src="/a.png">',
      '<img src="/a.png">',
      '<!--<script><img src="/a.png"></script>-->',
      3,
    ],
  },
];
