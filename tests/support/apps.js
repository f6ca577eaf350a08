/** Small apps, for the tests of what runs inside a preview. */
import { WAYS } from "./rig.js";

/** Each browser leaves one way of showing a port to the other, unless SAFEROOM_ALL is set. */
export function waysIn(browserName) {
  const left = browserName === "firefox" ? "sync" : "tab";
  return WAYS.filter((way) => process.env.SAFEROOM_ALL || way !== left);
}

/** A page whose script starts on line 2. */
export const pageWith = (script, markup = "") =>
  `<!doctype html><body>${markup.replaceAll("\n", "")}<script>\n${script}\n</script>`;

/**
 * Gives `show(files, {code})`, which gives the PreviewTab once the app has loaded. `files` may be
 * the text of index.html alone, and must be if `way` is "strict".
 */
export function showIn(rig, way) {
  return async (files, options) => {
    const tab = await (way === "strict"
      ? rig.embed(await rig.link(files, "index.html"), options)
      : rig.show(way, typeof files === "string" ? { "index.html": files } : files, options));
    await tab.message("loaded");
    return tab;
  };
}

export const textsOf = async (tab) => (await tab.entries()).map(({ text }) => text);

/** Such as "app.js:3:9". */
export const placeOf = ({ source, line, column }) => `${source}:${line}:${column}`;

/** A newline is Enter. Firefox takes keys for a frame in another process only at that frame. */
export async function typeIn(frame, text) {
  if (!frame.browsingContext) return frame.page().keyboard.type(text);
  const actions = [...text.replaceAll("\n", "\uE007")].flatMap((value) =>
    ["keyDown", "keyUp"].map((type) => ({ type, value })),
  );
  return frame.browsingContext.performActions([{ type: "key", id: "keys", actions }]);
}
