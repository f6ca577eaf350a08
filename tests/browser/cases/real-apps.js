/**
 * Apps from npm, and pages of our own on libraries from there. Each is {name, files(), use}: `use`
 * is the body of an async function that works the app, and `shows` matches its DOM afterwards.
 */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { realpath, rm, writeFile } from "node:fs/promises";
import path from "node:path";

import { makeFolder, top } from "../../support/saferoom.js";
import { fromPackage, PNG } from "./parts.js";

function readFolder(folder, prefix = "") {
  const files = {};
  for (const name of readdirSync(folder).filter((each) => !each.startsWith("."))) {
    const file = path.join(folder, name);
    if (statSync(file).isDirectory()) Object.assign(files, readFolder(file, `${prefix}${name}/`));
    else files[prefix + name] = readFileSync(file);
  }
  return files;
}

const pick = (name, paths) =>
  Object.fromEntries(paths.split(/\s+/).map((file) => [file, fromPackage(`${name}/${file}`)]));

/** Adds two items, completes one, and follows the router's link to the other. */
const USE_TODOS = `
  const count = () => document.querySelectorAll("#todo-list li:not(.hidden)").length;
  await until(() => $("#new-todo"));
  for (const [index, title] of ["milk", "eggs"].entries()) {
    const input = $("#new-todo");
    input.value = title;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve));
    for (const type of input.form ? [] : ["keydown", "keypress", "keyup"]) {
      const enter = { keyCode: 13, which: 13, charCode: type === "keypress" ? 13 : 0 };
      input.dispatchEvent(Object.assign(new Event(type, { bubbles: true }), enter));
    }
    input.form?.requestSubmit();
    await until(() => count() > index);
  }
  $(".toggle").click();
  await until(() => $("#todo-list li.completed"));
  $('#filters a[href$="active"]').click();
  await until(() => count() === 1 && $('a.selected[href$="active"]'));`;

const todomvc = (example) => ({
  name: `TodoMVC in ${example}`,
  files: () => readFolder(path.join(top, "node_modules/todomvc/examples", example)),
  include: ["build"],
  use: USE_TODOS,
  shows: /eggs/,
});

const VITE_SOURCES = {
  "index.html": '<!doctype html><main></main><script type="module" src="/main.js"></script>',
  "main.js": `import "./main.css"; import dot from "./dot.png";
    const main = document.querySelector("main");
    main.innerHTML = \`<img src="\${dot}"><a href="/about">About</a>\`;
    main.lastChild.onclick = async (event) => {
      event.preventDefault();
      history.pushState(null, "", event.target.href);
      const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
      const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
      await main.firstChild.decode();
      (await import("./about.js")).show(main, data);
    };`,
  "about.js": `import "./about.css";
    export const show = (main, text) =>
      main.append([location.pathname, text, getComputedStyle(main).color].join(" "));`,
  "worker.js": 'postMessage("from a worker")',
  "main.css": "main { background: url(./dot.png) }",
  "about.css": "main { color: rgb(1, 2, 3) }",
  "dot.png": PNG,
};

async function buildWithVite() {
  const { build } = await import("vite");
  const root = await realpath(await makeFolder());
  try {
    for (const [name, content] of Object.entries(VITE_SOURCES)) {
      await writeFile(path.join(root, name), content);
    }
    await build({ root, configFile: false, logLevel: "error", build: { assetsInlineLimit: 0 } });
    return readFolder(path.join(root, "dist"));
  } finally {
    await rm(root, { recursive: true });
  }
}

export const realApps = [
  {
    name: "reveal.js",
    files: () =>
      pick(
        "reveal.js",
        `index.html dist/reset.css dist/reveal.css dist/reveal.js dist/theme/black.css
         dist/plugin/highlight/monokai.css dist/plugin/notes.js dist/plugin/markdown.js
         dist/plugin/highlight.js`,
      ),
    include: ["dist"],
    use: `await until(() => Reveal.isReady());
      Reveal.next();
      await until(() => location.hash === "#/1" && $(".aria-status").textContent.includes("2"));`,
    shows: /class="present"[^>]*>Slide 2/,
  },
  ...["vanillajs", "backbone", "angularjs", "knockoutjs", "react", "vue"].map(
    todomvc,
  ),
  {
    name: "a page on three.js",
    files: () => ({
      "index.html": `<!doctype html><output></output>
        <script type="importmap">{"imports": {"three": "/vendor/three.module.js"}}</script>
        <script type="module">
          import * as THREE from "three";
          const map = await new THREE.TextureLoader().loadAsync("/red.png");
          const json = await new THREE.FileLoader().loadAsync("/box.json");
          const geometry = new THREE.BoxGeometry(...JSON.parse(json));
          const box = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ map }));
          const canvas = document.createElement("canvas");
          const camera = new THREE.PerspectiveCamera();
          const pixel = new Uint8Array(4);
          const gl = canvas.getContext("webgl2");
          camera.position.z = 3;
          if (gl) {
            new THREE.WebGLRenderer({ canvas, context: gl }).render(box, camera);
            gl.readPixels(150, 75, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
          } else {
            // Headless Firefox has no WebGL without a graphics driver.
            const flat = document.createElement("canvas").getContext("2d");
            flat.drawImage(map.image, 0, 0);
            pixel.set(flat.getImageData(0, 0, 1, 1).data);
          }
          document.querySelector("output").append((gl ? "WebGL " : "2D ") + pixel.join());
        </script>`,
      "vendor/three.module.js": fromPackage("three/build/three.module.js"),
      "vendor/three.core.js": fromPackage("three/build/three.core.js"),
      "box.json": "[1, 1, 1]",
      "red.png": PNG,
    }),
    use: 'await until(() => $("output").textContent);',
    shows: /255,0,0,255/,
  },
  {
    name: "a page on sql.js",
    files: () => ({
      "index.html": `<!doctype html><output></output><script src="/lib/sql-wasm.js"></script>
        <script type="module">
          const locateFile = (name) => "/lib/" + name;
          const database = new (await initSqlJs({ locateFile })).Database();
          database.run(await (await fetch("/seed.sql")).text());
          const [{ values }] = database.exec("SELECT sum(n) FROM t");
          document.querySelector("output").append("sum " + values);
        </script>`,
      "seed.sql": "CREATE TABLE t (n); INSERT INTO t VALUES (40), (2);",
      "lib/sql-wasm.js": fromPackage("sql.js/dist/sql-wasm.js"),
      "lib/sql-wasm.wasm": fromPackage("sql.js/dist/sql-wasm.wasm"),
    }),
    use: 'await until(() => $("output").textContent);',
    shows: /sum 42/,
  },
  {
    name: "a Vite build",
    files: buildWithVite,
    use: 'await until(() => $("a")); $("a").click(); await until(() => $("a").nextSibling);',
    shows: /\/about from a worker rgb\(1, 2, 3\)/,
  },
];
