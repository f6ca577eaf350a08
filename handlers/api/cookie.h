/* The cookie of a signed-in person, which only the app's own pages may use. */
#pragma once

#include "core/sessions.h"
#include "fcgi/response.h"

/* Refuses a request that a page on another origin made, even a trusted one, and a write that does
 * not say where it is from. SameSite alone would let in sibling hosts and other ports. */
MUST_USE const struct problem *cookie_check_origin(const struct request *req);

/* Sets `secret` to NULL if there is no cookie. */
MUST_USE const struct problem *cookie_read(const struct request *req, const char **secret);

/* With no session, it removes the cookie. */
void cookie_write(struct response *res, const struct session *session);
