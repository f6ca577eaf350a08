/** Stacks in one form for all browsers, with true positions and none of our own frames. */
import { locate, page, pathOf } from "./resolver.js";

/** What the code of run_js is called. A line of ours precedes it. */
export const SNIPPET_NAME = "run_js";

const MAX_FRAMES = 10;
const V8_FRAME = /^ +at (?:async )?(?:(.*?) \()?(\S+):(\d+):(\d+)\)?$/;
const OTHER_FRAME = /^(?:[^@*]*\*)?([^@]*)@(\S+):(\d+):(\d+)$/;

/** @typedef {{source?: string, line?: number, column?: number}} Position */
/** @typedef {{name: string, position: Position, isOwn: boolean}} Frame */

let hasSnippet = false;

/** From now on, an inline script that does not parse is taken for the code of run_js. */
export function expectSnippet() {
  hasSnippet = true;
}

/**
 * @param {string} url
 * @param {number} line
 * @param {number} column
 * @returns {Position | undefined}
 */
export function positionAt(url, line, column) {
  if (url === SNIPPET_NAME) return { source: url, line: line - 1, column };
  return url && line && !/^(saferoom-|data:)/.test(url) ? locate(url, line, column) : undefined;
}

/**
 * @param {unknown} error
 * @returns {Frame[]}
 */
function framesOf(error) {
  if (!(error instanceof Error) || typeof error.stack !== "string") return [];
  // V8 puts the message first, and a message may quote another stack.
  const lines = error.stack.replace(`: ${error.message}`, "").split("\n", 4 * MAX_FRAMES);
  return lines.flatMap((text) => {
    const match = text.length < 1000 && (V8_FRAME.exec(text) ?? OTHER_FRAME.exec(text));
    if (!match) return [];
    const [, name = "", url, line, column] = match;
    const position = positionAt(url, Number(line), Number(column));
    const isOwn = url === SNIPPET_NAME || pathOf(url) !== undefined;
    return position ? [{ name, position, isOwn }] : [];
  });
}

/**
 * Where the error was made. The project's own code is preferred to a library's, as that is where
 * the remedy lies.
 * @param {unknown} error
 */
export function positionOf(error) {
  const frames = framesOf(error);
  return (frames.find(({ isOwn }) => isOwn) ?? frames[0])?.position;
}

/**
 * Each frame follows a newline.
 * @param {Error} error
 */
export function stackText(error) {
  const lines = framesOf(error).map(({ name, position: { source, line, column } }) => {
    const where = `${source}:${line}:${column}`;
    return `\n    at ${name ? `${name} (${where})` : where}`;
  });
  return lines.slice(0, MAX_FRAMES).join("");
}

/** Where the app called us from. */
export const callerPosition = () => positionOf(new Error());

/**
 * For an error with no stack, such as that of a script that does not parse.
 * @param {ErrorEvent} event
 */
export function positionOfEvent({ error, filename, lineno, colno }) {
  const told = positionAt(filename, lineno, colno);
  // Firefox heeds a sourceURL only in code that it could compile.
  const isSnippet = hasSnippet && error instanceof SyntaxError && told?.source === page;
  return isSnippet ? positionAt(SNIPPET_NAME, lineno, colno) : told;
}
