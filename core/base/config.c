#include "core/base/config.h"

#include <confuse.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/disk.h"
#include "core/base/memory.h"
#include "core/base/setting.h"
#include "core/base/sites.h"

/* Bodies are held in memory, and talloc allocates no more than 256 MiB at once. */
#define LARGEST_BODY (INT64_C(120) << 20)
#define LARGEST_POOL 400

/* libconfuse has one lexer for the process, and its error callback takes no argument of ours. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer parser_error;

const char *config_default_path(void)
{
    const char *path = getenv("SAFEROOM_CONFIG");

    return path && *path ? path : DEFAULT_CONFIG_PATH;
}

int64_t config_largest_body(const struct config *config)
{
    int64_t files = config->file_size > config->batch_size ? config->file_size : config->batch_size;

    return files > config->errors_body_size ? files : config->errors_body_size;
}

static const struct problem *check_bounds(const struct config *config)
{
    const char *fault = NULL;

    if (config_largest_body(config) > LARGEST_BODY)
        fault = "limits.file_size, limits.batch_size and errors.body_size can be 120 MiB at most.";
    else if (config->link_ttl > config->link_max_ttl)
        fault = "links.default_ttl is longer than links.max_ttl. Lower it.";
    else if (config->server_processes > LARGEST_POOL || config->server_threads > LARGEST_POOL)
        fault = "server.processes and server.threads can be 400 at most.";
    else if (!*config->data_dir)
        fault = "data_dir is empty. Name a folder.";
    else if (text_starts_with(config->model_key_file, CONCAT(config, config->data_dir, "/")))
        fault = "model.key_file is inside data_dir, which the web programs can read. Move it.";
    return fault ? problem_new(config, PROBLEM_INVALID, "invalid_setting", "%s", fault) : NULL;
}

/* `values` has an entry for each setting: its text, or NULL for the default. */
static const struct problem *build(const void *ctx, const char *path, const char **values,
                                   const struct config **built)
{
    struct config *config = NEW(ctx, struct config);

    config->path = CONCAT(config, disk_absolute(config, NULL, path));
    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &settings[i];

        TRY(problem_at(ctx, setting->name,
                       setting->read(config, values[i] ? values[i] : setting->fallback,
                                     (char *)config + setting->offset)));
    }
    TRY(check_bounds(config));
    if (config->preview_subdomains)
        TRY(sites_add_subdomains(config));
    TRY(sites_check(config, config));
    config->framers = sites_framers(config, config);
    *built = config;
    return NULL;
}

__attribute__((format(printf, 2, 0))) static void on_parser_error(cfg_t *parser, const char *format,
                                                                  va_list arguments)
{
    if (!parser_error.length)
        buffer_add_format(&parser_error, "%s",
                          (char *)must(talloc_vasprintf(parser_error.ctx, format, arguments)));
    (void)parser;
}

/* Every option is a list to libconfuse, so that `{"a", "b"}` and "a, b" mean the same. */
static cfg_t *new_parser(const void *ctx)
{
    cfg_opt_t *options = NEW_ARRAY(ctx, cfg_opt_t, setting_count + 1);

    for (size_t i = 0; i < setting_count; i++)
        options[i] = (cfg_opt_t)CFG_STR_LIST(settings[i].name, NULL, CFGF_NODEFAULT);

    cfg_t *parser = must(cfg_init(options, CFGF_NOCASE));

    cfg_set_error_function(parser, on_parser_error);
    return parser;
}

static const char *parsed_value(const void *ctx, cfg_t *parser, const char *name)
{
    struct texts parts = {0};

    if (!(cfg_getopt(parser, name)->flags & CFGF_MODIFIED))
        return NULL;
    for (unsigned i = 0; i < cfg_size(parser, name); i++)
        APPEND(ctx, parts.items, parts.count, cfg_getnstr(parser, name, i));
    return texts_join(ctx, parts, ", ");
}

static const struct problem *parse(const void *ctx, const char *text, const char **values)
{
    const struct problem *problem = NULL;

    pthread_mutex_lock(&parser_lock);
    parser_error = (struct buffer){.ctx = ctx};

    cfg_t *parser = new_parser(ctx);

    if (cfg_parse_buf(parser, text) == CFG_SUCCESS) {
        for (size_t i = 0; i < setting_count; i++)
            values[i] = parsed_value(ctx, parser, settings[i].name);
    } else {
        problem = problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                              "line %d: %s. Write each setting as name = \"value\".", parser->line,
                              buffer_text(&parser_error));
    }
    cfg_free(parser);
    pthread_mutex_unlock(&parser_lock);
    return problem;
}

