customElements.define("saferoom-preview", class extends HTMLElement {});
