/** Runs before the app's own code, in every page of a preview. */
import { nextTask } from "../next-task.js";
import { openChannel, send } from "./channel.js";
import { flushConsole, installConsole } from "./console.js";
import { installElements } from "./elements.js";
import { installImportMap, mergeImportMaps } from "./import-map.js";
import { loadIndexedDbOnUse } from "./indexeddb-loader.js";
import { missingFilesLogged, reportOnce, watchMissingFiles } from "./missing.js";
import { installNavigation } from "./navigation.js";
import { restoreScroll, scrollBackTo, watchPlace } from "./place.js";
import { installRequests } from "./requests.js";
import { root } from "./resolver.js";
import { settings } from "./settings.js";
import { watchSize } from "./size.js";
import { runSnippet } from "./snippet.js";
import { installStandIns } from "./stand-ins.js";
import { installWorkers } from "./workers.js";

/** Settles when what has gone wrong so far is on its way to the relay. */
async function settle() {
  // Rejections are found to be unhandled in a task of their own.
  await nextTask();
  await nextTask();
  await missingFilesLogged();
  flushConsole();
}

async function finishLoading() {
  await settle();
  restoreScroll();
  watchSize();
  send({ type: "loaded" });
}

/** @param {string} code */
async function run(code) {
  const status = await runSnippet(code);
  await settle();
  send({ type: "ran", status });
}

/** @param {typeof mergeImportMaps} importMap */
export function startRuntime(importMap = mergeImportMaps) {
  openChannel((message) => {
    if (message.type === "scroll") scrollBackTo(message.place);
    else if (message.type === "run") run(message.code);
  });
  installConsole();
  installStandIns();
  installNavigation();
  if (settings.isPort) {
    installImportMap(importMap());
    installRequests();
    installElements();
    installWorkers();
    loadIndexedDbOnUse(root);
    watchMissingFiles();
  }
  watchPlace();
  if (settings.absence) reportOnce(settings.absence);
  addEventListener("load", finishLoading, { once: true });
}
