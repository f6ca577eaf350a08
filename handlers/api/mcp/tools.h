/* MCP tools: how one is declared, and what it works with while it is called. */
#pragma once

#include "core/base/fields.h"
#include "fcgi/response.h"

struct parameter {
    const char *name;
    enum field_type type;
    bool required;
    const char *meaning;
    const char *aliases; /* what models call it by mistake, with spaces between */
};

/* It lasts until the call is answered, across every dispatch of a request that waits. */
struct call {
    const struct tool *tool;
    struct json *arguments; /* under their own names, and of their declared types */
    struct buffer text;     /* the result so far */
    struct bytes image;     /* a PNG to go with it, set only by the step that ends the call */
    bool failed;
    int64_t port;
};

typedef const struct problem *tool_step(struct request *req, struct response *res,
                                        struct call *call);

enum tool_effect {
    TOOL_READS,
    TOOL_ADDS,
    TOOL_DESTROYS,
};

struct tool {
    const char *name;
    const char *description;
    const struct parameter *parameters; /* ends with an empty one */
    const char *example;                /* arguments that are well formed */
    enum tool_effect effect;
    tool_step *start;  /* runs once */
    tool_step *finish; /* if there is one, runs until it does not set res->waits */
    bool (*is_offered)(struct request *req); /* NULL for always */
};

#define PARAMETERS(...) ((const struct parameter[]){__VA_ARGS__, {0}})

extern const struct tool tool_write_file, tool_edit_file, tool_read_file, tool_list_files,
    tool_delete_file, tool_serve, tool_stop, tool_preview_logs, tool_run_js, tool_screenshot,
    tool_share;

/* NULL if there is no such tool. */
const struct tool *tool_find(const char *name);
struct texts tool_names(struct request *req);
struct json *tools_to_json(struct request *req);

/* Starts the call, or carries on with it if req->memo->resumed. Gives its result, which tells of
 * any problem, or NULL if it waits. */
struct json *call_advance(struct request *req, struct response *res, struct call *call,
                          const struct json *arguments);

void call_say(struct call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `tool {"name":"value"}`, for telling a model which call to make. */
const char *call_spell(const void *ctx, const struct tool *tool, const char *name,
                       const char *value);
