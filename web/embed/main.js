import { SaferoomPreview } from "./element.js";

// A page may load this script twice, as when two of its parts each add it.
if (!customElements.get("saferoom-preview")) {
  customElements.define("saferoom-preview", SaferoomPreview);
}
