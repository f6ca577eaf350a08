import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";

/** The regular files under a folder, at any depth. */
export function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const inside = path.join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(inside);
    return entry.isFile() ? [inside] : [];
  });
}

export function filesHolding(folder, text) {
  return filesUnder(folder).filter((file) => readFileSync(file).includes(text));
}

function asRoot(...command) {
  const [program, ...args] = process.getuid() === 0 ? command : ["sudo", "-n", ...command];
  execFileSync(program, args);
}

/** A real filesystem of `size` bytes, in memory, mounted on an empty folder. */
export class SmallDisk {
  constructor(folder, size) {
    const options = `size=${size},mode=755,uid=${process.getuid()},gid=${process.getgid()}`;
    asRoot("mount", "-t", "tmpfs", "-o", options, "saferoom-test", folder);
    this.folder = folder;
    this.ballast = path.join(folder, "ballast");
  }

  /** Takes every free block. */
  fill() {
    const block = Buffer.alloc(1 << 20);
    try {
      for (;;) appendFileSync(this.ballast, block);
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  }

  free() {
    rmSync(this.ballast, { force: true });
  }

  remove() {
    asRoot("umount", "--lazy", this.folder);
  }
}
