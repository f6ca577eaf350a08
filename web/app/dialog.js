/** Asking before doing. */
import { fill, h } from "./dom.js";
import { button, messageOf } from "./widgets.js";

/**
 * Calls `submit` with the form's values, and shows its failure in `fault`.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} fault
 * @param {(values: Record<string, string>) => unknown} submit
 */
export function onSubmit(form, fault, submit) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    fill(fault);
    try {
      await submit(Object.fromEntries([...new FormData(form)].map(([k, v]) => [k, String(v)])));
    } catch (error) {
      fill(fault, messageOf(error));
    }
    form.ariaBusy = null;
  });
}

export const faultLine = () => h("p", { class: "fault", role: "alert" });

/**
 * Opens a form over the page. It stays, with what was typed, until `submit` succeeds.
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.text
 * @param {import("./dom.js").Child} [question.fields]
 * @param {string} question.verb
 * @param {boolean} [question.destroys]
 * @param {(values: Record<string, string>) => unknown} submit
 */
export function ask({ title, text, fields, verb, destroys }, submit) {
  const fault = faultLine();
  const form = h(
    "form",
    {},
    h("h2", { id: "question" }, title),
    h("p", {}, text),
    fields,
    fault,
    h(
      "div",
      { class: "actions" },
      button("Cancel", () => dialog.close()),
      h("button", { class: destroys ? "danger" : "primary" }, verb),
    ),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question", onclose: () => dialog.remove() },
    form,
  );
  onSubmit(form, fault, async (values) => {
    await submit(values);
    dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
}
