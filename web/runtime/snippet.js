/**
 * Runs the code of run_js as an inline module, the one kind that imports relative to the page with
 * no URL of its own. Such a module gives no promise, so it is framed by lines that tell its state.
 */
import { explain } from "./explain.js";
import { expectSnippet, SNIPPET_NAME } from "./stack.js";

const HOOKS = "saferoomSnippet";
const NOT_LOADED =
  "The code did not run: a module that it imports could not be loaded. Check each import's path.";

/**
 * `using` tells when the body is left, also by a throw. Until then an error is the page's own, such
 * as one in a handler that the code has set off. Without `using`, any error ends the run.
 * @param {string} code
 */
function framed(code) {
  const enter = "dispose" in Symbol ? `using ${HOOKS}Body = ${HOOKS}.enter();` : "";
  const name = `//# sourceURL=${SNIPPET_NAME}`;
  return `${enter}${name}\n${code.replace(/^\uFEFF?#!/, "//")}\n;${HOOKS}.finish();`;
}

/** @param {string} text */
function addModule(text) {
  const script = Object.assign(document.createElement("script"), { type: "module", async: false });
  script.text = text;
  document.documentElement.append(script);
  script.remove();
  return script;
}

/**
 * @param {string} code
 * @param {AbortSignal} signal
 * @returns {Promise<"ok" | "error">}
 */
function run(code, signal) {
  return new Promise((resolve) => {
    const state = { hadTurn: false, inBody: false, sawError: false };
    /** @param {Partial<typeof state>} change */
    function update(change) {
      Object.assign(state, change);
      if (state.hadTurn && state.sawError && !state.inBody) resolve("error");
    }
    const hooks = {
      enter() {
        update({ inBody: true });
        const leave = () => update({ inBody: false, sawError: false });
        return { [Reflect.get(Symbol, "dispose")]: leave };
      },
      finish: () => resolve("ok"),
      hadTurn: () => update({ hadTurn: true }),
    };
    Object.defineProperty(window, HOOKS, { value: hooks, configurable: true });
    addEventListener("error", () => update({ sawError: true }), { signal });
    addModule(framed(code)).addEventListener("error", () => {
      explain(NOT_LOADED, { level: "error" });
      resolve("error");
    });
    // Scripts that are not async run in order.
    addModule(`${HOOKS}.hadTurn();`);
  });
}

/**
 * Settles once the module has.
 * @param {string} code
 */
export async function runSnippet(code) {
  const listening = new AbortController();
  expectSnippet();
  const status = await run(code, listening.signal);
  listening.abort();
  return status;
}
