/** What the pane says when it has no page to show. */

/**
 * @typedef {{kind: keyof typeof NOTICES, detail?: string | null}} Reason
 * @typedef {object} Notice
 * @property {import("./preview.js").State} state
 * @property {string} title
 * @property {(detail: string) => string} [advice]
 * @property {string} [action] the label of a button that tries again
 */

/** @satisfies {Record<string, Notice>} */
const NOTICES = {
  connecting: { state: "loading", title: "Connecting…" },
  no_token: { state: "loading", title: "Waiting for a viewer token…" },
  loading: { state: "loading", title: "Loading the preview…" },
  recovering: {
    state: "loading",
    title: "Restarting the preview…",
    advice: () => "A script in the same browser process stopped answering.",
  },
  nothing_served: {
    state: "stopped",
    title: "Nothing to preview yet",
    advice: () => "Ask the agent to build something and serve it. It will appear here by itself.",
  },
  not_served: {
    state: "stopped",
    title: "This port is not being served",
    advice: () => "Ask the agent to serve it. The preview will start by itself.",
  },
  navigated: {
    state: "stopped",
    title: "The page kept leaving the preview",
    advice: () => "It was stopped after 3 tries. The agent's next change starts it again.",
    action: "Run it again",
  },
  hung: {
    state: "hung",
    title: "The page stopped responding",
    advice: () => "It may be in an endless loop. The agent's next change starts it again.",
    action: "Run it again",
  },
  misconfigured: { state: "error", title: "The preview is not set up", advice: (detail) => detail },
  no_preview_site: {
    state: "error",
    title: "There is no preview site to run this on",
    advice: (detail) =>
      `${detail} Set the preview-origin meta tag to Saferoom's preview origin, or remove the tag.`,
  },
  token_refused: {
    state: "error",
    title: "Access to this preview has ended",
    advice: () => "Its token has expired or was revoked. Reload this page to get a new one.",
  },
  unreachable: {
    state: "error",
    title: "Saferoom cannot be reached",
    advice: () =>
      "Trying again. If this lasts, check the network, that this page's origin is in Saferoom's " +
      "trusted_origins, and that this page's connect-src allows the API.",
    action: "Try now",
  },
  site_refused: {
    state: "error",
    title: "The preview site did not load",
    advice: (detail) => `Check that ${detail} is up, and that this page's frame-src allows it.`,
    action: "Try again",
  },
  tab_refused: {
    state: "error",
    title: "This page's Content Security Policy blocks the preview",
    advice: () =>
      "With no preview site it runs in this tab, which needs blob: frames and inline scripts. " +
      "Name a preview site in the preview-origin meta tag, or allow those.",
  },
  both_refused: {
    state: "error",
    title: "The preview site did not load",
    advice: () =>
      "Check that it is up, and that this page's frame-src allows it. This page's Content " +
      "Security Policy also blocks running the preview in this tab.",
    action: "Try again",
  },
  failed: {
    state: "error",
    title: "The preview could not start",
    advice: (detail) => detail,
    action: "Try again",
  },
};

/** @param {Reason} reason */
export function describe({ kind, detail }) {
  /** @type {Notice} */
  const { advice, ...notice } = NOTICES[kind];
  return { ...notice, advice: advice?.(detail ?? "").trim() ?? "" };
}

/** @param {boolean} inTab */
export function tipOf(inTab) {
  return inTab
    ? "It runs in this tab, in a sandbox. A separate site would keep it further apart."
    : "It runs on a separate site, in a process of its own.";
}
