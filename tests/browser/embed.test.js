// <saferoom-preview>. The parts share their servers and browsers, and each can also be run by
// itself. Those that hang a browser's process have files of their own.
import "./embed/element.js";
import "./embed/connection.js";
import "./embed/sync.js";
import "./embed/sharing.js";
