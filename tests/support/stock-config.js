// Web servers set up as Debian 12 ships them, but private: on loopback, with their files in one
// folder. Each has a site of its own, to which Saferoom's virtual hosts are added.
import { isRoot } from "./programs.js";

const APACHE_MODULES = `mpm_event authz_core authz_host authn_core auth_basic access_compat alias
  dir autoindex env mime negotiation setenvif filter deflate status reqtimeout fcgid
  headers lua ssl http2`;

const loadModule = (name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`;

const apache = ({ folder, port, plainPort, tuning }) => `
ServerRoot ${folder}
ServerName other.localhost
DefaultRuntimeDir ${folder}/run
PidFile ${folder}/run/server.pid
ErrorLog ${folder}/run/error.log
CustomLog ${folder}/run/access.log "%v %r %>s"
${APACHE_MODULES.split(/\s+/).map(loadModule).join("\n")}
${isRoot ? "User www-data\nGroup www-data" : ""}
${[...new Set([port, plainPort])].map((each) => `Listen 127.0.0.1:${each}`).join("\n")}
StartServers 2
MinSpareThreads 25
MaxSpareThreads 75
ThreadLimit 64
ThreadsPerChild 25
MaxRequestWorkers 150
RequestReadTimeout header=20-40,minrate=500 body=10,minrate=500
Protocols h2 http/1.1
TypesConfig /dev/null
AddType text/html .html
AddOutputFilterByType DEFLATE text/html text/plain text/css text/javascript application/json
AddHandler fcgid-script .fcgi
FcgidIPCDir ${folder}/run/fcgid
FcgidProcessTableFile ${folder}/run/fcgid.table
DirectoryIndex index.html
Alias /icons/ ${folder}/www/
<Directory />
    Options FollowSymLinks
    AllowOverride None
    Require all denied
</Directory>
<Directory ${folder}/www>
    Require all granted
</Directory>
<FilesMatch "^\\.ht">
    Require all denied
</FilesMatch>
<VirtualHost *:${plainPort}>
    DocumentRoot ${folder}/www
</VirtualHost>
${tuning}
Include ${folder}/hosts.conf
`;

const lighttpd = ({ folder, plainPort, tuning }) => `
server.modules = ("mod_indexfile", "mod_access", "mod_alias", "mod_redirect")
server.document-root = "${folder}/www"
server.upload-dirs = ("${folder}/run")
server.errorlog = "${folder}/run/error.log"
accesslog.filename = "${folder}/run/access.log"
${isRoot ? 'server.username = "www-data"\nserver.groupname = "www-data"' : ""}
server.bind = "127.0.0.1"
server.port = ${plainPort}
server.feature-flags += ("server.h2proto" => "enable", "server.h2c" => "enable")
server.http-parseopts = ("url-ctrls-reject" => "enable", "url-path-2f-decode" => "enable",
    "url-normalize-required" => "enable", "url-path-dotseg-remove" => "enable")
index-file.names = ("index.php", "index.html")
url.access-deny = ("~", ".inc")
static-file.exclude-extensions = (".php", ".pl", ".fcgi")
mimetype.assign = (".html" => "text/html")
include "${folder}/hosts.conf"
${tuning}
server.modules += ("mod_dirlisting", "mod_staticfile")
`;

export const stockServers = {
  apache: { config: apache, command: ["/usr/sbin/apache2", "-DFOREGROUND", "-f"] },
  lighttpd: { config: lighttpd, command: ["/usr/sbin/lighttpd", "-D", "-f"] },
};
