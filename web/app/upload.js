/** Uploading files and folders. It goes on, in a tray, while the person moves between pages. */
import { fill, h } from "./dom.js";
import { count, number, size } from "./format.js";
import { parcelsOf, sendParcel, weightOf } from "./parcels.js";
import { button, messageOf, toast } from "./widgets.js";

const AT_ONCE = 3;
const FAULTS_SHOWN = 20;
// They come along with a project's folder unnoticed, and would use up its limit on files.
const SKIPPED = [".git", "node_modules"];

/** @typedef {import("./parcels.js").Item} Item */

/** Fires "done" when an upload has ended, however it did. */
export const uploads = new EventTarget();
export const tray = h("aside", { class: "tray", "aria-label": "Uploads" });

class Upload {
  #project;
  #waiting;
  #total;
  #stored = 0;
  /** @type {string[]} */
  #faults = [];
  #stop = new AbortController();
  #status = h("p");
  #progress = h("progress", { "aria-label": "Upload progress", value: 0 });
  #card = h("div", { class: "card" });

  /**
   * @param {string} project
   * @param {Item[]} items
   */
  constructor(project, items) {
    this.#project = project;
    this.#waiting = parcelsOf(items).reverse();
    this.#total = items.length;
    this.#progress.max = weightOf(items) || 1;
  }

  /** @param {string[]} skipped */
  async run(skipped) {
    const { signal } = this.#stop;
    fill(
      this.#card,
      this.#status,
      this.#progress,
      button("Cancel", () => this.#stop.abort()),
    );
    tray.append(this.#card);
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    await Promise.all(Array.from({ length: AT_ONCE }, () => this.#work()));
    this.#stop.abort();
    this.#report(skipped);
    uploads.dispatchEvent(new Event("done"));
  }

  async #work() {
    for (let parcel; !this.#stop.signal.aborted && (parcel = this.#waiting.pop());) {
      await this.#send(parcel);
    }
  }

  /**
   * A parcel is stored whole or not at all, so one that fails is halved, down to the file at fault.
   * @param {Item[]} parcel
   */
  async #send(parcel) {
    const { signal } = this.#stop;
    const weight = weightOf(parcel);
    let counted = 0;
    const advance = (/** @type {number} */ share) => {
      this.#progress.value += (share - counted) * weight;
      counted = share;
    };
    const files = `${number(this.#stored)} of ${count(this.#total, "file")}`;
    fill(this.#status, `Uploading to ${this.#project}: ${files}`);
    try {
      await sendParcel(this.#project, parcel, signal, advance);
      this.#stored += parcel.length;
    } catch (error) {
      if (signal.aborted) return;
      if (parcel.length > 1) {
        advance(0);
        await this.#send(parcel.slice(0, parcel.length >> 1));
        await this.#send(parcel.slice(parcel.length >> 1));
        return;
      }
      this.#faults.push(`${parcel[0].path} (${size(parcel[0].file.size)}): ${messageOf(error)}`);
    }
    advance(1);
  }

  /** @param {string[]} skipped */
  #report(skipped) {
    if (this.#stored === this.#total && !skipped.length) {
      this.#card.remove();
      return toast(`Uploaded ${count(this.#stored, "file")}.`);
    }
    const unlisted = this.#faults.length - FAULTS_SHOWN;
    const lines = [
      skipped.length > 0 && `Left out: ${skipped.join(" and ")}.`,
      ...this.#faults.slice(0, FAULTS_SHOWN),
      unlisted > 0 && `${count(unlisted, "more file")} failed.`,
    ];
    const outcome = `Uploaded ${number(this.#stored)} of ${count(this.#total, "file")}.`;
    fill(
      this.#card,
      h("p", { role: "alert" }, outcome),
      h(
        "ul",
        { tabindex: 0 },
        lines.map((line) => line && h("li", {}, line)),
      ),
      button("Close", () => this.#card.remove()),
    );
  }
}

/**
 * @param {string} project
 * @param {string} dir
 * @param {Item[]} items
 * @param {Set<string>} skipped
 */
function upload(project, dir, items, skipped) {
  const placed = items.map(({ path, file }) => ({ path: dir + path, file }));
  return new Upload(project, placed).run([...skipped]);
}

/**
 * Opens the browser's chooser.
 * @param {string} project
 * @param {string} dir
 * @param {boolean} folder
 */
export function chooseFiles(project, dir, folder) {
  const input = h("input", { type: "file", multiple: true, webkitdirectory: folder });
  input.onchange = () => {
    const skipped = new Set();
    const items = [...(input.files ?? [])].flatMap((file) => {
      const path = file.webkitRelativePath || file.name;
      const unwanted = path
        .split("/")
        .slice(1, -1)
        .find((name) => SKIPPED.includes(name));
      if (unwanted) skipped.add(unwanted);
      return unwanted ? [] : { path, file };
    });
    upload(project, dir, items, skipped);
  };
  input.click();
}

/**
 * @param {FileSystemEntry} entry
 * @param {Set<string>} skipped
 * @returns {Promise<Item[]>}
 */
async function walk(entry, skipped) {
  if (entry.isFile) {
    const own = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => own.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {() => Promise<FileSystemEntry[]>} a reader gives a folder in several helpings */
  const read = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const found = [];
  for (let children; (children = await read()).length;) {
    for (const child of children) {
      if (child.isDirectory && SKIPPED.includes(child.name)) skipped.add(child.name);
      else found.push(await walk(child, skipped));
    }
  }
  return found.flat();
}

/**
 * Takes drops anywhere on the page, and marks `target` while files are over it.
 * @param {string} project
 * @param {string} dir
 * @param {HTMLElement} target
 * @param {AbortSignal} signal
 */
export function acceptDrops(project, dir, target, signal) {
  /** @param {DragEvent} event */
  function mark({ type, dataTransfer }) {
    target.classList.toggle("drop", type === "dragover" && !!dataTransfer?.types.includes("Files"));
  }

  /** @param {DragEvent} event */
  async function drop(event) {
    const items = [...(event.dataTransfer?.items ?? [])];
    const entries = items.flatMap((item) => item.webkitGetAsEntry() ?? []);
    const skipped = new Set();
    mark(event);
    try {
      const found = await Promise.all(entries.map((entry) => walk(entry, skipped)));
      if (entries.length) await upload(project, dir, found.flat(), skipped);
    } catch (error) {
      toast(`Nothing was uploaded, as not all of it could be read. ${messageOf(error)}`);
    }
  }

  addEventListener("dragover", mark, { signal });
  addEventListener("dragleave", mark, { signal });
  addEventListener("drop", drop, { signal });
}
