/** A finished diagnosis, on the page and as Markdown. Its words are a model's, and only text. */
import { h } from "./dom.js";
import { count } from "./format.js";
import { section } from "./widgets.js";

/**
 * @typedef {import("./types.js").Citation} Citation
 * @typedef {import("./types.js").Diagnosis} Diagnosis
 */

const ID = /\b([0-9a-f]{16})\b/;

/** @param {Citation} citation */
const urlOf = ({ id, type }) => (type === "group" ? `/errors/groups/${id}` : `/errors/${id}`);

/**
 * Gives a text as its plain pieces and its citations, followed by those of `ids` that it lacks.
 * @param {Diagnosis} diagnosis
 * @param {string} text
 * @param {string[]} ids
 */
function pieces({ citations }, text, ids = []) {
  const trailing = ids.filter((id) => !text.includes(id)).flatMap((id) => [" ", id]);
  return [...text.split(ID), ...trailing].map(
    (piece) => citations.find(({ id }) => id === piece) ?? piece,
  );
}

/**
 * @param {Diagnosis} diagnosis
 * @param {import("./timeline.js").Timeline} timeline
 */
export function reportView(diagnosis, timeline) {
  const { summary, likely_cause, evidence, next_actions, dropped_citations: dropped } = diagnosis;

  /** @param {Citation} citation */
  function citationLink(citation) {
    const { id, type, event_seq } = citation;
    /** @param {MouseEvent} event */
    function onclick(event) {
      if (!event_seq || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      timeline.reveal(event_seq, id);
    }
    const attributes = {
      class: "citation",
      href: urlOf(citation),
      title: `${type} ${id}`,
      onclick,
    };
    const ofItsType = diagnosis.citations.filter((each) => each.type === type);
    return h("a", attributes, `${type} ${ofItsType.indexOf(citation) + 1}`);
  }

  /** @type {(text: string, ids?: string[]) => import("./dom.js").Child} */
  const prose = (text, ids) =>
    pieces(diagnosis, text, ids).map((each) =>
      typeof each === "string" ? each : citationLink(each),
    );

  const findings = evidence.map(({ text, ids }) => h("li", {}, prose(text, ids)));
  const actions = next_actions.map((text) => h("li", {}, prose(text)));
  return section(
    "Diagnosis",
    h(
      "article",
      { class: "card padded report" },
      h("p", { class: "summary" }, prose(summary)),
      likely_cause && [h("h3", {}, "Likely cause"), h("p", {}, prose(likely_cause))],
      findings.length > 0 && [h("h3", {}, "Evidence"), h("ul", {}, findings)],
      actions.length > 0 && [h("h3", {}, "Next actions"), h("ol", {}, actions)],
      h(
        "p",
        { class: "about" },
        diagnosis.label,
        dropped > 0 && ` Not linked: ${count(dropped, "citation")} that named nothing.`,
      ),
    ),
  );
}

/**
 * One line, in which Markdown finds no markup and makes no link.
 * @param {string} text
 */
const literal = (text) =>
  text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#|~&@$]|:(?=\/\/)|(?<=www)\./gi, "\\$&");

/**
 * @param {string} title
 * @param {Diagnosis} diagnosis
 */
export function reportMarkdown(title, diagnosis) {
  const { summary, likely_cause, evidence, next_actions, label } = diagnosis;

  /** @param {string | Citation} piece */
  const markdown = (piece) =>
    typeof piece === "string" ? literal(piece) : `[${piece.id}](${location.origin}${urlOf(piece)})`;

  /** @type {(text: string, ids?: string[]) => string} */
  const prose = (text, ids) =>
    pieces(diagnosis, text.replace(/!(?=[0-9a-f]{16})/g, "! "), ids)
      .map(markdown)
      .join("")
      .trim()
      .replace(/^(\d*)([-+=.)])/, "$1\\$2");

  const sections = [
    [`# ${literal(title)}`, prose(summary)],
    ["## Likely cause", prose(likely_cause ?? "")],
    ["## Evidence", evidence.map(({ text, ids }) => `- ${prose(text, ids)}`).join("\n")],
    ["## Next actions", next_actions.map((text, i) => `${i + 1}. ${prose(text)}`).join("\n")],
    ["---", `${literal(label)} [The run and its evidence](${location.href})`],
  ];
  return `${sections
    .filter(([, body]) => body)
    .flat()
    .join("\n\n")}\n`;
}
