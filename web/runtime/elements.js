/**
 * Does for the elements and styles that code makes what the server does for markup: sends their
 * URLs to the rev, with CORS.
 */
import { mapCssUrls } from "./css.js";
import { delivery } from "./delivery.js";
import { watchLoad } from "./missing.js";
import { mapArgument, wrapConstructor, wrapMethod, wrapSetter } from "./patch.js";
import { pageBase, resolve, toReal } from "./resolver.js";
import { localSprite } from "./sprites.js";

const { getAttribute, setAttribute } = Element.prototype;

/** @type {Record<string, string[]>} */
const URL_ATTRIBUTES = {
  img: ["src", "srcset"],
  source: ["src", "srcset"],
  script: ["src"],
  link: ["href"],
  video: ["src", "poster"],
  audio: ["src"],
  track: ["src"],
  input: ["src"],
  image: ["href", "xlink:href"],
  use: ["href", "xlink:href"],
};
const MAY_HOLD_URL = `${Object.keys(URL_ATTRIBUTES)},style,template,[style*="url("]`;
const documentBase = toReal(pageBase);

/**
 * Leaves a URL as it was written if the browser will load the right file for it.
 * @param {string} url
 * @param {string} [base]
 */
function fixUrl(url, base) {
  if (/^\s*(#|data:|blob:|$)/i.test(url)) return url;
  const real = delivery.source(resolve(url, base));
  return real === url || real === new URL(url, documentBase).href ? url : real;
}

/** @param {unknown} css */
function fixCss(css) {
  return mapCssUrls(String(css), (url) => fixUrl(url, pageBase));
}

/** @param {Element} element */
function askForCors(element) {
  const mode = getAttribute.call(element, "crossorigin");
  const takesIt = !/^(source|track|input)$/.test(element.localName);
  if (takesIt && (mode ?? "use-credentials") === "use-credentials") {
    setAttribute.call(element, "crossorigin", "");
  }
}

/**
 * Readies an element for an attribute, and gives the value to set.
 * @param {Element} element
 * @param {string} name
 * @param {unknown} value
 * @param {string} [base]
 */
function fixAttribute(element, name, value, base) {
  if (name === "style") return fixCss(value);
  if (!URL_ATTRIBUTES[element.localName]?.includes?.(name)) return value;
  const text = String(value);
  if (/^\s*(data:|blob:|$)/i.test(text)) return value;
  if (element.localName === "use") return localSprite(text, base);
  askForCors(element);
  watchLoad(element);
  if (name !== "srcset") return fixUrl(text, base);
  return text.replace(/(^\s*|,\s*)([^\s,]+)/g, (_, before, url) => before + fixUrl(url, base));
}

/**
 * @param {Element} element
 * @param {string} name
 */
function fixExisting(element, name) {
  const value = getAttribute.call(element, name);
  const fixed = value && fixAttribute(element, name, value, pageBase);
  if (fixed !== value) setAttribute.call(element, name, String(fixed));
}

/** @param {Node} node a child of a style element */
function fixStyleText(node) {
  const fixed = fixCss(node.nodeValue);
  if (node instanceof Text && fixed !== node.data) node.data = fixed;
}

const seen = new WeakSet();

/** @param {Element} element */
function fixElement(element) {
  if (element instanceof HTMLTemplateElement) fixTree(element.content);
  if (seen.has(element)) return;
  seen.add(element);
  if (element.localName === "style") element.childNodes.forEach(fixStyleText);
  if (element instanceof HTMLMediaElement && element.firstElementChild) askForCors(element);
  fixExisting(element, "style");
  URL_ATTRIBUTES[element.localName]?.forEach?.((name) => fixExisting(element, name));
}

/** @param {Element | DocumentFragment} top */
export function fixTree(top) {
  if (top instanceof Element && top.matches(MAY_HOLD_URL)) fixElement(top);
  if (top.firstElementChild) top.querySelectorAll(MAY_HOLD_URL).forEach(fixElement);
}

// Catches what no wrapper sees, such as `style.background`, before the next rendering.
const observer = new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records) {
    if (type === "attributes") fixExisting(/** @type {Element} */ (target), "style");
    for (const node of addedNodes) {
      if (node instanceof Element) fixTree(node);
      else if (target instanceof HTMLStyleElement) fixStyleText(node);
    }
  }
});

/** @param {Node} top */
function observe(top) {
  observer.observe(top, { subtree: true, childList: true, attributeFilter: ["style"] });
  return top;
}

function wrapAttributes() {
  for (const [tag, names] of Object.entries(URL_ATTRIBUTES)) {
    const own = Object.getPrototypeOf(document.createElement(tag));
    // Video and audio share one `src`.
    for (const owner of tag === "audio" ? [HTMLMediaElement.prototype] : [own]) {
      for (const name of names) {
        wrapSetter(owner, name, (set, value, self) => set(fixAttribute(self, name, value)));
      }
    }
  }
  for (const [index, method] of ["setAttribute", "setAttributeNS"].entries()) {
    wrapMethod(Element.prototype, method, (native, args, self) => {
      const name = String(args[index]).toLowerCase();
      if (args.length > index + 1) args[index + 1] = fixAttribute(self, name, args[index + 1]);
      native(...args);
    });
  }
  wrapConstructor("Audio", (native, [src]) => Object.assign(native(), src != null && { src }));
}

/** Images start to load in a microtask, so those in new markup are put right before that. */
function wrapMarkup() {
  /** @type {(html: unknown, top: Element | DocumentFragment | null) => void} */
  const fixNew = (html, top) => {
    if (top && /src|href|poster|url\(|@import/i.test(String(html))) fixTree(top);
  };
  for (const { prototype } of [Element, ShadowRoot]) {
    for (const name of ["innerHTML", "outerHTML"]) {
      wrapSetter(prototype, name, (set, html, self) => {
        const top = name === "innerHTML" ? self : self.parentNode;
        set(self instanceof HTMLStyleElement && top === self ? fixCss(html) : html);
        fixNew(html, top);
      });
    }
  }
  wrapMethod(Element.prototype, "insertAdjacentHTML", (native, [where, html], self) => {
    native(where, html);
    fixNew(html, /^(afterbegin|beforeend)$/i.test(where) ? self : self.parentNode);
  });
  wrapMethod(Range.prototype, "createContextualFragment", (native, [html]) => {
    const fragment = native(html);
    fixNew(html, fragment);
    return fragment;
  });
  wrapMethod(Element.prototype, "attachShadow", (native, args) => observe(native(...args)));
  // What is written loads at once.
  for (const name of ["write", "writeln"]) {
    mapArgument(Document.prototype, name, 0, (html) =>
      String(html).replace(
        /(<(?:script|link|img))(\s[^<>]*?\b(?:src|href)=["']?)([^"'\s>]+)/gi,
        (_, tag, before, url) => `${tag} crossorigin${before}${fixUrl(url)}`,
      ),
    );
  }
}

function wrapStyles() {
  for (const name of ["insertRule", "replace", "replaceSync"]) {
    mapArgument(CSSStyleSheet.prototype, name, 0, fixCss);
  }
  mapArgument(CSSStyleDeclaration.prototype, "setProperty", 1, fixCss);
  wrapSetter(CSSStyleDeclaration.prototype, "cssText", (set, css) => set(css && fixCss(css)));
  wrapConstructor("FontFace", (native, [family, source, ...rest]) =>
    native(family, typeof source === "string" ? fixCss(source) : source, ...rest),
  );
}

export function installElements() {
  wrapAttributes();
  wrapMarkup();
  wrapStyles();
  observe(document);
}
