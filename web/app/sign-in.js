/** Signing in, with a one-time link or a pasted key. */
import { send } from "./api.js";
import { faultLine, onSubmit } from "./dialog.js";
import { fill, h } from "./dom.js";
import { remember } from "./router.js";
import { field, messageOf } from "./widgets.js";

/** @typedef {(key: import("./types.js").Key) => void} SignedIn */

function keyFields() {
  return [
    h("p", {}, "Paste a key, or run ", h("code", {}, "saferoom login-link"), " on the server."),
    field("Key", { name: "key", type: "password", required: true, placeholder: "srk_…" }),
  ];
}

/**
 * A link waits for a press, because mail scanners run a page's scripts too, and so that nobody is
 * signed in to another's account unawares. Only the link of `saferoom dev` does not.
 * @param {SignedIn} signedIn
 * @param {boolean} hasSession
 * @returns {Promise<import("./types.js").Page>}
 */
export async function signInPage(signedIn, hasSession) {
  const link = new URLSearchParams(location.hash.slice(1));
  const fields = h("div");
  const fault = faultLine();
  const form = h(
    "form",
    { class: "card sign-in" },
    h("h1", { tabindex: -1 }, "Sign in to Saferoom"),
    fields,
    fault,
    h("button", { class: "primary" }, "Sign in"),
    hasSession && h("a", { href: "/" }, "Stay signed in as you are"),
  );
  let code = link.get("code");

  /** @param {Record<string, string>} values */
  async function signIn({ key }) {
    const order = code ? { code } : { key: key.trim() };
    signedIn(await send("POST", "/session", order).catch(askForKey));
  }

  /** @param {import("./api.js").Problem} problem */
  function askForKey(problem) {
    if (problem.code === "invalid_login_link") {
      code = null;
      fill(fields, keyFields());
    }
    throw problem;
  }

  remember(location.pathname + location.search);
  fill(fields, code ? h("p", {}, "This link signs you in on this browser, once.") : keyFields());
  onSubmit(form, fault, signIn);
  if (code && link.has("now") && location.hostname === "localhost") {
    await signIn({}).catch((error) => fill(fault, messageOf(error)));
  }
  return { title: "Sign in", content: form };
}
