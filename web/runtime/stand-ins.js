/** Stands in for what a page has on a plain server and lacks in a sandbox. */
import { installForms } from "./forms.js";
import { clip } from "./inspect.js";
import { addLine } from "./lanes.js";
import { watchRefusals } from "./refusals.js";
import { callerPosition } from "./stack.js";
import { installCookies, installStorage } from "./storage.js";
import { watchViolations } from "./violations.js";

const MAX_QUESTION_LENGTH = 800;

/**
 * @param {"info" | "warn"} level
 * @param {string} text
 */
function log(level, text) {
  addLine({ level, values: [text], toText: () => text, find: callerPosition });
}

/**
 * @template Answer
 * @param {string} name
 * @param {Answer} answer
 */
function answering(name, answer) {
  return (message = "") => {
    const question = JSON.stringify(clip(String(message), MAX_QUESTION_LENGTH));
    const remedy = "a preview shows no dialogs. Ask in the page instead, such as with <dialog>.";
    log("warn", `${name}(${question}) was answered ${answer}: ${remedy}`);
    return answer;
  };
}

export function installStandIns() {
  installStorage();
  installCookies();
  installForms();
  watchRefusals();
  watchViolations();
  window.alert = (message = "") => log("info", `alert: ${String(message)}`);
  window.confirm = answering("confirm", false);
  window.prompt = answering("prompt", null);
}
