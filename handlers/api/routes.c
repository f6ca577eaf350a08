#include "core/operate/pool.h"
#include "core/preview/unattended.h"
#include "handlers/api/handlers.h"
#include "handlers/api/program.h"

#define V1 "/api/v1"
#define P V1 "/projects/{project}"

/* clang-format off */
const struct route api_routes[] = {
    {"GET",    "/healthz",                   NO_KEY,            BODY_NONE,  health_get},
    {"GET",    V1 "/healthz",                NO_KEY,            BODY_NONE,  health_get},
    {"GET",    V1 "/status",                 MAY_MONITOR,       BODY_NONE,  health_get_status},
    {"GET",    "/metrics",                   MAY_MONITOR,       BODY_NONE,  health_get_metrics},
    {"GET",    POOL_WARM_PATH,               NO_KEY,            BODY_NONE,  program_warm},

    {"POST",   V1 "/keys",                   MAY_ADMINISTER,    BODY_JSON,  keys_create},
    {"GET",    V1 "/keys",                   MAY_ADMINISTER,    BODY_NONE,  keys_list},
    {"DELETE", V1 "/keys/{id}",              MAY_ADMINISTER,    BODY_NONE,  keys_revoke},
    {"POST",   V1 "/signing-key/rotate",     MAY_ADMINISTER,    BODY_JSON,  keys_rotate_signing_key},
    {"GET",    V1 "/audit",                  MAY_ADMINISTER,    BODY_NONE,  audit_get},

    {"GET",    V1 "/projects",               MAY_WRITE,         BODY_NONE,  projects_list},
    {"GET",    P,                            MAY_WRITE,         BODY_NONE,  projects_get},
    {"DELETE", P,                            MAY_WRITE,         BODY_NONE,  projects_delete},

    {"GET",    P "/files",                   MAY_WRITE,         BODY_NONE,  files_list},
    {"PUT",    P "/files/{path...}",         MAY_WRITE,         BODY_FILE,  files_put},
    {"GET",    P "/files/{path...}",         MAY_WRITE,         BODY_NONE,  files_get},
    {"DELETE", P "/files/{path...}",         MAY_WRITE,         BODY_NONE,  files_delete},
    {"GET",    P "/versions/{path...}",      MAY_WRITE,         BODY_NONE,  files_list_versions},
    {"POST",   P "/batch",                   MAY_WRITE,         BODY_BATCH, batch_post},
    {"PUT",    P "/content/{sha256}",        MAY_WRITE,         BODY_FILE,  batch_stage},

    {"POST",   P "/links",                   MAY_VIEW,          BODY_JSON,  links_create},
    {"GET",    P "/links",                   MAY_WRITE,         BODY_NONE,  links_list},
    {"POST",   P "/links/{id}/renew",        MAY_VIEW,          BODY_JSON,  links_renew},
    {"DELETE", P "/links/{id}",              MAY_VIEW,          BODY_NONE,  links_revoke},

    {"GET",    P "/ports",                   MAY_VIEW,          BODY_NONE,  ports_list},
    {"POST",   P "/ports",                   MAY_WRITE,         BODY_JSON,  ports_serve},
    {"PUT",    P "/ports/{port}",            MAY_WRITE,         BODY_JSON,  ports_serve},
    {"GET",    P "/ports/{port}",            MAY_VIEW,          BODY_NONE,  ports_get},
    {"DELETE", P "/ports/{port}",            MAY_WRITE,         BODY_NONE,  ports_stop},
    {"GET",    P "/ports/{port}/manifest",   MAY_VIEW,          BODY_NONE,  sync_get_manifest},
    {"POST",   P "/ports/{port}/content",    MAY_VIEW,          BODY_JSON,  sync_get_content},
    {"POST",   P "/ports/{port}/changes",    MAY_VIEW,          BODY_JSON,  sync_get_changes},
    {"GET",    P "/ports/{port}/logs",       MAY_WRITE,         BODY_NONE,  ports_logs},
    {"POST",   P "/ports/{port}/logs",       MAY_HOST,          BODY_JSON,  ports_report},
    {"GET",    P "/ports/{port}/screenshot", MAY_WRITE,         BODY_NONE,  screenshots_get},
    {"GET",    UNATTENDED_PAGE_PATH,         NO_KEY,            BODY_NONE,  unattended_page_get},
    {"GET",    P "/events",                  MAY_VIEW,          BODY_NONE,  events_get},
    {"DELETE", P "/hosts/{client}",          MAY_HOST,          BODY_NONE,  hosts_leave},

    {"POST",   P "/run-js",                  MAY_WRITE,         BODY_JSON,  snippets_run},
    {"POST",   P "/runs/{id}/claim",         MAY_HOST,          BODY_JSON,  snippets_claim},
    {"POST",   P "/runs/{id}/result",        MAY_HOST,          BODY_JSON,  snippets_finish},

    {"POST",   P "/viewer-tokens",           MAY_WRITE,         BODY_JSON,  viewers_create},
    {"DELETE", P "/viewer-tokens/{id}",      MAY_WRITE,         BODY_NONE,  viewers_revoke},
    {"POST",   P "/viewer-session",          MAY_VIEW,          BODY_JSON,  viewers_session},
    {"GET",    "/static/{name}",             NO_KEY_ANY_ORIGIN, BODY_NONE,  script_get},

    {"POST",   V1 "/errors",                 MAY_INGEST,        BODY_OWN,   errors_post},
    {"GET",    V1 "/errors",                 MAY_OPERATE,       BODY_NONE,  errors_list},
    {"GET",    V1 "/errors/{id}",            MAY_OPERATE,       BODY_NONE,  errors_get},
    {"GET",    V1 "/error-groups",           MAY_OPERATE,       BODY_NONE,  errors_list_groups},
    {"GET",    V1 "/error-groups/{id}",      MAY_OPERATE,       BODY_NONE,  errors_get_group},
    {"POST",   "/api/{number}/envelope/",    NO_KEY_ANY_ORIGIN, BODY_OWN,   errors_post_envelope},
    {"POST",   "/api/{number}/store/",       NO_KEY_ANY_ORIGIN, BODY_OWN,   errors_post_event},

    {"POST",   V1 "/diagnoses",              MAY_OPERATE,       BODY_JSON,  diagnoses_create},
    {"GET",    V1 "/diagnoses",              MAY_OPERATE,       BODY_NONE,  diagnoses_list},
    {"GET",    V1 "/diagnoses/{id}",         MAY_OPERATE,       BODY_NONE,  diagnoses_get},
    {"GET",    V1 "/diagnoses/{id}/events",  MAY_OPERATE,       BODY_NONE,  diagnoses_events},
    {"POST",   V1 "/diagnoses/{id}/cancel",  MAY_OPERATE,       BODY_NONE,  diagnoses_cancel},
    {"POST",   V1 "/diagnoses/{id}/retry",   MAY_OPERATE,       BODY_NONE,  diagnoses_retry},
    {"GET",    V1 "/budget",                 MAY_OPERATE,       BODY_NONE,  budget_show},
    {"PUT",    V1 "/budget",                 MAY_ADMINISTER,    BODY_JSON,  budget_put},

    {"POST",   P "/mcp",                     MAY_WRITE,         BODY_OWN,   mcp_post},

    {"POST",   V1 "/session",                NO_KEY,            BODY_JSON,  session_post},
    {"GET",    V1 "/session",                MAY_SIGN_IN,       BODY_NONE,  session_get},
    {"DELETE", V1 "/session",                NO_KEY,            BODY_NONE,  session_delete},
    {"GET",    P "/folder",                  MAY_WRITE,         BODY_NONE,  folders_get},
    {"GET",    P "/view/{path...}",          MAY_WRITE,         BODY_NONE,  view_get},

    {"GET",    "/",                          NO_KEY,            BODY_NONE,  pages_get},
    {"GET",    "/login",                     NO_KEY,            BODY_NONE,  pages_get},
    {"GET",    "/library/{rest...}",         NO_KEY,            BODY_NONE,  pages_get},
    {"GET",    "/errors",                    NO_KEY,            BODY_NONE,  pages_get},
    {"GET",    "/errors/{rest...}",          NO_KEY,            BODY_NONE,  pages_get},
    {"GET",    "/diagnoses",                 NO_KEY,            BODY_NONE,  pages_get},
    {"GET",    "/diagnoses/{id}",            NO_KEY,            BODY_NONE,  pages_get},
    {0},
};
/* clang-format on */
