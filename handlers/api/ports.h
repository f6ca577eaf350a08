/* What the handlers of routes with a {port} share. */
#pragma once

#include "fcgi/router.h"

MUST_USE const struct problem *read_port(struct request *req, int64_t *port);

typedef const struct problem *port_reader(struct request *req, struct response *res,
                                          int64_t project_id, int64_t port);

/* Publishes what is due, then calls `respond` in a read transaction. */
MUST_USE const struct problem *ports_read(struct request *req, struct response *res,
                                          port_reader *respond);
