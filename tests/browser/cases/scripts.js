import { page, RED, WASM } from "./parts.js";

export const scriptCases = [
  {
    name: "classic scripts run in order and share their globals",
    files: {
      "index.html": page(
        `<script src="a.js"></script><script defer src="/js/c.js"></script>
         <script>order.push(shared)</script>
         <script>document.write('<script src="/js/b.js"><\\/script>')</script>`,
        `const script = Object.assign(document.createElement("script"), { src: "/js/d.js" });
         await when(document.head.appendChild(script), "load");
         return order;`,
      ),
      "a.js": "var order = ['a']; const shared = 'inline';",
      "js/b.js": "order.push('b')",
      "js/c.js": "order.push('c')",
      "js/d.js": "order.push('d')",
    },
    result: ["a", "inline", "b", "c", "d"],
  },
  {
    name: "modules may have cycles, and run once however they are named",
    files: {
      "index.html": page(
        `<link rel="modulepreload" href="/src/odd.js">
         <script type="module" src="/src/main.js"></script>`,
      ),
      "src/main.js": `import { even } from "./even.js"; import "/src/even.js";
        done([even(10), window.runs]);`,
      "src/even.js": `import { odd } from "/src/odd.js"; window.runs = (window.runs ?? 0) + 1;
        export const even = (n) => n === 0 || odd(n - 1);`,
      "src/odd.js": `import { even } from "../src/even.js";
        export const odd = (n) => n !== 0 && even(n - 1);`,
    },
    result: [true, 1],
  },
  {
    name: "computed imports and import.meta.url find their files",
    files: {
      "index.html": page("", `return (await import("./src/" + "main.js")).default;`),
      "src/main.js": `const name = "one";
        const text = async (url) => (await fetch(url)).text();
        export default [
          (await import(\`./levels/\${name}.js\`)).default,
          (await import(\`/src/levels/\${name}.js\`)).default,
          (await import(new URL("src/levels/one.js", location.href))).default,
          await text(new URL("./data.txt", import.meta.url)),
          await text(new URL("/src/data.txt", import.meta.url)),
          (await import("/src/data.json", { with: { type: "json" } })).default,
        ];`,
      "src/levels/one.js": "export default 1",
      "src/data.txt": "data",
      "src/data.json": "[2]",
    },
    result: [1, 1, 1, "data", "data", [2]],
  },
  {
    name: "the page's own import map works, with prefixes, scopes and URLs as keys",
    entry: "app/index.html",
    files: {
      "app/index.html": page(`<script type="importmap">{
          "imports": { "a": "/lib/a.js", "lib/": "../lib/", "/lib/old.js": "/lib/b.js" },
          "scopes": { "/lib/": { "a": "/lib/b.js" } }
        }</script>
        <script type="module">
          import a from "a"; import b from "lib/b.js"; import c from "/lib/c.js";
          import old from "../lib/old.js";
          done([a, b, c, old]);
        </script>`),
      "lib/a.js": "export default 'a'",
      "lib/b.js": "export default 'b'",
      "lib/c.js": "export { default } from 'a'",
    },
    result: ["a", "b", "b", "b"],
  },
  {
    name: "WebAssembly compiles as it streams",
    files: {
      "index.html": page(
        "",
        `const { instance } = await WebAssembly.instantiateStreaming(fetch("/add.wasm"));
         return instance.exports.add(2, 3);`,
      ),
      "add.wasm": WASM,
    },
    result: 5,
  },
  {
    name: "a classic worker imports scripts and fetches from its own folder",
    files: {
      "index.html": page(
        "",
        `const worker = new Worker("/work/w.js");
         worker.postMessage(4);
         return (await when(worker, "message")).data;`,
      ),
      "work/w.js": `importScripts("double.js", "/work/name.js");
        onmessage = async ({ data }) => {
          const request = new XMLHttpRequest();
          request.open("GET", "/work/data.txt", false);
          request.send();
          const text = await (await fetch("data.txt")).text();
          postMessage([double(data), label, text, request.responseText]);
        };`,
      "work/double.js": "function double(n) { return 2 * n; }",
      "work/name.js": "'use strict'; const label = 'é';",
      "work/data.txt": "data",
    },
    result: [8, "é", "data", "data"],
  },
  {
    name: "module workers and blob workers answer",
    files: {
      "index.html": page(
        "",
        `const echo = "onmessage = ({ data }) => postMessage(data)";
         const blob = URL.createObjectURL(new Blob([echo], { type: "text/javascript" }));
         const workers = [
           new Worker(new URL("w.js", location.href), { type: "module" }),
           new Worker(blob),
           new Worker(blob, { type: "module" }),
         ];
         workers.forEach((worker) => worker.postMessage(4));
         return Promise.all(workers.map(async (worker) => (await when(worker, "message")).data));`,
      ),
      "w.js": "import double from './double.js'; onmessage = (e) => postMessage(double(e.data));",
      "double.js": "export default (n) => 2 * n",
    },
    result: [8, 4, 4],
  },
  {
    name: "IndexedDB is there however late or oddly it is named",
    files: {
      "index.html": page("", `return (await import("./db.js")).default;`),
      "db.js": `const request = window["indexed" + "DB"].open("db" + Math.random());
        request.onupgradeneeded = () => request.result.createObjectStore("s").put("kept", 1);
        await when(request, "success");
        const read = request.result.transaction("s").objectStore("s").get(IDBKeyRange.only(1));
        await when(read, "success");
        export default [read.result, request instanceof IDBRequest];`,
    },
    result: ["kept", true],
  },
  {
    name: "scripts, modules, styles and fonts load from an allowed CDN",
    files: {
      "index.html": page(
        `<script src="CDN/lib.js"></script><link rel="stylesheet" href="CDN/lib.css"><p>`,
        `const fonts = await document.fonts.load("9px Far");
         return [lib, (await import("CDN/lib.mjs")).default, style("p", "color"), fonts.length];`,
      ),
    },
    result: ["classic", "module", RED, 1],
  },
  {
    name: "an app's own error handler sees the message, and not only Script error",
    files: {
      "index.html": page(`<script>onerror = (text) => done(/boom/.test(text))</script>
        <script src="a.js"></script>`),
      "a.js": "throw new Error('boom')",
    },
    result: true,
    problems: true,
  },
];
