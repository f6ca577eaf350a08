/* The tools that write, read, list and delete files. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "core/paths.h"
#include "core/preview/ports.h"
#include "core/replace.h"
#include "handlers/api/mcp/arguments.h"
#include "handlers/api/mcp/excerpt.h"

enum {
    FILES_LISTED = 100
};

#define PATH_PARAMETER                                                                             \
    {                                                                                              \
        "path", FIELD_TEXT, true, "From the project's root",                                       \
            "file file_path filePath filename name"                                                \
    }

static const struct problem *read_path(struct request *req, struct call *call, const char **path)
{
    const char *given = argument_path(call, "path");

    if (text_ends_with(given, "/"))
        return problem_new(call, PROBLEM_INVALID, "invalid_path",
                           "That is a folder, which exists while it has files. To see them: %s",
                           call_spell(call, &tool_list_files, "dir", given));
    return path_clean(req->scope, given, path);
}

/* Names the file that was most likely meant: the first with the same name in any folder. */
static const struct problem *no_such_file(struct scope *scope, const struct project *project,
                                          const char *path)
{
    struct files files = file_list(scope, project->id, "", NULL);
    const char *folder = CONCAT(scope, path, "/");
    const char *advice = "Call list_files to see what there is.";

    for (size_t i = files.count; i-- > 0;) {
        const char *other = files.items[i].path;

        if (text_starts_with(other, folder))
            return problem_new(scope, PROBLEM_NOT_FOUND, "file_not_found",
                               "%s is a folder. To see its files: %s", path,
                               call_spell(scope, &tool_list_files, "dir", path));
        if (strcasecmp(path_base_name(other), path_base_name(path)) == 0)
            advice = CONCAT(scope, "Did you mean \"path\": \"", other, "\"?");
    }
    return problem_new(scope, PROBLEM_NOT_FOUND, "file_not_found", "There is no file %s. %s", path,
                       advice);
}

static const struct problem *find_file(struct request *req, struct call *call, struct file *file)
{
    struct project project;
    const char *path = NULL;

    TRY(read_path(req, call, &path));
    TRY(project_get(req->scope, req->project, &project));
    if (file_find(req->scope, project.id, path, file))
        return NULL;
    return no_such_file(req->scope, &project, path);
}

static void say_previews(struct request *req, struct call *call, const struct write_result *result)
{
    const struct json *previews = result->previews;
    bool served = false;

    for (size_t i = 0; i < previews->count; i++) {
        const struct json *preview = previews->members[i].value;
        const char *error = json_get_text(preview, "error");
        int64_t port = json_get_integer(preview, "port", 0);

        if (error)
            call_say(call, " Port %" PRId64 " cannot show this: %s", port, error);
        else
            call_say(call, " Port %" PRId64 " now serves rev %" PRId64 ".", port,
                     json_get_integer(preview, "rev", 0));
        served = served || !error;
    }
    if (served)
        call_say(call, " Call preview_logs to see how it runs.");
    else if (!previews->count)
        call_say(call, port_list(req->scope, result->file.content.project_id).count
                           ? " No preview changed."
                           : " Nothing is served yet: call serve when the files are ready.");
}

static const struct problem *write_file(struct request *req, struct response *res,
                                        struct call *call)
{
    struct file_order order = {.project = req->project};
    struct write_result result;

    (void)res;
    TRY(read_path(req, call, &order.path));
    TRY(file_write(req->scope, &order, argument_bytes(call, "content"), &result));
    call_say(call, "Wrote %s (%s).", order.path, text_of_size(call, result.file.content.size));
    say_previews(req, call, &result);
    return NULL;
}

const struct tool tool_write_file = {
    "write_file",
    "Create or replace a text file. Its folders are made as needed. A served preview reloads.",
    PARAMETERS(PATH_PARAMETER, {"content", FIELD_BYTES, true, "The whole file",
                                "contents text file_text data code"}),
    "{\"path\":\"index.html\",\"content\":\"<h1>Hello</h1>\"}",
    TOOL_DESTROYS,
    .start = write_file,
};

static const struct problem *edit_file(struct request *req, struct response *res, struct call *call)
{
    const struct json *everywhere = json_get(call->arguments, "replace_all");
    struct replace_result result;
    struct file file = {0};

    (void)res;
    TRY(find_file(req, call, &file));
    TRY(file_replace(req->scope,
                     &(struct replace_order){
                         req->project, file.path, argument_bytes(call, "old_text"),
                         argument_bytes(call, "new_text"), everywhere && everywhere->boolean},
                     &result));
    if (result.count == 1)
        call_say(call, "Edited %s at line %" PRId64 ".", file.path, result.line);
    else
        call_say(call, "Edited %s in %" PRId64 " places.", file.path, result.count);
    say_previews(req, call, &result.write);
    return NULL;
}