/* The length of the quoted string at `text`, which may span lines. */
static size_t quoted_length(const char *text)
{
    size_t length = 1;

    while (text[length] && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != '\0');
}

/* What a word processor or a web page puts in, and libconfuse would take for part of a value. */
static const char *lookalike_at(const char *text)
{
    if (text_starts_with(text, "“") || text_starts_with(text, "‘") || text_starts_with(text, "„"))
        return "a curly quote. Use a straight one";
    if (text_starts_with(text, "\u00A0"))
        return "a no-break space. Use a plain one";
    if (text[0] == '\r' && text[1] && text[1] != '\n')
        return "a carriage return with no line feed. Save the file with Unix or Windows line ends";
    return text_starts_with(text, "/*") ? "a /* comment. Start each of its lines with # instead"
                                        : NULL;
}

/* Drops the comments, each of which libconfuse 3.3 would count as three lines. */
static const struct problem *tidy(const void *ctx, const char *text, const char **tidied)
{
    struct buffer kept = {.ctx = ctx};
    int line = 1;

    for (const char *at = text; *at;) {
        bool starts_word = at == text || strchr(" \t\n=,{}'\"", at[-1]);
        bool comment = *at == '#' || (starts_word && text_starts_with(at, "//"));
        size_t length = strchr("'\"", *at) ? quoted_length(at) : 1;

        if (lookalike_at(at) && (starts_word || *at != '/'))
            return problem_new(ctx, PROBLEM_INVALID, "invalid_setting", "line %d has %s.", line,
                               lookalike_at(at));
        if (comment)
            length = strcspn(at, "\r\n");
        else
            buffer_add(&kept, at, length);
        for (; length; length--)
            line += *at++ == '\n';
    }
    *tidied = buffer_text(&kept);
    return NULL;
}

const struct problem *config_load(const void *ctx, const char *path, const struct config **config)
{
    const char **values = NEW_ARRAY(ctx, const char *, setting_count);
    const char *tidied = NULL;
    struct bytes text;

    TRY(disk_read(ctx, path, &text));
    if (strlen(text.data) != text.length)
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "%s holds NUL bytes. Save it as UTF-8.", path);
    TRY(problem_at(ctx, path, tidy(ctx, text.data + utf8_bom_length(text), &tidied)));
    TRY(problem_at(ctx, path, parse(ctx, tidied, values)));
    return problem_at(ctx, path, build(ctx, path, values, config));
}

static const struct problem *assign(const void *ctx, const char *assignment, const char **values)
{
    size_t length = strcspn(assignment, "=");
    const char *name = text_copy(ctx, assignment, length);

    if (!assignment[length] || text_has_control(assignment))
        return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                           "\"%s\" is not NAME=VALUE on one line.", text_excerpt(ctx, assignment));
    for (size_t i = 0; i < setting_count; i++) {
        if (strcasecmp(settings[i].name, name) == 0) {
            values[i] = assignment + length + 1;
            return NULL;
        }
    }
    return problem_new(ctx, PROBLEM_INVALID, "invalid_setting",
                       "There is no setting \"%s\". `saferoom config sample` lists them.",
                       text_excerpt(ctx, name));
}

/* Single quotes, because libconfuse expands ${NAME} inside double ones. */
static void write_setting(struct buffer *file, const struct setting *setting, const char *value)
{
    buffer_add_format(file, "\n# %s\n%s%s = '", setting->meaning, value ? "" : "#", setting->name);
    for (const char *at = value ? value : setting->fallback; *at; at++) {
        buffer_add_text(file, strchr("'\\", *at) ? "\\" : "");
        buffer_add(file, at, 1);
    }
    buffer_add_text(file, "'\n");
}

const struct problem *config_compose(const void *ctx, const char *path, struct texts assignments,
                                     const struct config **config, struct bytes *text)
{
    const char **values = NEW_ARRAY(ctx, const char *, setting_count);
    struct buffer file = {.ctx = ctx};

    for (size_t i = 0; i < assignments.count; i++)
        TRY(assign(ctx, assignments.items[i], values));
    TRY(build(ctx, path, values, config));
    buffer_add_text(&file, "# Saferoom's settings. After a change, print the virtual hosts again "
                           "with `saferoom config`,\n# reload the web server and restart the "
                           "worker.\n");
    for (size_t i = 0; i < setting_count; i++)
        write_setting(&file, &settings[i], values[i]);
    *text = buffer_bytes(&file);
    return NULL;
}
