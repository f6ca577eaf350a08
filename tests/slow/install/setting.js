// What the operator has before Saferoom: names, an authority that speaks ACME, and another site.
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import path from "node:path";

import { APP, isInstalled, PREVIEW, PREVIEW_ALIAS, WILDCARDS } from "../../support/installed.js";
import { run } from "../../support/programs.js";
import { until } from "../../support/wait.js";

assert.ok(isInstalled, "This changes the machine. Run tests/slow/install.test.js.");

export const SHOP = "https://shop.example.org";
export const CA = "/usr/local/share/ca-certificates/private.crt";

/** Runs a script as root, where the package is, and gives its output. It must succeed. */
export async function sh(script, env) {
  const options = { cwd: "/media", env: { ...process.env, ...env } };
  const { status, stdout, stderr } = await run("sh", ["-ec", script], options);
  assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
  return stdout.trim();
}

function save(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
}

/** Pebble is Let's Encrypt's own test server. It makes a new root each time that it starts. */
export async function startAuthority() {
  const names = [APP, PREVIEW, PREVIEW_ALIAS, SHOP].map((origin) => new URL(origin).hostname);
  // Apache looks up the machine's own name at each start, and there is no DNS to answer.
  appendFileSync("/etc/hosts", `127.0.0.1 localhost ${names.join(" ")} ${hostname()}\n`);
  const covered = names.map((name) => `DNS:${name},DNS:*.${name}`);
  await sh(`openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=shop \
    -addext 'subjectAltName=DNS:localhost,${covered}' \
    -keyout /etc/ssl/own.key -out /usr/local/share/ca-certificates/own.crt
    for name in ${names.join(" ")}; do
      mkdir -p ${WILDCARDS}/$name
      cp /etc/ssl/own.key ${WILDCARDS}/$name/privkey.pem
      cp /usr/local/share/ca-certificates/own.crt ${WILDCARDS}/$name/fullchain.pem
    done`);
  save("/etc/pebble.json", {
    pebble: {
      listenAddress: "127.0.0.1:14000",
      managementListenAddress: "127.0.0.1:15000",
      certificate: "/usr/local/share/ca-certificates/own.crt",
      privateKey: "/etc/ssl/own.key",
      httpPort: 80,
    },
  });
  await sh(`systemd-run -E PEBBLE_VA_NOSLEEP=1 -E PEBBLE_WFE_NONCEREJECT=0 \
    pebble -config /etc/pebble.json`);
  await until(() => sh(`curl -fsk https://localhost:15000/roots/0 | tee ${CA}`));
  await sh("update-ca-certificates");
  save("/etc/firefox/policies/policies.json", { policies: { Certificates: { Install: [CA] } } });
}

/** The answers that a person would type, in certbot's own file for them. */
export const answerCertbot = () =>
  save(
    "/root/.config/letsencrypt/cli.ini",
    "server = https://localhost:14000/dir\n" +
      "agree-tos = true\nregister-unsafely-without-email = true\n",
  );

const SHOP_OVER_TLS = {
  apache: `a2enmod ssl
    cat >/etc/apache2/sites-enabled/shop.conf <<END
<VirtualHost *:443>
    ServerName shop.example.org
    DocumentRoot /var/www/html
    SSLEngine on
    SSLCertificateFile /usr/local/share/ca-certificates/own.crt
    SSLCertificateKeyFile /etc/ssl/own.key
</VirtualHost>
END`,
  lighttpd: `cat /usr/local/share/ca-certificates/own.crt /etc/ssl/own.key >/etc/lighttpd/server.pem
    lighty-enable-mod ssl`,
};

export async function openShop(server) {
  await sh(`apt-get install ${server === "apache" ? "apache2" : "lighttpd"}`);
  save("/var/www/html/index.html", "The shop");
}

/** Takes effect at the next reload. */
export const giveShopTls = (server) => sh(SHOP_OVER_TLS[server]);
