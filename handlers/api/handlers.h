/* The handlers of the API, by the file that holds them. docs/openapi.yaml describes each. */
#pragma once

#include "fcgi/router.h"

handler health_get, health_get_status, health_get_metrics;
handler keys_create, keys_list, keys_revoke, keys_rotate_signing_key;
handler audit_get;
handler projects_list, projects_get, projects_delete;
handler files_put, files_get, files_delete, files_list, files_list_versions;
handler batch_post, batch_stage;
handler links_create, links_list, links_renew, links_revoke;
handler ports_serve, ports_list, ports_get, ports_stop, ports_logs, ports_report;
handler sync_get_manifest, sync_get_changes, sync_get_content;
handler events_get, hosts_leave;
handler snippets_run, snippets_claim, snippets_finish;
handler viewers_create, viewers_revoke, viewers_session;
handler script_get;
handler screenshots_get, unattended_page_get;
handler errors_post, errors_post_envelope, errors_post_event;
handler errors_list, errors_get, errors_list_groups, errors_get_group;
handler diagnoses_create, diagnoses_list, diagnoses_get, diagnoses_events, diagnoses_cancel,
    diagnoses_retry;
handler budget_show, budget_put;
handler mcp_post;
handler session_post, session_get, session_delete;
handler folders_get;
handler view_get;
handler pages_get;
