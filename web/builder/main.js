/**
 * Builds one document from a rev's files, inside the sandbox, and runs it under the same runtime as
 * a page from the server. This file does what the server's preparing does: it finds the settings.
 */
import { filePath } from "../addresses.js";
import { readPage } from "./read-page.js";

/** @type {import("../protocol.js").BuildOrder} */
const order = Reflect.get(self, "saferoomOrder");

async function build() {
  const isFolder = order.files.has(`${filePath(order.url, order.root)}/index.html`);
  if (isFolder) order.url = order.url.replace(/[?#]|$/, "/$&");
  const page = await readPage(filePath(order.url, order.root) ?? "", order.files);
  const maps = [...page.parsed.querySelectorAll("script[type=importmap i]")];
  maps.forEach((script) => script.setAttribute("type", "merged-importmap"));

  /** @type {import("../runtime/settings.js").Settings} */
  const saferoomSettings = {
    isPort: true,
    base: page.parsed.querySelector("base[href]")?.getAttribute("href") ?? null,
    importMaps: maps.map((script) => script.textContent ?? ""),
    assignsHash: false,
    absence: null,
    shifts: "",
    order,
  };
  Object.assign(self, { saferoomSettings });
  // The runtime's modules read the settings as they load.
  const { writePage } = await import("./write-page.js");
  for (const name of ["saferoomOrder", "saferoomSettings"]) Reflect.deleteProperty(self, name);
  await writePage(page);
}

build().catch((error) => {
  const entry = { level: "error", text: `The page could not be built: ${error}` };
  order.port.postMessage({ type: "entry", entry });
  order.port.postMessage({ type: "loaded" });
});
