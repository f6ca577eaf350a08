/** Any value as one short, readable text. The work is bounded by the room, whatever the value. */
import { MAX_TEXT_LENGTH } from "../protocol.js";
import { cleanStack, root } from "./resolver.js";
import { stackText } from "./stack.js";

const MAX_DEPTH = 4;
const MAX_ITEMS = 50;
const MAX_INNER_STRING = 200;

/**
 * @typedef {object} Walk
 * @property {object[]} parents the objects that enclose the current value
 * @property {number} room how many more characters are worth making
 */

/**
 * @param {string} text
 * @param {number} length
 */
function cut(text, length) {
  if (text.length <= length) return text;
  const link = text.lastIndexOf(root, length - 1);
  return `${text.slice(0, link >= 0 && link + root.length >= length ? link : length - 1)}…`;
}

/**
 * Shortens text, first by turning the link's URLs into paths. It never cuts through the link's
 * token, whose remains nothing could recognise.
 * @param {string} text
 * @param {number} length
 */
export function clip(text, length) {
  if (text.length <= length) return text;
  return cut(cleanStack(cut(text, length + MAX_TEXT_LENGTH)), length);
}

/**
 * Strings stay as they are, and errors get their stacks. Never throws, and calls none of the app's
 * getters.
 * @param {unknown} value
 */
export function inspect(value) {
  if (typeof value === "string") return value;
  return show(value, { parents: [], room: MAX_TEXT_LENGTH });
}

/**
 * @param {any} value
 * @param {Walk} walk
 * @returns {string}
 */
function show(value, walk) {
  const { room } = walk;
  let text;
  try {
    text = value && typeof value === "object" ? showObject(value, walk) : showSimple(value);
  } catch {
    text = "[unreadable]";
  }
  walk.room = room - text.length;
  return text;
}

/** @param {any} value */
function showSimple(value) {
  if (typeof value === "string") return JSON.stringify(clip(value, MAX_INNER_STRING));
  if (typeof value === "function") return `[Function ${value.name || "(anonymous)"}]`;
  if (typeof value === "bigint") return `${value}n`;
  return Object.is(value, -0) ? "-0" : String(value);
}

/**
 * @param {any} value
 * @param {Walk} walk
 */
function showObject(value, walk) {
  if (walk.parents.includes(value)) return "[Circular]";
  if (value instanceof Node) return showNode(value);
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof RegExp || value instanceof URL) return String(value);
  if (value === window) return "Window";
  const name = Object.getPrototypeOf(value)?.constructor?.name || "Object";
  if (walk.parents.length >= MAX_DEPTH) return `[${name}]`;
  walk.parents.push(value);
  try {
    return value instanceof Error ? showError(value, walk) : showContents(value, name, walk);
  } finally {
    walk.parents.pop();
  }
}

/** @param {Node} node */
function showNode(node) {
  if (!(node instanceof Element)) {
    return node.nodeValue ? `${node.nodeName} ${showSimple(node.nodeValue)}` : node.nodeName;
  }
  const attributes = [...node.attributes].map(({ name, value }) => ` ${name}=${showSimple(value)}`);
  const inside = node.firstElementChild ? "…" : clip(node.textContent ?? "", MAX_INNER_STRING);
  return `<${node.localName}${attributes.join("")}>${inside && `${inside}</${node.localName}>`}`;
}

/**
 * An error inside another value gets one line.
 * @param {Error} error
 * @param {Walk} walk
 */
function showError(error, walk) {
  const title = Error.prototype.toString.call(error);
  if (!walk.parents.every((parent) => parent instanceof Error)) return `[${title}]`;
  const keys = Object.keys(error).filter((key) => !/^(name|message|stack|cause)$/.test(key));
  const extra = keys.length ? ` ${showProperties(error, keys, walk)}` : "";
  const causes = error instanceof AggregateError ? error.errors.slice(0, 3) : [];
  if (error.cause !== undefined) causes.push(error.cause);
  const because = causes.map((cause) => `\nCaused by: ${show(cause, walk)}`);
  return title + extra + stackText(error) + because.join("");
}

/**
 * @param {any} value
 * @param {string} name
 * @param {Walk} walk
 */
function showContents(value, name, walk) {
  /** @param {unknown} item */
  const showItem = (item) => show(item, walk);
  /** @param {unknown[]} pair */
  const showPair = (pair) => pair.map(showItem).join(" => ");

  if (Array.isArray(value)) return `[${list(value, value.length, showItem, walk)}]`;
  if (value instanceof Map || value instanceof Set) {
    const items = list(value, value.size, value instanceof Map ? showPair : showItem, walk);
    return `${name}(${value.size}) {${items}}`;
  }
  if (value instanceof ArrayBuffer) return `${name}(${value.byteLength})`;
  if (isList(value)) {
    return `${name}(${value.length}) [${list(value, value.length, showItem, walk)}]`;
  }
  if ([Headers, FormData, URLSearchParams].some((kind) => value instanceof kind)) {
    return `${name} {${list(value, [...value].length, showPair, walk)}}`;
  }
  return `${name === "Object" ? "" : `${name} `}${showProperties(value, keysOf(value), walk)}`;
}

/**
 * A typed array, a NodeList or the like.
 * @param {any} value
 */
function isList(value) {
  return Symbol.iterator in value && typeof value.length === "number";
}

/**
 * The browser's own objects, such as events, keep their data in getters of their prototypes.
 * @param {any} value
 */
function keysOf(value) {
  if (!(Symbol.toStringTag in value)) return Object.keys(value);
  const keys = [];
  for (const key in value) {
    if (Object.hasOwn(value, key) || !/^[A-Z_]+$/.test(key)) keys.push(key);
  }
  return keys.filter((key) => Object.hasOwn(value, key) || !isMethod(value, key));
}

/**
 * @param {any} value
 * @param {string} key
 */
function isMethod(value, key) {
  try {
    return typeof value[key] === "function";
  } catch {
    return true;
  }
}

/**
 * @param {any} value
 * @param {string[]} keys
 * @param {Walk} walk
 */
function showProperties(value, keys, walk) {
  /** @param {string} key */
  function showProperty(key) {
    const label = /^[\w$]{1,80}$/.test(key) ? key : showSimple(key);
    walk.room -= label.length;
    const isGetter = Object.getOwnPropertyDescriptor(value, key)?.get;
    return `${label}: ${isGetter ? "[Getter]" : show(value[key], walk)}`;
  }
  return `{${list(keys, keys.length, showProperty, walk)}}`;
}

/**
 * @param {Iterable<any>} items
 * @param {number} size
 * @param {(item: any) => string} showItem
 * @param {Walk} walk
 */
function list(items, size, showItem, walk) {
  const parts = [];
  for (const item of items) {
    if (parts.length >= MAX_ITEMS || walk.room <= 0) break;
    parts.push(showItem(item));
    walk.room -= ", ".length;
  }
  if (parts.length < size) parts.push(`… ${size - parts.length} more`);
  return parts.join(", ");
}
