/**
 * What the server found as it prepared this page.
 * @typedef {object} Settings
 * @property {boolean} isPort false for a link to one file
 * @property {string | null} base the page's own <base href>
 * @property {string[]} importMaps the text of the page's own
 * @property {boolean} assignsHash
 * @property {string | null} absence the line to log, if this is our page about a missing file
 * @property {string} shifts "line,column,shift;" for each place from which columns have moved
 * @property {import("../protocol.js").BuildOrder} [order] if the builder found all this instead
 */

function takeFromScript() {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  script.remove();
  return JSON.parse(script.dataset.settings ?? "");
}

/** @type {Settings} */
export const settings = Reflect.get(self, "saferoomSettings") ?? takeFromScript();
