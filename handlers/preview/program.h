/* saferoom-preview.fcgi: the preview site. It sets no cookie, has no API and writes no row. */
#pragma once

#include "core/preview/visit.h"
#include "fcgi/program.h"

extern const struct program preview_program;

/* Our own scripts, which are the same for every link. */
#define RELAY_SCRIPTS "/static/"
/* Our own files under a link. */
#define OWN_FILES ".saferoom/"

handler relay_get, relay_get_script;
handler content_get, content_get_indexeddb, content_get_shell, content_preflight;

/* Adds the CORS headers that let a sandboxed page read the reply. */
void content_allow_reading(struct response *res);

/* Adds the headers that every reply has, and those of a link's content. */
void preview_start_reply(struct request *req, struct response *res);
void content_confine(struct request *req, struct response *res, const struct visit *visit);

/* Notes that the visit's file is being sent, and grants its link if that would pay. */
void granting_consider(struct request *req, const struct visit *visit);

/* Verifies the route's {token} and finds its {path}. */
MUST_USE const struct problem *preview_visit(struct request *req, struct visit *visit);

/* The preview origin that the request came to. The dispatcher has refused any other. */
const char *preview_origin(const struct request *req);

/* The URL under which the visit's files are, with its slash. */
const char *preview_content_root(const struct request *req, const struct visit *visit);

/* Our page that only says something. */
struct bytes preview_notice(const void *ctx, const char *heading, const char *detail);
