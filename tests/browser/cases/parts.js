/** What the cases are made of. */
import { readFileSync } from "node:fs";
import path from "node:path";

import { top } from "../../support/saferoom.js";

export const fromPackage = (name) => readFileSync(path.join(top, "node_modules", name));

/** Script that gives a page `done(result)`, and a few ways to wait. */
export const TOOLS =
  'window.done=(result)=>top.postMessage({result:JSON.stringify(result)},"*");' +
  "window.when=(target,type)=>new Promise((resolve)=>target.addEventListener(type,resolve));" +
  "window.until=async(test)=>{while(!await test())await new Promise((go)=>setTimeout(go,10))};" +
  "window.$=(selector)=>document.querySelector(selector);" +
  "window.style=(selector,name)=>getComputedStyle($(selector))[name];" +
  // Loads the URL that the browser holds for each background, past the runtime's own wrappers.
  "window.shown=(...all)=>Promise.all(all.map((selector)=>until(()=>{" +
  "const url=/\"(.*?)\"/.exec(style(selector,'backgroundImage'))[1],image=new Image();" +
  "image.setAttributeNode(Object.assign(document.createAttribute('src'),{value:url}));" +
  "return image.decode().then(()=>true,()=>false)})));";

/** A page whose `code`, the body of an async function, runs after load and returns the result. */
export function page(markup, code = "") {
  const run = `(async()=>{${code}\n})().then((x)=>x===undefined||done(x),(e)=>done(String(e)))`;
  return `<!doctype html>
<script>${TOOLS}</script>
${markup}
<script>addEventListener("load",()=>setTimeout(()=>${run}))</script>`;
}

/** One red pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA" +
    "DUlEQVR42mP4z8DwHwAFAAH/VscvDQAAAABJRU5ErkJggg==",
  "base64",
);

/** A module that exports add(a, b). */
export const WASM = Buffer.from(
  "0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b",
  "hex",
);

export const FONT = fromPackage("reveal.js/css/theme/fonts/league-gothic/league-gothic.woff");

/** One second of 8-bit silence at 8 kHz. */
export const WAV = Buffer.concat([
  Buffer.from("52494646641f000057415645666d74201000000001000100401f0000401f000001000800", "hex"),
  Buffer.from("64617461401f0000", "hex"),
  Buffer.alloc(8000, 128),
]);

export const RED = "rgb(255, 0, 0)";

/** Files that each hold the red pixel. */
export const images = (...names) => Object.fromEntries(names.map((name) => [`${name}.png`, PNG]));
