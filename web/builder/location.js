/**
 * `location` cannot be wrapped, but code can be made to ask for other properties of it. Each stands
 * in for the real one on `location`, and is the real one on any other object.
 */
import { delivery } from "../runtime/delivery.js";
import { visit } from "../runtime/navigation.js";
import { wrapConstructor } from "../runtime/patch.js";
import { currentUrl, pathOf, resolvePlain, toReal } from "../runtime/resolver.js";
import { isInTab } from "./files.js";

const PARTS = /** @type {const} */ ([
  "origin",
  "protocol",
  "host",
  "hostname",
  "pathname",
  "search",
]);

// On the preview site the address is true, and only a navigation would leave the built pages.
const USE = isInTab
  ? new RegExp(`\\blocation\\.(href|assign|replace|reload|${PARTS.join("|")})\\b`, "g")
  : /\blocation\.(href(?=\s*=[^=])|assign|replace)\b/g;

/** @param {string} name */
const disguise = (name) => `$_${name.slice(2)}`;

/** @param {string} code */
export const redirectLocation = (code) =>
  code.replace(USE, (_, name) => `location.${disguise(name)}`);

/**
 * @param {"assign" | "replace"} how
 * @param {unknown} given
 */
export function navigate(how, given) {
  const url = resolvePlain(String(given));
  if (pathOf(url) === undefined) location[how](url);
  else visit(url, how);
}

/** Firefox cannot reload a srcdoc frame that has made a history entry. */
export function reload() {
  if (isInTab) delivery.open(toReal(currentUrl()), "replace");
  else location.reload();
}

/**
 * @param {string} name
 * @param {() => unknown} get
 * @param {(value: unknown) => void} [set]
 */
function standIn(name, get, set) {
  Object.defineProperty(Object.prototype, disguise(name), {
    get() {
      return this === location ? get() : this[name];
    },
    set(value) {
      if (this === location) set?.(value);
      else this[name] = value;
    },
  });
}

export function installLocation() {
  standIn("href", currentUrl, (url) => navigate("assign", url));
  standIn("reload", () => reload);
  for (const how of /** @type {const} */ (["assign", "replace"])) {
    standIn(how, () => navigate.bind(null, how));
  }
  for (const part of PARTS) {
    standIn(
      part,
      () => new URL(currentUrl())[part],
      (value) => navigate("assign", Object.assign(new URL(currentUrl()), { [part]: value })),
    );
  }
  if (!isInTab) return;
  wrapConstructor("URL", (native, args) =>
    native(...args.map((url) => (url === location ? currentUrl() : url))),
  );
}
