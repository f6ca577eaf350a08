/* saferoom-preview.fcgi: the preview site. It sets no cookie, has no API and writes no row. */
#pragma once

#include "core/preview/visit.h"
#include "fcgi/program.h"

extern const struct program preview_program;

handler relay_get, content_get;

/* Verifies the route's {token} and finds its {path}. */
MUST_USE const struct problem *preview_visit(struct request *req, struct visit *visit);

/* The preview origin that the request came to. The dispatcher has refused any other. */
const char *preview_origin(const struct request *req);
