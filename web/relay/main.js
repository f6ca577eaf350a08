/** Our page around a preview. It reports to the embed element, or minds the app by itself. */
import { checkPlace } from "./checks.js";
import { Outbox } from "./outbox.js";
import { entryPlace, holdRev, isEmbedded, isHeld, lookUp, root } from "./rev.js";
import { mapEntry } from "./source-maps.js";
import { Stage } from "./stage.js";
import css from "./style.css";

const PING_EVERY_MS = 500;
const MISSED_PINGS_OF_A_HANG = 6;

const { port1: ours, port2: theirs } = new MessageChannel();
const outbox = new Outbox(ours, (entry) => mapEntry(entry, root));

/** @type {Stage | undefined} */
let stage;

/** @param {unknown} given */
async function startingPlace(given) {
  const place = checkPlace(given);
  if (!place) return entryPlace();
  if (place.page === entryPlace().page || isHeld(place.page)) return place;
  return (await lookUp(place.page)).status === 404 ? entryPlace() : place;
}

/** @param {import("../protocol.js").ToRelay} message */
async function receive(message) {
  if (message.type === "start") {
    await holdRev(message.rev);
    const place = await startingPlace(message.place);
    stage ??= new Stage(outbox, place, message.code);
  } else if (stage) {
    stage.ping(message.id);
  } else {
    outbox.sendNow({ type: "pong", id: message.id, waiting: true });
  }
}

/** A page that hangs would hold up every preview that shares its process, in other tabs too. */
function watchAlone() {
  let missed = 0;
  theirs.onmessage = ({ data }) => {
    if (data.type === "pong" && !data.overdue) missed = 0;
  };
  setInterval(() => {
    if (missed++ < MISSED_PINGS_OF_A_HANG) stage?.ping(missed);
    else stage?.close("The page stopped responding. Reload to run it again.");
  }, PING_EVERY_MS);
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);
document.adoptedStyleSheets = [sheet];

ours.onmessage = (/** @type {MessageEvent} */ { data }) => receive(data);
if (isEmbedded) {
  parent.postMessage({ saferoom: "hello" }, "*", [theirs]);
} else {
  receive({ type: "start" });
  watchAlone();
}
