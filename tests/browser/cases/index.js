/**
 * Small apps that work from a plain server, and so must work in every delivery of a preview.
 *
 * A case is {name, files, entry?, result}. Its pages post their result to the top window, and log
 * no warning or error unless it has `problems: true`. In text files, CDN stands for the origin of
 * the stand-in that serves `cdnFiles`. A case with `needsSite` is known not to work in the tab or
 * in a download, and docs/previews-compatibility.md says so.
 */
import { documentCases } from "./documents.js";
import { loadingCases } from "./loading.js";
import { navigationCases } from "./navigation.js";
import { FONT, RED } from "./parts.js";
import { scriptCases } from "./scripts.js";

export const cases = [...scriptCases, ...loadingCases, ...navigationCases, ...documentCases];

export const cdnFiles = {
  "lib.js": "window.lib = 'classic';",
  "lib.mjs": "export { default } from '/inner.mjs';",
  "inner.mjs": "export default 'module';",
  "lib.css": `p { color: ${RED} } @font-face { font-family: Far; src: url(/far.woff) }`,
  "far.woff": FONT,
};
