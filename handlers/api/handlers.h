/* The handlers of the API, by the file that holds them. docs/openapi.yaml describes each. */
#pragma once

#include "fcgi/router.h"

handler health_get;
handler keys_create, keys_list, keys_revoke;
handler projects_list, projects_get, projects_delete;
handler files_put, files_get, files_delete, files_list, files_list_versions;
handler batch_post, batch_stage;
handler links_create, links_list, links_renew, links_revoke;
handler ports_serve, ports_list, ports_get, ports_stop, ports_logs, ports_report;
handler sync_get_manifest, sync_get_content;
handler events_get, hosts_leave;
handler snippets_run, snippets_claim, snippets_finish;
handler viewers_create, viewers_revoke, viewers_session;
handler script_get;
handler screenshots_get, unattended_page_get;