const struct tool tool_edit_file = {
    "edit_file",
    "Replace one exact piece of a file's text. A served preview reloads.",
    PARAMETERS(PATH_PARAMETER,
               {"old_text", FIELD_BYTES, true, "The text as it is now. It must occur once",
                "old old_string old_str oldText oldString search find"},
               {"new_text", FIELD_BYTES, true, "What to put in its place",
                "new new_string new_str newText newString replace replacement"},
               {"replace_all", FIELD_BOOLEAN, false, "Replace every occurrence", "all replaceAll"}),
    "{\"path\":\"main.js\",\"old_text\":\"let speed = 1\",\"new_text\":\"let speed = 2\"}",
    TOOL_DESTROYS,
    .start = edit_file,
};

static void say_rest(struct call *call, const char *path, const struct excerpt *excerpt)
{
    struct json *next = json_object(call);

    JSON_SET(next, "path", path);
    JSON_SET(next, "line", excerpt->next.line);
    if (excerpt->next.column > 1)
        JSON_SET(next, "column", excerpt->next.column);
    call_say(call, "\n(The file has %" PRId64 " lines. To read on: read_file %s)", excerpt->lines,
             json_encode(call, next).data);
}

static const struct problem *read_file(struct request *req, struct response *res, struct call *call)
{
    struct position from = {json_get_integer(call->arguments, "line", 1),
                            json_get_integer(call->arguments, "column", 1)};
    struct excerpt excerpt;
    struct file file = {0};
    struct bytes text;

    (void)res;
    TRY(find_file(req, call, &file));
    if (!file.content.is_utf8 || !file.content.size) {
        call_say(call, "(%s is %s.)", file.path,
                 file.content.size
                     ? CONCAT(call, text_of_size(call, file.content.size), ", and not UTF-8 text")
                     : "empty");
        return NULL;
    }
    TRY(content_read(req->scope, &file.content, &text));
    TRY(excerpt_take(call, text, from, json_get_integer(call->arguments, "limit", 0), &excerpt));
    buffer_add(&call->text, excerpt.text.data, excerpt.text.length);
    if (excerpt.next.line)
        say_rest(call, file.path, &excerpt);
    return NULL;
}

const struct tool tool_read_file = {
    "read_file",
    "Read a text file. A long one comes in parts.",
    PARAMETERS(PATH_PARAMETER,
               {"line", FIELD_INTEGER, false, "The first line", "offset start_line"},
               {"column", FIELD_INTEGER, false, "Where to start in that line", NULL},
               {"limit", FIELD_INTEGER, false, "The most lines to read", "lines"}),
    "{\"path\":\"main.js\"}",
    TOOL_READS,
    .start = read_file,
};

static const struct problem *list_files(struct request *req, struct response *res,
                                        struct call *call)
{
    struct page page = {.limit = FILES_LISTED, .after = json_get_text(call->arguments, "after")};
    struct json *next = json_object(call);
    struct project project = {0};
    const char *prefix;

    (void)res;
    TRY(path_clean_folder(req->scope, argument_path(call, "dir"), &prefix));
    project_find(req->scope, req->project, &project);

    struct files files = file_list(req->scope, project.id, prefix, &page);

    for (size_t i = 0; i < files.count; i++)
        call_say(call, "%s (%s)\n", files.items[i].path,
                 text_of_size(call, files.items[i].content.size));
    if (!project.files)
        call_say(call, "The project has no files yet.");
    else if (!files.count)
        call_say(call, "No files there. To see all %" PRId64 ": list_files {}", project.files);
    if (!page.next)
        return NULL;
    if (*prefix)
        JSON_SET(next, "dir", prefix);
    JSON_SET(next, "after", page.next);
    call_say(call, "(There are more: list_files %s)", json_encode(call, next).data);
    return NULL;
}

const struct tool tool_list_files = {
    "list_files",
    "List the project's files and their sizes.",
    PARAMETERS({"dir", FIELD_TEXT, false, "Only those under this folder", "path directory folder"},
               {"after", FIELD_TEXT, false, "Go on after this path", "cursor"}),
    "{}",
    TOOL_READS,
    .start = list_files,
};

static const struct problem *delete_file(struct request *req, struct response *res,
                                         struct call *call)
{
    struct write_result result;
    struct file file = {0};

    (void)res;
    TRY(find_file(req, call, &file));
    TRY(file_delete(req->scope, &(struct file_order){.project = req->project, .path = file.path},
                    &result));
    call_say(call, "Deleted %s.", file.path);
    if (result.previews->count)
        say_previews(req, call, &result);
    return NULL;
}

const struct tool tool_delete_file = {
    "delete_file",
    "Delete one file, with its old versions and its links.",
    PARAMETERS(PATH_PARAMETER),
    "{\"path\":\"old.js\"}",
    TOOL_DESTROYS,
    .start = delete_file,
};
