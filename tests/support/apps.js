/** Small apps, for the tests of what runs inside a preview. */

/** A page whose script starts on line 2. */
export const pageWith = (script, markup = "") =>
  `<!doctype html><body>${markup.replaceAll("\n", "")}<script>\n${script}\n</script>`;

/**
 * Gives `show(files, {policy, code})`, which gives the PreviewTab once the app has loaded. `files`
 * may be the text of index.html alone, and must be for the "strict" policy.
 */
export function showIn(rig) {
  return async (files, { policy = "app", ...options } = {}) => {
    const link = await (policy === "strict"
      ? rig.link(files, "index.html")
      : rig.serve(typeof files === "string" ? { "index.html": files } : files));
    const tab = await rig.embed(link, options);
    await tab.message("loaded");
    return tab;
  };
}

export const textsOf = async (tab) => (await tab.entries()).map(({ text }) => text);

/** Such as "app.js:3:9". */
export const placeOf = ({ source, line, column }) => `${source}:${line}:${column}`;
