/** Starting a diagnosis. */
import { send } from "./api.js";
import { ask } from "./dialog.js";
import { navigate } from "./router.js";
import { field } from "./widgets.js";

const TEXT = "A worker reads the errors and the logs around them. You may leave while it does.";

const question = () =>
  field("Question (optional)", { name: "question", placeholder: "Did the last release cause it?" });

/**
 * @param {object} subject
 * @param {string} asked
 */
async function start(subject, asked) {
  const run = await send("POST", "/diagnoses", { ...subject, question: asked.trim() || null });
  navigate(`/diagnoses/${run.id}`);
}

/** @param {{error_id: string} | {group_id: string}} subject */
export function askToDiagnose(subject) {
  const title = `Diagnose this ${"error_id" in subject ? "error" : "group"}`;
  ask({ title, text: TEXT, fields: question(), verb: "Diagnose" }, (values) =>
    start(subject, values.question),
  );
}

/**
 * @param {string} label
 * @param {number} time
 */
function timeField(label, time) {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  const value = local.toISOString().slice(0, "yyyy-mm-ddThh:mm".length);
  return field(label, { name: label, type: "datetime-local", value, required: true });
}

/** @param {number} lengthMs of the window that is offered, which ends now */
export function askToDiagnoseWindow(lengthMs) {
  // The field has no seconds, so it ends at the next minute.
  const end = Date.now() + 60_000;
  const fields = [timeField("From", end - lengthMs), timeField("To", end), question()];
  ask({ title: "Diagnose a window of time", text: TEXT, fields, verb: "Diagnose" }, (values) =>
    start({ from: new Date(values.From), to: new Date(values.To) }, values.question),
  );
}
