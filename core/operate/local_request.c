#include "core/operate/local_request.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/operate/vhosts.h"

enum {
    ASK_TIMEOUT_MS = 3000
};

CURL *local_request_new(const void *ctx, const struct config *config, const struct origin *origin,
                        const char *path, long timeout_ms)
{
    const char *address = config->server_address;
    bool bare_ipv6 = strchr(address, ':') && *address != '[';
    struct curl_slist *connect_to = NEW(ctx, struct curl_slist);
    struct curl_slist *host = NEW(ctx, struct curl_slist);
    CURL *curl = must(curl_easy_init());

    host->data = CONCAT(ctx, "Host: ", strstr(origin->text, "//") + 2);
    connect_to->data = CONCAT(ctx, bare_ipv6 ? "::[" : "::", address, bare_ipv6 ? "]:" : ":");
    curl_easy_setopt(curl, CURLOPT_URL,
                     CONCAT(ctx, vhosts_served_as(ctx, config, origin).text, path));
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, connect_to);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, host);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout_ms);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    /* Behind a CDN the server's own certificate is often a private one. */
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
    return curl;
}

long local_request_status(const void *ctx, const struct config *config, const struct origin *origin,
                          const char *path)
{
    CURL *curl = local_request_new(ctx, config, origin, path, ASK_TIMEOUT_MS);
    long status = 0;

    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    return status;
}
