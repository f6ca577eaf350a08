/* One HTTP request to the model, and what came of it. */
#pragma once

#include <curl/curl.h>

#include "core/diagnosis/model.h"

/* A talloc context with no parent, since it passes between threads. */
struct call {
    int64_t run_id;
    const char *key; /* the run's in_flight */
    int64_t turn;
    bool is_last;
    int64_t input_estimate;
    struct bytes request;

    /* Set when it has ended. */
    const char *breakage; /* why no whole reply came, or NULL if one did */
    bool is_hopeless;     /* that would happen again */
    bool was_sent;
    int64_t status;
    int64_t retry_after;
    struct buffer response; /* without the model's key, should it have been echoed */
    int64_t duration;

    CURL *transfer;
    struct curl_slist *headers;
    struct call *next;
};

/* Sets up `call->transfer`, for the caller to perform. call_end() notes the outcome and frees it.
 */
void call_begin(const struct config *config, const struct model *model, struct call *call);
void call_end(const struct model *model, struct call *call, CURLcode result);

/* Makes one call on this thread, outside any run. Of `call`, only `request` need be set. */
void call_make(const struct config *config, const struct model *model, struct call *call);
