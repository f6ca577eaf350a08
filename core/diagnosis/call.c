#include "core/diagnosis/call.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

enum {
    LARGEST_RESPONSE = 1 << 20,
    CONNECT_TIMEOUT_MS = 15000,
    /* Local servers take any word for a key, and blanking such a word would spoil their replies. */
    SHORTEST_SECRET = 12,
    SHORTEST_SECRET_IN_REFUSAL = 4,
};

static size_t receive(const char *data, size_t size, size_t count, void *argument)
{
    struct call *call = argument;

    if (call->response.length + size * count > LARGEST_RESPONSE)
        return 0;
    buffer_add(&call->response, data, size * count);
    return size * count;
}

/* Given a folder of certificates besides its bundle, libcurl loads the bundle for each connection
 * instead of sharing it. */
static void choose_certificates(const struct config *config, CURL *easy)
{
    const char *bundle = config->model_ca_file;

    if (*bundle)
        curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
    else
        curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
}

static struct curl_slist *make_headers(const void *ctx, const struct model *model)
{
    const char *lines[] = {
        "Content-Type: application/json",
        "Accept: application/json",
        "Expect:",
        CONCAT(ctx, "User-Agent: saferoom/", PACKAGE_VERSION),
        model->protocol->other_header,
        model->key ? CONCAT(ctx, model->protocol->key_header, model->key) : NULL,
    };
    struct curl_slist *headers = NULL;

    for (size_t i = 0; i < COUNT(lines); i++)
        if (lines[i])
            headers = must(curl_slist_append(headers, lines[i]));
    return headers;
}

void call_begin(const struct config *config, const struct model *model, struct call *call)
{
    CURL *easy = must(curl_easy_init());

    call->response = (struct buffer){.ctx = call};
    call->transfer = easy;
    call->headers = make_headers(call, model);
    curl_easy_setopt(easy, CURLOPT_URL, model->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)call->request.length);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->request.data);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)config->model_timeout);
    /* When a reused connection dies, libcurl sends the request again without telling us. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    if (model->is_local)
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    choose_certificates(config, easy);
}

static const char *header_value(CURL *easy, const char *name)
{
    struct curl_header *header;

    return curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value
                                                                                   : NULL;
}

/* Reads a number of `unit`s into milliseconds. Any wait of a year or more is as good as another. */
static bool read_wait(const char *text, int64_t unit, int64_t *wait)
{
    const int64_t year = 365 * DAY_MS;
    char *end = NULL;
    double amount = text ? strtod(text, &end) * (double)unit : -1;

    if (!(amount >= 0) || end == text || *end)
        return false;
    *wait = amount < (double)year ? (int64_t)amount : year;
    return true;
}

static int64_t read_retry_after(CURL *easy)
{
    int64_t wait = 0;

    if (read_wait(header_value(easy, "retry-after-ms"), 1, &wait))
        return wait;

    const char *text = header_value(easy, "retry-after");

    if (text && !read_wait(text, SECOND_MS, &wait))
        wait = curl_getdate(text, NULL) * SECOND_MS - clock_now();
    return wait > 0 ? wait : 0;
}

static void blank_key(struct buffer *response, const char *key, size_t shortest)
{
    size_t length = key ? strlen(key) : 0;

    if (length < shortest || !response->length)
        return;
    for (char *at; (at = memmem(response->data, response->length, key, length));)
        memset(at, key[0] == '*' ? '#' : '*', length);
}

void call_end(const struct model *model, struct call *call, CURLcode result)
{
    curl_off_t microseconds = 0;
    long request_size = 0;
    long status = 0;

    curl_easy_getinfo(call->transfer, CURLINFO_TOTAL_TIME_T, &microseconds);
    curl_easy_getinfo(call->transfer, CURLINFO_REQUEST_SIZE, &request_size);
    curl_easy_getinfo(call->transfer, CURLINFO_RESPONSE_CODE, &status);
    call->duration = microseconds / 1000;
    call->was_sent = request_size > 0;
    call->status = status;
    call->retry_after = read_retry_after(call->transfer);
    if (result != CURLE_OK)
        call->breakage =
            result == CURLE_WRITE_ERROR ? "The reply is over 1 MiB" : curl_easy_strerror(result);
    call->is_hopeless = result == CURLE_WRITE_ERROR || result == CURLE_PEER_FAILED_VERIFICATION ||
                        result == CURLE_SSL_CACERT_BADFILE;
    blank_key(&call->response, model->key,
              status == 200 ? SHORTEST_SECRET : SHORTEST_SECRET_IN_REFUSAL);
    curl_easy_cleanup(call->transfer);
    curl_slist_free_all(call->headers);
}

void call_make(const struct config *config, const struct model *model, struct call *call)
{
    call_begin(config, model, call);
    call_end(model, call, curl_easy_perform(call->transfer));
}
