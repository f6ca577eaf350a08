/** One import map: ours, which sends root-absolute imports to the rev, merged with the page's. */
import { report } from "./channel.js";
import { origin, page, pageBase, resolve, resolvePlain, root } from "./resolver.js";
import { settings } from "./settings.js";

/** @param {string} specifier */
export const isUrl = (specifier) => /^(\.{0,2}\/|https?:)/.test(specifier);

/**
 * A key that is a URL has to match under both of its addresses.
 * @param {Record<string, unknown>} imports
 */
function resolveImports(imports) {
  return Object.fromEntries(
    Object.entries(imports).flatMap(([key, url]) => {
      const target = typeof url === "string" && isUrl(url) ? resolve(url, pageBase) : url;
      const keys = isUrl(key) ? [resolvePlain(key, pageBase), resolve(key, pageBase)] : [key];
      return keys.map((each) => [each, target]);
    }),
  );
}

/**
 * @typedef {object} ImportMap
 * @property {Record<string, any>} imports
 * @property {Record<string, Record<string, any>>} scopes
 * @property {object} [integrity]
 */

/** @returns {ImportMap} with real URLs throughout */
export function mergeImportMaps() {
  /** @type {Record<string, unknown>} */
  const imports = { [`${origin}/`]: root, [root]: root };
  /** @type {Record<string, object>} */
  const scopes = {};
  const integrity = {};
  // Where two maps name one specifier, the earlier wins.
  for (const text of [...settings.importMaps].reverse()) {
    try {
      const own = JSON.parse(text);
      Object.assign(imports, resolveImports(own.imports ?? {}));
      Object.assign(integrity, own.integrity);
      for (const [scope, scoped] of Object.entries(own.scopes ?? {})) {
        Object.assign((scopes[resolve(scope, pageBase)] ??= {}), resolveImports(scoped));
      }
    } catch (error) {
      report({ level: "error", text: `The import map is not valid: ${error}`, source: page });
    }
  }
  return { imports, scopes, integrity };
}

/** @param {ImportMap} map */
export function installImportMap(map) {
  const script = document.createElement("script");
  script.type = "importmap";
  script.text = JSON.stringify(map);
  document.head.append(script);
  script.remove();
}
