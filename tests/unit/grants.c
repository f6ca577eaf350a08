/* That a grant never outlives its link's row. */
#include "tests/unit/install.h"

#include <unistd.h>
#include <utime.h>

#include "core/base/clock.h"
#include "core/base/grant_files.h"
#include "core/preview/grants.h"
#include "core/preview/links.h"
#include "core/spool.h"
#include "core/writes.h"
#include "sql/store.h"

enum {
    /* Enough to fall into every folder of grants. */
    MANY_LINKS = 500
};

/* A verified visit to a new link. */
static struct visit new_visit(struct scope *scope)
{
    struct key key = {0};
    struct link link = {0};
    struct link_order order = {.project = "p", .creator = &key, .path = "a", .ttl = TTL_UNSET};
    struct visit visit = {0};
    const char *token = NULL;

    assert_succeeds(file_write(scope, &(struct file_order){.project = "p", .path = "a"},
                               bytes_of("a"), &(struct write_result){0}));
    assert_succeeds(
        key_create(scope, &(struct key_order){.role = "admin", .ttl = TTL_UNSET}, &key));
    assert_succeeds(link_mint(scope, &order, &link));
    assert_succeeds(token_sign(scope, &link.claims, &token));
    assert_succeeds(visit_open(scope, token, "a", &visit));
    return visit;
}

static const char *path_of(struct scope *scope, const struct visit *visit)
{
    return grant_path(scope, scope->config->data_dir, visit->token);
}

static bool is_granted(struct scope *scope, const struct visit *visit)
{
    return access(path_of(scope, visit), F_OK) == 0;
}

static bool try_to_grant(struct scope *scope, const struct visit *visit)
{
    assert_succeeds(grant_save(scope, visit, bytes_of("terms")));
    return is_granted(scope, visit);
}

static void a_link_that_ended_after_it_was_verified_is_not_granted(void **state)
{
    struct scope *scope = new_install(*state, "grants=true");
    struct visit visit = new_visit(scope);

    assert_succeeds(store_begin(scope));
    store_run(scope, Q_link_delete, IN(visit.claims.link_id));
    assert_succeeds(store_end(scope, NULL));
    assert_false(try_to_grant(scope, &visit));
}

static void no_grant_is_made_while_links_are_being_ended(void **state)
{
    struct scope *scope = new_install(*state, "grants=true");
    struct visit visit = new_visit(scope);
    int lock = grant_lock_for_ending(scope, scope->config->data_dir);

    assert_false(try_to_grant(scope, &visit));
    close(lock);
    assert_true(try_to_grant(scope, &visit));
}

static void one_statement_ends_the_grants_of_all_its_links(void **state)
{
    struct scope *scope = new_install(*state, "grants=true");
    struct visit *visits = NEW_ARRAY(scope, struct visit, MANY_LINKS);

    assert_succeeds(store_begin(scope));
    for (size_t i = 0; i < MANY_LINKS; i++)
        visits[i] = new_visit(scope);
    assert_succeeds(store_end(scope, NULL));
    for (size_t i = 0; i < MANY_LINKS; i++)
        assert_true(try_to_grant(scope, &visits[i]));
    assert_succeeds(store_begin(scope));
    store_run(scope, Q_link_delete_of_project, IN(visits->claims.project_id));
    assert_succeeds(store_end(scope, NULL));
    for (size_t i = 0; i < MANY_LINKS; i++)
        assert_false(is_granted(scope, &visits[i]));
}

static void the_sweep_takes_a_grant_once_it_is_over(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1 GiB");
    struct visit live = new_visit(scope);
    struct visit over = new_visit(scope);
    time_t then = scope->now / SECOND_MS - 100;

    assert_true(try_to_grant(scope, &live) && try_to_grant(scope, &over));
    assert_int_equal(utime(path_of(scope, &over), &(struct utimbuf){then, then}), 0);
    assert_succeeds(spool_sweep(scope));
    assert_true(is_granted(scope, &live) && !is_granted(scope, &over));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_link_that_ended_after_it_was_verified_is_not_granted),
        TEST(no_grant_is_made_while_links_are_being_ended),
        TEST(one_statement_ends_the_grants_of_all_its_links),
        TEST(the_sweep_takes_a_grant_once_it_is_over),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
