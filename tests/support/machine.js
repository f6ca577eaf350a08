// A throwaway Debian machine: systemd-nspawn boots it with real systemd, with a network that leads
// nowhere, and with every write going to memory.
import assert from "node:assert/strict";
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";

import { procFile, processTree } from "./processes.js";
import { isRoot, run, start } from "./programs.js";
import { build, top } from "./saferoom.js";
import { until } from "./wait.js";

/** What a booted Debian has, and the tests' own tools. No web server is among them. */
const PACKAGES = `systemd systemd-sysv dbus ca-certificates curl openssl procps nodejs pebble
  chromium bubblewrap fonts-dejavu-core firefox-esr python3-sentry-sdk sqlite3`.split(/\s+/);

const image = path.join(build, "debian-image");
const asRoot = (...words) => (isRoot ? [words[0], words.slice(1)] : ["sudo", words]);

async function mustRun(...words) {
  const { status, stdout, stderr } = await run(...asRoot(...words));
  assert.equal(status, 0, stdout + stderr);
}

const MAKE_IMAGE = `
  if [ ! -e "$1/bootstrapped" ]; then
    rm -rf --one-file-system "$1"
    . /etc/os-release
    debootstrap --variant=minbase "$VERSION_CODENAME" "$1"
    echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/throwaway"
    echo 'APT::Get::Assume-Yes "true";' >"$1/etc/apt/apt.conf.d/throwaway"
    for sources in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
      if [ -s $sources ]; then : >"$1/etc/apt/sources.list"; cp $sources "$1$sources"; fi
    done
    touch "$1/bootstrapped"
  fi`;

/** WebRTC sends nothing from a machine that has only loopback. Both ends of this are inside. */
const ADD_DEAD_END = `
  ip link add near type veth peer name far
  ip address add 192.0.2.1/24 dev near
  ip link set far up
  ip link set near up
  ip route add default via 192.0.2.2`;

/** Without systemd on this machine, nobody can be asked for a scope. */
const nspawn = (...options) => [
  ...["systemd-nspawn", "--quiet", "--directory", image, "--register=no", "--link-journal=no"],
  `--machine=saferoom-test-${process.pid}`,
  ...(existsSync("/run/systemd/system") ? [] : ["--keep-unit"]),
  ...options,
];

/**
 * Makes the image, or brings it up to date. It is kept in the build folder. The packages that the
 * `apt-get install` commands of `later` will need, in `folder`, are fetched but not installed.
 */
export async function prepareImage(folder, later) {
  const script = [
    "apt-get update",
    `apt-get install --no-install-recommends ${PACKAGES.join(" ")}`,
    ...later.map((command) => `${command} --download-only`),
  ];
  await mustRun("unshare", "--mount", "sh", "-ec", MAKE_IMAGE, "sh", image);
  await mustRun(
    ...nspawn("--console=pipe", "--resolv-conf=replace-host", `--bind-ro=${folder}:/media`),
    ...["--chdir=/media", "--setenv=DEBIAN_FRONTEND=noninteractive", "sh", "-ec"],
    script.join("\n"),
  );
}

/**
 * Boots the image, with `folder` as /media and the checkout at its own path. Gives {run, stop}.
 * `run(words, env)` runs a program there as root, in the checkout, and gives what our `run` gives.
 */
export async function bootMachine(folder) {
  const shown = [top, `${top}node_modules`, `${top}web/node_modules`].map((at) => realpathSync(at));
  const container = start(
    ...asRoot(
      ...nspawn("--boot", "--volatile=overlay", "--private-network", "--console=passive"),
      "--system-call-filter=landlock_create_ruleset landlock_add_rule landlock_restrict_self",
      ...[`--bind-ro=${folder}:/media`, ...shown.map((at) => `--bind-ro=${at}`)],
    ),
  );
  const isInit = (pid) => procFile(pid, "comm") === "systemd\n";
  const init = await until(() => processTree(container.pid).find(isInit), {
    what: { toString: () => `the machine to boot: ${container.stderr()}` },
  });
  const enter = ["nsenter", `--target=${init}`, "--mount", "--uts", "--ipc", "--net", "--pid"];

  function runThere(words, env = {}) {
    const all = { PATH: "/usr/sbin:/usr/bin", HOME: "/root", LANG: "C.UTF-8", ...env };
    const assignments = Object.entries(all).map(([name, value]) => `${name}=${value}`);
    return run(...asRoot(...enter, "env", "-i", `--chdir=${top}`, ...assignments, ...words));
  }

  const state = async () => (await runThere(["systemctl", "is-system-running"])).stdout;
  await until(async () => /running|degraded/.test(await state()), { timeout: 120_000, every: 250 });
  // nspawn covers parts of /proc. Unless one is in full view, as on a real machine, the kernel lets
  // no sandbox mount its own.
  await runThere(["sh", "-c", "mkdir -p /run/whole/proc && mount -t proc proc /run/whole/proc"]);
  await mustRun("nsenter", `--target=${init}`, "--net", "sh", "-ec", ADD_DEAD_END);
  return {
    run: runThere,
    async stop() {
      await mustRun("kill", "-KILL", `${init}`);
      await container.exited;
    },
  };
}
