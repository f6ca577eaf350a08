/**
 * Without `allow-forms` a browser gives up before it validates a form or fires `submit`. This does
 * the steps of HTML's form submission, all but the sending.
 */
import { afterDispatch } from "./after-dispatch.js";
import { explain } from "./explain.js";
import { wrapMethod } from "./patch.js";

/** @typedef {HTMLButtonElement | HTMLInputElement} Control */

const TEXT_FIELD = /^(text|search|tel|url|email|password|date|month|week|time|datetime-local|number)$/;
const NOT_SENT =
  "A form was not sent: a preview has no server to send it to. Handle its submit event, call " +
  "event.preventDefault(), and read the fields with new FormData(form).";

/** @type {WeakSet<HTMLFormElement>} */
const submitting = new WeakSet();

/**
 * A form's fields hide its own properties of the same name.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
const ownProperty = (form, name) => Reflect.get(HTMLFormElement.prototype, name, form);

/**
 * @param {unknown} node
 * @returns {node is Control}
 */
function isSubmitButton(node) {
  const isControl = node instanceof HTMLButtonElement || node instanceof HTMLInputElement;
  return isControl && (node.type === "submit" || node.type === "image");
}

/**
 * @param {HTMLFormElement} form
 * @param {Control | null} submitter
 */
function finish(form, submitter) {
  if (!form.isConnected) return;
  if ((submitter?.formMethod || ownProperty(form, "method")) === "dialog") {
    form.closest("dialog")?.close(submitter?.getAttribute("value") ?? undefined);
  } else {
    explain(NOT_SENT);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Control | null} submitter
 */
function submit(form, submitter) {
  if (!form.isConnected || submitting.has(form)) return;
  submitting.add(form);
  const isValid = form.noValidate || submitter?.formNoValidate || form.reportValidity();
  const event = new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter });
  const goesOn = isValid && form.dispatchEvent(event);
  submitting.delete(form);
  if (goesOn) finish(form, submitter);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const button = event
    .composedPath()
    .find((node) => node instanceof Element && node.matches("button, input, label, a[href]"));
  if (!isSubmitButton(button) || !button.form || button.matches(":disabled")) return;
  event.preventDefault();
  submit(button.form, button);
}

/**
 * Enter in a form with a submit button clicks that button. One with none is submitted if it has at
 * most one text field.
 * @param {KeyboardEvent} event
 */
function onKeyPress(event) {
  const [field] = event.composedPath();
  if (event.key !== "Enter" || !event.isTrusted || !(field instanceof HTMLInputElement)) return;
  const { form } = field;
  if (!form || !TEXT_FIELD.test(field.type)) return;
  const top = /** @type {ParentNode} */ (field.getRootNode());
  const controls = /** @type {Control[]} */ ([...top.querySelectorAll("button, input")]).filter(
    (control) => control.form === form,
  );
  const fields = controls.filter(({ type }) => TEXT_FIELD.test(type));
  // In a task of its own, so that the field's change event comes first.
  if (fields.length === 1 && !controls.some(isSubmitButton)) setTimeout(submit, 0, form, null);
}

export function installForms() {
  afterDispatch("click", onClick);
  afterDispatch("keypress", onKeyPress);
  wrapMethod(HTMLFormElement.prototype, "submit", (_, __, form) => finish(form, null));
  wrapMethod(HTMLFormElement.prototype, "requestSubmit", (native, [submitter = null], form) => {
    const isFit = submitter === null || (isSubmitButton(submitter) && submitter.form === form);
    // The browser throws the proper error for a wrong submitter.
    return isFit ? submit(form, submitter) : native(submitter);
  });
}
