#include "core/diagnosis/calls.h"

#include <curl/curl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/diagnosis/leases.h"
#include "core/signals.h"

enum {
    LARGEST_RESPONSE = 1 << 20,
    CONNECT_TIMEOUT_MS = 15000,
    CHECK_EVERY_MS = 100,
    IDLE_POLL_MS = 60000,
    /* Local servers take any word for a key, and blanking such a word would spoil their replies. */
    SHORTEST_SECRET = 12,
    SHORTEST_SECRET_IN_REFUSAL = 4,
};

struct calls {
    const struct config *config;
    struct store *store;
    const struct model *model;
    int64_t worker_id;
    struct curl_slist *headers;
    CURLM *multi;
    pthread_t thread;
    atomic_bool stopping;
    size_t untaken;      /* the caller's alone */
    struct call *active; /* the thread's alone */

    pthread_mutex_t lock; /* of these two */
    struct call *added;
    struct call *ended;
};

static void queue_put(struct calls *calls, struct call **queue, struct call *call)
{
    pthread_mutex_lock(&calls->lock);
    while (*queue)
        queue = &(*queue)->next;
    call->next = NULL;
    *queue = call;
    pthread_mutex_unlock(&calls->lock);
}

static struct call *queue_take(struct calls *calls, struct call **queue)
{
    pthread_mutex_lock(&calls->lock);

    struct call *call = *queue;

    if (call)
        *queue = call->next;
    pthread_mutex_unlock(&calls->lock);
    return call;
}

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

static void begin(struct calls *calls, struct call *call)
{
    CURL *easy = must(curl_easy_init());

    call->response = (struct buffer){.ctx = call};
    call->transfer = easy;
    call->next = calls->active;
    calls->active = call;
    curl_easy_setopt(easy, CURLOPT_URL, calls->model->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, calls->headers);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)call->request.length);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->request.data);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)calls->config->model_timeout);
    /* When a reused connection dies, libcurl sends the request again without telling us. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    if (calls->model->is_local)
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    choose_certificates(calls->config, easy);
    if (curl_multi_add_handle(calls->multi, easy) != CURLM_OK)
        abort();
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

static void note_outcome(const struct calls *calls, struct call *call, CURLcode result)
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
    blank_key(&call->response, calls->model->key,
              status == 200 ? SHORTEST_SECRET : SHORTEST_SECRET_IN_REFUSAL);
}

static void end(struct calls *calls, const CURL *easy, CURLcode result)
{
    struct call **link = &calls->active;

    while (*link && (*link)->transfer != easy)
        link = &(*link)->next;

    struct call *call = must(*link);

    *link = call->next;
    note_outcome(calls, call, result);
    curl_multi_remove_handle(calls->multi, call->transfer);
    curl_easy_cleanup(call->transfer);
    queue_put(calls, &calls->ended, call);
    signal_raise(calls->config, RUNS_TOPIC);
}

/* One check covers a cancel, a deadline and a lost lease. */
static void abort_unwanted(struct calls *calls)
{
    struct scope *scope = scope_new(NULL, calls->config, calls->store);

    for (struct call *call = calls->active, *next; call; call = next) {
        next = call->next;
        if (!lease_is_held(scope, calls->worker_id, call->run_id, call->key) &&
            !scope->store_failure)
            end(calls, call->transfer, CURLE_ABORTED_BY_CALLBACK);
    }
    talloc_free(scope);
}

static void *carry(void *argument)
{
    struct calls *calls = argument;
    int64_t checked_at = 0;
    int count;

    pthread_setname_np(pthread_self(), "calls");
    while (!calls->stopping) {
        for (struct call *call; (call = queue_take(calls, &calls->added));)
            begin(calls, call);
        if (clock_steady() - checked_at >= CHECK_EVERY_MS) {
            abort_unwanted(calls);
            checked_at = clock_steady();
        }
        curl_multi_perform(calls->multi, &count);
        for (const CURLMsg *message; (message = curl_multi_info_read(calls->multi, &count));)
            end(calls, message->easy_handle, message->data.result);
        curl_multi_poll(calls->multi, NULL, 0, calls->active ? CHECK_EVERY_MS : IDLE_POLL_MS, NULL);
    }
    return NULL;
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

static int stop(struct calls *calls)
{
    calls->stopping = true;
    curl_multi_wakeup(calls->multi);
    pthread_join(calls->thread, NULL);
    curl_multi_cleanup(calls->multi);
    curl_slist_free_all(calls->headers);
    return 0;
}

struct calls *calls_start(const void *ctx, const struct config *config, struct store *store,
                          const struct model *model, int64_t worker_id)
{
    struct calls *calls = NEW(ctx, struct calls);

    calls->config = config;
    calls->store = store;
    calls->model = model;
    calls->worker_id = worker_id;
    calls->headers = make_headers(calls, model);
    calls->multi = must(curl_multi_init());
    pthread_mutex_init(&calls->lock, NULL);
    if (pthread_create(&calls->thread, NULL, carry, calls) != 0)
        abort();
    talloc_set_destructor(calls, stop);
    return calls;
}

void calls_add(struct calls *calls, struct call *call)
{
    calls->untaken++;
    queue_put(calls, &calls->added, call);
    curl_multi_wakeup(calls->multi);
}

struct call *calls_take(struct calls *calls)
{
    struct call *call = queue_take(calls, &calls->ended);

    calls->untaken -= call != NULL;
    return call;
}

bool calls_are_done(const struct calls *calls)
{
    return calls->untaken == 0;
}
