// With SAFEROOM_INSTALLED=1, which tests/slow/install.test.js sets in its throwaway machine, the
// suites get the installed package in place of `saferoom dev`. There is one, so they take turns.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";

export const isInstalled = Boolean(process.env.SAFEROOM_INSTALLED);
export const APP = "https://app.example.com";
export const PREVIEW = "https://example-preview.net";
export const PREVIEW_ALIAS = "https://second-preview.org";
/** Holds certificates that cover subdomains, which certbot cannot get. */
export const WILDCARDS = "/etc/ssl/wildcards";

if (isInstalled && !existsSync("/run/host/container-manager")) {
  throw new Error("SAFEROOM_INSTALLED would change this machine. Run tests/slow/install.test.js.");
}

const outputOf = async (...words) =>
  (await promisify(execFile)(words[0], words.slice(1))).stdout.trim();

/** Gives a function that reads what the programs have logged since now. */
function followLog(server) {
  const words = ["--unit=saferoom-*", "--output=cat", `--since=@${Date.now() / 1000}`];
  const file = () => (server === "apache" ? `${readFileSync("/var/log/apache2/error.log")}` : "");
  const start = file().length;
  return () => file().slice(start) + execFileSync("journalctl", words);
}

/** Moves the install to a store and settings in `folder`. Gives what `saferoom dev --json` does. */
export async function moveInstall(folder, { settings, env = {} }) {
  const server = process.env.SAFEROOM_SERVERS;
  const log = followLog(server);
  const config = `${folder}/saferoom-dev.conf`;
  const saferoom = (...args) => outputOf("saferoom", ...args, "--config", config);
  const all = { preview_aliases: PREVIEW_ALIAS, ...settings };
  if (env.SAFEROOM_MODEL_KEY) {
    all["model.key_file"] = `${folder}/installed.key`;
    await writeFile(all["model.key_file"], env.SAFEROOM_MODEL_KEY, { mode: 0o600 });
  }
  if (settings.preview_subdomains) all["server.certificates"] = WILDCARDS;
  await rm(config, { force: true });
  await saferoom(
    ...["init", "--app-origin", APP, "--preview-origin", PREVIEW, "--data", `${folder}/store`],
    ...Object.entries(all).flatMap(([name, value]) => ["--set", `${name}=${value}`]),
  );
  await saferoom("enable", server);
  const mainPid = async (unit) =>
    Number(await outputOf("systemctl", "show", "--value", "--property=MainPID", unit));
  return {
    app_origin: APP,
    preview_origin: PREVIEW,
    api_key: await saferoom("key", "create", "--role", "admin", "--name", "saferoom dev"),
    login_url: JSON.parse(await saferoom("login-link", "--json")).url,
    config,
    pid: 1,
    server_pid: await mainPid(server === "apache" ? "apache2" : server),
    worker_pid: await mainPid("saferoom-worker"),
    log,
    stop: () => outputOf("systemctl", "stop", "saferoom-worker"),
  };
}
