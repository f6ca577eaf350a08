/* What the built-in analysis knows of the wording of errors. */
#include <string.h>

#include "core/base/memory.h"
#include "core/diagnosis/analysis.h"

/* The more telling come first. */
static const struct sign signs[] = {
    {"no space left|ENOSPC|disk full|disk is full|quota exceeded on disk", "a full disk",
     "Free space on the host that logs it, and find what filled the disk.", true},
    {"out of memory|OutOfMemory|OOMKill|ENOMEM|cannot allocate memory|MemoryError",
     "a process running out of memory",
     "Compare the process's memory with its limit, and look for a leak or an unusually large job.",
     true},
    {"too many open files|EMFILE", "a process out of file descriptors",
     "Count the process's open files and sockets, and look for ones that are never closed.", true},
    {"too many connections|too many clients|connection slots|pool exhausted|pool is full|QueuePool|"
     "pool timeout|acquiring a connection|connection is not available",
     "an exhausted pool of connections",
     "Look for slow queries or leaked connections holding the pool, before making it larger.",
     true},
    {"no such column|no such table|unknown column|UndefinedColumn|UndefinedTable|"
     "column * does not exist|relation * does not exist",
     "code and database schema out of step",
     "Check that the running release's migrations were applied, and none ahead of it.", true},
    {"deadlock|lock wait timeout|database is locked", "contention for database locks",
     "Find the transactions that hold the locks, and shorten or reorder them.", true},
    {"certificate|x509|CERT_HAS_EXPIRED|handshake fail", "a TLS certificate that is not accepted",
     "Check the peer's certificate for expiry, its host names and its chain.", true},
    {"ENOTFOUND|EAI_AGAIN|NXDOMAIN|no such host|could not resolve|name resolution|UnknownHost",
     "a host name that does not resolve",
     "Resolve the name from the failing host, and check for changes to DNS or to its setting.",
     true},
    {"ECONNREFUSED|connection refused|EHOSTUNREACH|no route to host",
     "a dependency that is down or not listening",
     "Check that the service at that address is running, and that the address is right.", true},
    {"rate limit|too many requests|throttl", "a dependency limiting the rate of calls",
     "Find what raised the rate of calls, and make the callers back off.", true},
    {"unauthorized|authentication failed|access denied|AccessDenied|permission denied|EACCES|"
     "invalid api key|token expired|invalid credentials",
     "credentials or permissions that are refused",
     "Check whether a key, password or role was rotated, has expired or was changed.", true},
    {"Cannot find module|ModuleNotFound|ImportError|ClassNotFound|ChunkLoadError",
     "a build with a part missing", "Compare the deployed files and dependencies with the build's.",
     true},
    {"TypeError|ReferenceError|NullPointer|NullReference|nil pointer|NoneType|KeyError|"
     "AttributeError|IndexError|out of range|undefined method",
     "code meeting a value that it does not expect",
     "Reproduce it with the failing error's context, and handle that value.", false},
    {"ECONNRESET|connection reset|broken pipe|socket hang up", "a peer dropping its connections",
     "Check the peer for restarts, and any proxy between for its idle timeout.", false},
    {"timed out|timeout|ETIMEDOUT|deadline exceeded", "a dependency that answers too slowly",
     "Check the load and latency of what it was waiting for.", false},
    {"bad gateway|service unavailable|upstream", "a failing service behind this one",
     "Check the health and the logs of that service.", false},
};

/* A `*` in the phrase stands for any text. */
static bool has_phrase(const void *ctx, const char *text, const char *phrase)
{
    struct texts parts = text_split(ctx, phrase, "*");

    for (size_t i = 0; text && i < parts.count; i++)
        text = strcasestr(text, parts.items[i]);
    return text != NULL;
}

static bool says_any(const void *ctx, const struct json *row, const char *phrases)
{
    struct texts each = text_split(ctx, phrases, "|");

    for (size_t i = 0; i < each.count; i++)
        if (has_phrase(ctx, json_get_text(row, "title"), each.items[i]) ||
            has_phrase(ctx, json_get_text(json_get(row, "example"), "message"), each.items[i]))
            return true;
    return false;
}

const struct sign *sign_of_group(const void *ctx, const struct json *row)
{
    for (size_t i = 0; i < COUNT(signs); i++)
        if (says_any(ctx, row, signs[i].phrases))
            return &signs[i];
    return NULL;
}

bool group_tells_of_change(const void *ctx, const struct json *row)
{
    return says_any(ctx, row,
                    "deploy|rollout|rolled out|rolling update|migration|upgrad|feature flag|"
                    "config * chang|config * reload|config * updat|reload * config|restart|"
                    "failover|scaled|scaling|key * rotat|rotat * key|rotat * secret");
}
