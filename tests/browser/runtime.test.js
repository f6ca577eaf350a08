// What a page can do inside a preview. The parts share their servers and browsers, and each can
// also be run by itself.
import "./runtime/compatibility.js";
import "./runtime/real-apps.js";
import "./runtime/relay.js";
import "./runtime/console.js";
import "./runtime/source-maps.js";
import "./runtime/snippet.js";
import "./runtime/stand-ins.js";
