/* How problems look to a caller, whether a program reports them or the web server has to. */
#pragma once

#include "core/base/config.h"
#include "core/base/json.h"

/* For all that the app host sends, so that nothing in it can run or be framed. */
#define APP_POLICY "sandbox; default-src 'none'; frame-ancestors 'none'"

int problem_status(const struct problem *problem);

/* An RFC 9457 problem document. */
struct json *problem_to_json(const void *ctx, const struct problem *problem);

/* What it means when the web server answers `status` without asking a program. */
const struct problem *refusal_by_server(const void *ctx, const struct config *config, int status);

const struct problem *refusal_cut_off(const void *ctx);

/* The largest body that the web server is set to pass on. It is a little above our own limits, so
 * that a body just over one gets that limit's own message. */
int64_t refusal_body_limit(const struct config *config);
