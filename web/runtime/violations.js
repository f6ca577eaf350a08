/** Says what the page's Content Security Policy blocked, and what would work. */
import { explain } from "./explain.js";
import { clip } from "./inspect.js";
import { isPort, origin, pathOf } from "./resolver.js";
import { positionAt } from "./stack.js";

const MAX_URL_LENGTH = 300;

/** @type {Record<string, string>} by the directive's first word */
const KINDS = {
  script: "script",
  style: "style sheet",
  img: "image",
  font: "font",
  media: "media file",
  connect: "request to",
  worker: "worker",
  frame: "frame",
  object: "embedded object",
};

/**
 * The outside hosts that the policy allows for a kind of load.
 * @param {string} policy
 * @param {string} kind
 */
function allowedHosts(policy, kind) {
  const directive = policy.split(";").find((each) => each.trim().startsWith(`${kind}-src `)) ?? "";
  return directive
    .split(" ")
    .filter((source) => /^https?:/.test(source) && !source.startsWith(`${origin}/`));
}

/**
 * @param {string} kind
 * @param {boolean} isOutside
 * @param {string} policy
 */
function remedy(kind, isOutside, policy) {
  if (kind === "frame" || kind === "object") {
    return "A preview cannot embed other pages. Put the content in this one, or in a srcdoc frame.";
  }
  if (kind === "connect" && isOutside) {
    const place = isPort ? "a file of the project and fetch that" : "the page itself";
    return `A preview has no network. Put sample data in ${place}.`;
  }
  if (!isPort) {
    const alone = kind === "worker" ? "Do the work in the page" : "Put it inline in the page";
    const add = isOutside ? "add it to the project and " : "";
    const served = `${add}serve the folder on a port`;
    return `A preview of one file loads nothing else. ${alone}, or ${served}.`;
  }
  const hosts = allowedHosts(policy, kind).join(" or ");
  const otherwise = hosts && `, or load it from ${hosts}`;
  return `That host is not allowed. Add the file to the project and use its path${otherwise}.`;
}

/** @param {SecurityPolicyViolationEvent} event */
function onViolation(event) {
  const { blockedURI, effectiveDirective, originalPolicy } = event;
  const [kind] = effectiveDirective.split("-");
  const path = pathOf(blockedURI);
  // On a port, the runtime loads these again from their real URLs.
  if (isPort && path !== undefined && !/^(frame|object)$/.test(kind)) return;
  const isOutside = path === undefined && /^(http|ws)s?:/.test(blockedURI);
  const target = clip(path ?? blockedURI.replace(/[?#].*/s, ""), MAX_URL_LENGTH);
  const what = `${KINDS[kind] ?? "load of"} ${target}`.trim();
  explain(`Blocked the ${what}. ${remedy(kind, isOutside, originalPolicy)}`, {
    level: "error",
    position: positionAt(event.sourceFile, event.lineNumber, event.columnNumber),
  });
}

export function watchViolations() {
  addEventListener("securitypolicyviolation", onViolation, true);
}
