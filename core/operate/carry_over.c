#include "core/operate/carry_over.h"

#include "core/base/memory.h"
#include "core/preview/rotation.h"
#include "sql/store.h"

/* Something that is revoked by deleting its row. */
struct credential {
    enum query next;  /* the id and creation time of the first after an id */
    enum query find;  /* by those two */
    enum query erase; /* by id */
};

static const struct credential sessions = {Q_restore_next_session, Q_restore_find_session,
                                           Q_session_delete};
static const struct credential tokens = {Q_restore_next_token, Q_restore_find_token, Q_key_delete};
static const struct credential links = {Q_restore_next_link, Q_restore_find_link, Q_link_delete};

static void end_unless_alive(struct scope *restored, struct scope *replaced,
                             const struct credential *kind)
{
    int64_t created_at;

    for (int64_t id = 0; store_get(restored, kind->next, IN(id), OUT(&id, &created_at));)
        if (!replaced || !store_get(replaced, kind->find, IN(id, created_at), NULL))
            store_run(restored, kind->erase, IN(id));
}

static int64_t carry_revoked_keys(struct scope *restored, struct scope *replaced)
{
    int64_t count = 0;
    int64_t id;

    for (struct rows *rows = store_rows(replaced, Q_restore_revoked_keys, NULL);
         rows_next(rows, OUT(&id));) {
        store_run(restored, Q_key_note_revoked, IN(id));
        count += store_run(restored, Q_key_delete, IN(id));
    }
    return count;
}

static void carry_budget(struct scope *restored, struct scope *replaced)
{
    int64_t day;
    int64_t used;
    int64_t raised_to;

    for (struct rows *rows = store_rows(replaced, Q_restore_budget_days, NULL);
         rows_next(rows, OUT(&day, &used, &raised_to));)
        store_run(restored, Q_restore_budget_day, IN(day, used, raised_to));
}

static void carry_audit(struct scope *restored, struct scope *replaced)
{
    bool found = true;

    for (int64_t id = 0; found;) {
        struct scope *turn = scope_new(replaced, replaced->config, replaced->store);
        const char *entry;

        found = store_get(turn, Q_restore_next_audit_entry, IN(id), OUT(&id, &entry));
        if (found)
            store_run(restored, Q_restore_audit_entry, IN(id, entry));
        if (turn->store_failure)
            replaced->store_failure = turn->store_failure;
        else
            talloc_free(turn);
    }
}

static int64_t count_live_links(struct scope *scope)
{
    int64_t count = 0;

    store_get(scope, Q_restore_count_links, IN(scope->now), OUT(&count));
    return count;
}

const struct problem *carry_over(struct scope *restored, struct scope *replaced, bool keep_links,
                                 struct carried *carried)
{
    int64_t links_before = count_live_links(restored);

    *carried = (struct carried){replaced ? carry_revoked_keys(restored, replaced) : 0, 0};
    end_unless_alive(restored, replaced, &sessions);
    if (!keep_links) {
        end_unless_alive(restored, replaced, &tokens);
        end_unless_alive(restored, replaced, &links);
    }
    carried->links_ended = links_before - count_live_links(restored);
    if (replaced) {
        carry_budget(restored, replaced);
        carry_audit(restored, replaced);
    }
    /* The backup's own signing key may have been retired since, for having leaked. */
    return rotation_run_offline(restored);
}
