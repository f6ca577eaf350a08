/**
 * Makes scripts work from blob: URLs, where nothing is relative. Every replacement is as long as
 * what it replaces, so lines and columns stay true:
 *
 * - A relative specifier becomes a bare one, which the import map's scope for that script maps.
 * - The `import` of `import()` and `import.meta` becomes the name of a function for that script.
 */
import { init, parse } from "es-module-lexer/minimal";

import { nextTask } from "../next-task.js";
import { isUrl, mergeImportMaps } from "../runtime/import-map.js";
import { checkScript } from "../runtime/missing.js";
import { copies, pageBase, resolvePlain, toPlain, toReal } from "../runtime/resolver.js";
import { copyOf, files, prepared, sourceOf, textOf, urlOf } from "./files.js";
import { redirectLocation } from "./location.js";
import { isScript, typeOf } from "./types.js";

const STATIC = -1;
const KEYWORD = "import";
const YIELD_EVERY_MS = 200;

/** @type {import("../runtime/import-map.js").ImportMap} */
let map;
/** @type {Map<string, {base: string, specifiers: Map<string, string>}>} by blob: URL */
const scripts = new Map();
let importers = 0;

/**
 * @param {Record<string, any>} imports
 * @param {string} key
 * @returns {string | undefined}
 */
function match(imports, key) {
  if (Object.hasOwn(imports, key)) return imports[key];
  const folders = Object.keys(imports).filter((each) => each.endsWith("/") && key.startsWith(each));
  const [longest] = folders.sort((a, b) => b.length - a.length);
  return longest && imports[longest] + key.slice(longest.length);
}

/**
 * The real URL of an import, or undefined for a name that no import map covers.
 * @param {string} specifier
 * @param {string} base real
 */
export function resolveImport(specifier, base) {
  const key = isUrl(specifier) ? resolvePlain(specifier, toPlain(base)) : specifier;
  const scopes = Object.keys(map.scopes).filter((scope) => base.startsWith(scope));
  const innermostFirst = scopes.sort().reverse();
  const maps = [...innermostFirst.map((scope) => map.scopes[scope]), map.imports];
  const mapped = maps.map((imports) => match(imports, key)).find(Boolean);
  return mapped ?? (key.includes(":") ? key : undefined);
}

/**
 * @param {string} base real
 * @returns {string} the name of a global that stands in for `import` there
 */
function defineImporter(base) {
  const name = `$I${(importers++).toString(36).padStart(KEYWORD.length - 2, "0")}`;
  /** @type {(specifier: unknown, options?: ImportCallOptions) => Promise<unknown>} */
  const load = async (specifier, options) => {
    const url = resolveImport(String(specifier), base);
    const source = url ? sourceOf(url) : String(specifier);
    return importModule(source, options).catch((/** @type {unknown} */ error) => {
      checkImports(source);
      throw error;
    });
  };
  const meta = { url: base, resolve: (/** @type {string} */ each) => resolveImport(each, base) };
  Object.defineProperty(self, name, { value: Object.assign(load, { meta }) });
  return name;
}

/**
 * Logs what a module that failed to load is missing, which Firefox does not always tell.
 * @param {string} source
 */
export function checkImports(source) {
  const reached = new Set([source]);
  for (const url of reached) {
    const { base = "", specifiers = [] } = scripts.get(url) ?? {};
    for (const [, name] of specifiers) reached.add(sourceOf(resolveImport(name, base) ?? ""));
    if (!base) checkScript(url);
  }
}

// Some versions of esbuild refuse a second argument.
const importModule = new Function("url", "options", "return import(url, options)");

/**
 * None for code that does not parse, which the browser will report better.
 * @param {string} code
 */
export function importsIn(code) {
  try {
    return code.includes("import") || code.includes("export") ? parse(code)[0] : [];
  } catch {
    return [];
  }
}

/**
 * @param {string} code
 * @param {string} base the real URL that its imports start from
 */
function prepare(code, base) {
  const specifiers = new Map();
  let importer;
  /** @type {[number, string][]} */
  const changes = [];
  for (const { n: name, s: start, ss: statement, d: kind } of importsIn(code)) {
    if (kind !== STATIC) {
      changes.push([statement, (importer ??= defineImporter(base))]);
    } else if (name && /^[./]/.test(code[start]) && isUrl(name)) {
      const sign = name[0] === "." ? "~" : "^";
      changes.push([start, sign]);
      specifiers.set(sign + name.slice(1), name);
    } else if (name) {
      specifiers.set(name, name);
    }
  }
  let changed = "";
  for (const [at, text] of changes.sort(([a], [b]) => a - b)) {
    changed += code.slice(changed.length, at) + text;
  }
  changed += code.slice(changed.length);
  const copy = copyOf(redirectLocation(changed), typeOf(".js"), base);
  scripts.set(copy, { base, specifiers });
  return copy;
}

/**
 * Gives each inline script a blob: URL too, since browsers do not count lines in written markup.
 * @param {import("./read-page.js").Page} page
 */
function prepareInline({ parsed, text }) {
  let [at, lines, lineStart] = [0, 0, 0];
  for (const script of parsed.querySelectorAll("script:not([src])")) {
    const type = script.getAttribute("type")?.trim() ?? "";
    const code = script.textContent;
    const runs = /^(|module|(text|application)\/(x-)?(java|ecma)script)$/i.test(type);
    if (!runs || !code || !(script instanceof HTMLScriptElement)) continue;
    for (const start = text.indexOf(`>${code}<`, at) + 1; at < start; at++) {
      if (text[at] === "\n") [lines, lineStart] = [lines + 1, at + 1];
    }
    const copy = prepare(code, toReal(pageBase));
    copies.set(copy, { url: toReal(pageBase), before: { lines, columns: at - lineStart } });
    script.setAttribute("src", copy);
    // These mean nothing on an inline script.
    if (!/module/i.test(type)) ["async", "defer"].forEach((name) => script.removeAttribute(name));
  }
}

/**
 * An import map cannot be added to, so all scripts are prepared before any runs.
 * @param {import("./read-page.js").Page} page
 */
export async function prepareScripts(page) {
  await init();
  map = mergeImportMaps();
  let busySince = performance.now();
  for (const path of [...files.keys()].filter(isScript)) {
    prepared.set(path, prepare(textOf(path), urlOf(path)));
    if (performance.now() - busySince < YIELD_EVERY_MS) continue;
    await nextTask();
    busySince = performance.now();
  }
  prepareInline(page);
}

/** The page's import map, with the copies in place of the files, and a scope for each copy. */
export function builtImportMap() {
  const own = Object.entries(map.imports).map(([key, url]) => [
    key,
    key.endsWith("/") || typeof url !== "string" ? url : sourceOf(url),
  ]);
  const held = [...prepared].flatMap(([path, copy]) => [
    [urlOf(path), copy],
    [toPlain(urlOf(path)), copy],
  ]);
  const scopes = [...scripts].map(([copy, { base, specifiers }]) => {
    const found = [...specifiers].map(([key, name]) => [key, resolveImport(name, base)]);
    const targets = found.flatMap(([key, url]) => (url ? [[key, sourceOf(url)]] : []));
    return [copy, Object.fromEntries(targets)];
  });
  return {
    imports: Object.fromEntries([...held, ...own]),
    scopes: { ...map.scopes, ...Object.fromEntries(scopes) },
    integrity: map.integrity,
  };
}
