/* Ports: the numbered places where a project's folders are served. Nothing binds a real one. */
#pragma once

#include "core/preview/revs.h"

enum {
    USUAL_PORT = 5173
};

struct port {
    int64_t project_id;
    int64_t number;
    bool serving;
    int64_t rev;       /* the latest that was published */
    int64_t last_rev;  /* greater while one is pending */
    const char *error; /* why the folder as it is now cannot be served, so that `rev` stays up */
    int64_t last_line;
    int64_t dropped_line;
};

struct ports {
    struct port *items;
    size_t count;
};

/* Gets a port that is being served, or once was. */
MUST_USE const struct problem *port_get(struct scope *scope, int64_t project_id, int64_t number,
                                        struct port *port);

/* Gets a published rev of a port that is being served. `wanted` is 0 for the current one. */
MUST_USE const struct problem *port_get_rev(struct scope *scope, int64_t project_id, int64_t number,
                                            int64_t wanted, struct rev *rev);

/* Those being served, in order. */
struct ports port_list(struct scope *scope, int64_t project_id);

/* Also ends the port's links. */
MUST_USE const struct problem *port_stop(struct scope *scope, const char *project, int64_t number);

/* "ready", "hung" or "stopped" once known; until then "loading", or "no_viewer". */
const char *port_state(struct scope *scope, const struct port *port, const struct rev *rev);

struct json *port_to_json(struct scope *scope, const struct port *port);
struct json *ports_to_json(struct scope *scope, int64_t project_id);

/* Removes the revs, hosts, run_js calls and consoles that are over. */
MUST_USE const struct problem *port_sweep(struct scope *scope);
