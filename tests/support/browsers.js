import { existsSync } from "node:fs";
import path from "node:path";

import puppeteer from "puppeteer-core";
import { FirefoxLauncher } from "puppeteer-core/internal/node/FirefoxLauncher.js";

import { isInstalled } from "./installed.js";

// Puppeteer would overrule the preference that gives each site a process, as stock Firefox does.
FirefoxLauncher.getPreferences = (preferences) => preferences;

export const browsers = (process.env.SAFEROOM_BROWSERS ?? "chromium,firefox").split(",");

function findProgram(...names) {
  const found = process.env.PATH.split(":")
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. tests/run.sh installs it.`);
  return found;
}

function launchChromium({ args = [], hosts = [], ...options }) {
  // The installed package's machine has no network but loopback, and its own names for that.
  const others = isInstalled ? "127.0.0.1" : "~NOTFOUND";
  const rules = [...hosts, "MAP *.localhost 127.0.0.1", `MAP * ${others}`];
  return puppeteer.launch({
    executablePath: findProgram("chromium", "chromium-browser"),
    // Puppeteer's own flags would turn off the process isolation of sandboxed frames.
    ignoreDefaultArgs: true,
    pipe: true,
    args: [
      "--headless",
      "--remote-debugging-pipe",
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--no-proxy-server",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-dev-shm-usage",
      "--enable-unsafe-swiftshader",
      `--host-resolver-rules=${rules.join(", ")}, EXCLUDE localhost, EXCLUDE 127.0.0.1`,
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
      ...args,
      "about:blank",
    ],
    ...options,
  });
}

function launchFirefox({ prefs = {}, ...options }) {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram("firefox-esr", "firefox"),
    extraPrefsFirefox: {
      "fission.webContentIsolationStrategy": 1,
      "media.peerconnection.ice.loopback": true,
      "network.dns.forceResolve": "127.0.0.1",
      "network.proxy.type": 0,
      // Lets the mouse reach a frame in another process.
      "remote.events.async.mouse.enabled": true,
      ...prefs,
    },
    ...options,
  });
}

/**
 * Starts a stock browser that can reach only loopback, as a Puppeteer Browser. `chromium` takes
 * {args, hosts} (host resolver rules), `firefox` takes {prefs}, and both Puppeteer's own options.
 */
export function launchBrowser(name, { chromium = {}, firefox = {} } = {}) {
  // In the C locale, a browser cannot read a file whose name is not ASCII.
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  // No test reads the network's events or the browser's advice, which slow every request.
  const usual = { timeout: 120_000, env, networkEnabled: false, issuesEnabled: false };
  return name === "chromium"
    ? launchChromium({ ...usual, ...chromium })
    : launchFirefox({ ...usual, ...firefox });
}
