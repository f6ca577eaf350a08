/* What the worker's sweeps take from the store as time passes, and what they leave. */
#include "tests/unit/install.h"

#include <sys/stat.h>

#include "core/base/clock.h"
#include "core/diagnosis/budget.h"
#include "core/preview/console.h"
#include "core/preview/links.h"
#include "core/preview/rotation.h"
#include "core/preview/serve.h"
#include "core/preview/viewers.h"
#include "core/sessions.h"
#include "core/worker/sweep.h"
#include "core/writes.h"
#include "tests/unit/tamper.h"

static void sweep(struct scope *scope)
{
    for (size_t i = 0; sweeps[i]; i++)
        assert_succeeds(sweeps[i](scope_new(scope, scope->config, scope->store)));
}

/* Moves every time in the store back, but those of the table `spared`, and sweeps. */
static void pass_days(struct scope *scope, int days, const char *spared)
{
    tamper(
        scope,
        ask(scope, text_format(scope,
                               "SELECT group_concat('UPDATE ' || t.name || ' SET ' || c.name || "
                               "' = ' || c.name || ' - %d * 86400000', ';') "
                               "FROM sqlite_schema t, pragma_table_info(t.name) c "
                               "WHERE t.type = 'table' AND t.name <> '%s' AND (c.name GLOB '*_at' "
                               "OR c.name GLOB '*until' OR c.name IN ('at', 'day'))",
                               days, spared)));
    sweep(scope);
}

static void write_file(struct scope *scope, const char *path, struct bytes bytes)
{
    assert_succeeds(file_write(scope, &(struct file_order){.project = "p", .path = path}, bytes,
                               &(struct write_result){0}));
}

static void write_texts(struct scope *scope, const char *path, const char *texts)
{
    struct texts each = text_split(scope, texts, " ");

    for (size_t i = 0; i < each.count; i++)
        write_file(scope, path, bytes_of(each.items[i]));
}

static struct key make_key(struct scope *scope, int64_t ttl)
{
    struct key key = {0};

    assert_succeeds(key_create(scope, &(struct key_order){.role = "admin", .ttl = ttl}, &key));
    return key;
}

static void make_link(struct scope *scope, const char *path, int64_t port)
{
    struct key key = make_key(scope, TTL_UNSET);
    struct link_order order = {
        .project = "p", .creator = &key, .path = path, .port = port, .ttl = TTL_UNSET};

    assert_succeeds(link_mint(scope, &order, &(struct link){0}));
}

static void serve(struct scope *scope, int64_t port)
{
    assert_succeeds(
        serve_folder(scope, &(struct serve_order){.project = "p", .port = port, .dir = "site"}));
}

static void say(struct scope *scope, int64_t port)
{
    struct entry entry = {.level = "log", .text = "hello", .count = 1};

    assert_succeeds(console_record(
        scope,
        &(struct console_report){.project = "p", .port = port, .rev = 1, .entries = {&entry, 1}}));
}

static const char *contents_kept(struct scope *scope)
{
    return ask(scope, "SELECT group_concat(text, ' ') "
                      "FROM (SELECT CAST(data AS TEXT) AS text FROM content_bytes ORDER BY 1)");
}

static const char *count(struct scope *scope, const char *rows)
{
    return ask(scope, CONCAT(scope, "SELECT count(*) FROM ", rows));
}

static void old_versions_go_with_their_content_once_their_time_is_up(void **state)
{
    struct scope *scope = new_install(*state, "versions.retention=10 d");

    write_texts(scope, "a", "a1 shared a2");
    write_texts(scope, "b", "shared");
    pass_days(scope, 9, "");
    write_texts(scope, "a", "a3");
    assert_string_equal(contents_kept(scope), "a1 a2 a3 shared");
    pass_days(scope, 2, "");
    assert_string_equal(contents_kept(scope), "a2 a3 shared");
    pass_days(scope, 1000, "");
    assert_string_equal(contents_kept(scope), "a3 shared");
    assert_string_equal(count(scope, "versions"), "2");
}

static void what_a_link_or_a_port_needs_stays_however_old(void **state)
{
    struct scope *scope = new_install(*state, "limits.port_file_size=10");

    write_texts(scope, "file", "f1 f2");
    make_link(scope, "file", 0);
    write_texts(scope, "file", "f3 f4");
    write_texts(scope, "site/index.html", "s1 s2");
    serve(scope, 1);
    make_link(scope, NULL, 1);
    write_texts(scope, "site/index.html", "s3 s4");
    serve(scope, 1);
    /* The port cannot serve this one, and so stays on s4. */
    write_texts(scope, "site/index.html", "too-large-to-serve");

    pass_days(scope, 1000, "links");
    assert_string_equal(contents_kept(scope), "f2 f4 s2 s4 too-large-to-serve");
    assert_string_equal(count(scope, "revs"), "2");
    pass_days(scope, 1, "");
    assert_string_equal(contents_kept(scope), "f4 s4 too-large-to-serve");
    assert_succeeds(port_stop(scope, "p", 1));
    sweep(scope);
    assert_string_equal(contents_kept(scope), "f4 too-large-to-serve");
    assert_string_equal(count(scope, "revs"), "0");
}

static void a_console_goes_a_day_after_its_port_stops(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");

    write_texts(scope, "site/index.html", "s1");
    for (int port = 1; port <= 2; port++) {
        serve(scope, port);
        say(scope, port);
        assert_succeeds(port_stop(scope, "p", port));
    }
    serve(scope, 2);
    sweep(scope);
    assert_string_equal(count(scope, "console"), "2");
    pass_days(scope, 2, "");
    assert_string_equal(ask(scope, "SELECT group_concat(port) FROM console"), "2");
}

static const struct problem *rotate(struct scope *scope)
{
    TRY(store_begin(scope));
    return store_end(scope, rotation_run_offline(scope));
}

static void a_signing_key_goes_with_its_last_link(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");

    write_texts(scope, "file", "f1");
    make_link(scope, "file", 0);
    for (int round = 0; round < 2 * MAX_LINK_KEYS; round++)
        assert_succeeds(rotate(scope));
    pass_days(scope, 1000, "links");
    assert_string_equal(count(scope, "link_keys"), "2");
    pass_days(scope, 1, "");
    assert_string_equal(ask(scope, "SELECT group_concat(state) FROM link_keys"), "signing");
}

static void rotation_stops_short_of_more_keys_than_a_keyring_holds(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");

    write_texts(scope, "file", "f1");
    for (int keys = 1; keys < MAX_LINK_KEYS / 2; keys++) {
        make_link(scope, "file", 0);
        assert_succeeds(rotate(scope));
    }
    assert_refuses(rotation_run(scope, &(struct rotation){0}), "still need 16 signing keys");
    make_link(scope, "file", 0);
    assert_succeeds(rotation_run(scope, &(struct rotation){.leaked = true}));
    assert_string_equal(count(scope, "link_keys"), "1");
}

static void a_flood_of_one_action_pushes_out_no_other(void **state)
{
    struct scope *scope = new_install(*state, "audit.max_entries=3");

    make_key(scope, TTL_UNSET);
    tamper(scope, "WITH n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1200) "
                  "INSERT INTO audit (at, action, subject_id) "
                  "SELECT (SELECT at FROM audit), 'link.revoked', i FROM n");
    pass_days(scope, 399, "");
    assert_string_equal(count(scope, "audit"), "4");
    assert_string_equal(count(scope, "audit WHERE subject_id > 1197"), "4");
    pass_days(scope, 2, "");
    assert_string_equal(count(scope, "audit"), "0");
}

static void credentials_and_accounts_go_once_they_are_over(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct key lasting = make_key(scope, TTL_UNSET);
    struct key_order viewer = {.role = "guest", .ttl = TTL_UNSET, .parent = &lasting};

    make_key(scope, 60);
    assert_succeeds(viewer_create(scope, "p", viewer, &(struct key){0}));
    assert_succeeds(
        session_start(scope, &(struct proof){.key = lasting.secret}, &(struct session){0}));
    assert_succeeds(budget_raise(scope, 1000000, &(struct budget){0}));
    assert_succeeds(file_stage(scope, "p", sha256_hex(scope, bytes_of("x")), bytes_of("x")));

    const char *sql = "SELECT (SELECT count(*) FROM keys) || (SELECT count(*) FROM sessions) || "
                      "(SELECT count(*) FROM budget_days) || (SELECT count(*) FROM contents)";

    sweep(scope);
    assert_string_equal(ask(scope, sql), "3111");
    pass_days(scope, 100, "");
    assert_string_equal(ask(scope, sql), "1000");
}

static int64_t mebibytes_on_disk(struct scope *scope)
{
    struct stat status;

    store_scrub(scope);
    assert_int_equal(stat(scope->store->path, &status), 0);
    return status.st_size >> 20;
}

static void the_file_uses_freed_space_again_and_gives_the_rest_back(void **state)
{
    struct scope *scope = new_install(*state, "spool.size=1");
    struct bytes last = random_bytes(scope, 1 << 20);

    for (int round = 0; round < 2; round++) {
        write_file(scope, "large", random_bytes(scope, 20 << 20));
        write_file(scope, "last", last);
        assert_succeeds(file_delete(scope, &(struct file_order){.project = "p", .path = "large"},
                                    &(struct write_result){0}));
        assert_int_equal(mebibytes_on_disk(scope), 21);
    }
    for (int round = 0; round < 10 && mebibytes_on_disk(scope) > 9; round++)
        sweep(scope);
    assert_in_range(mebibytes_on_disk(scope), 1, 9);
    assert_string_equal(ask(scope, "PRAGMA integrity_check"), "ok");
    assert_string_equal(ask(scope, "SELECT lower(hex(data)) FROM content_bytes"),
                        hex_encode(scope, last));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(old_versions_go_with_their_content_once_their_time_is_up),
        TEST(what_a_link_or_a_port_needs_stays_however_old),
        TEST(a_console_goes_a_day_after_its_port_stops),
        TEST(a_signing_key_goes_with_its_last_link),
        TEST(rotation_stops_short_of_more_keys_than_a_keyring_holds),
        TEST(a_flood_of_one_action_pushes_out_no_other),
        TEST(credentials_and_accounts_go_once_they_are_over),
        TEST(the_file_uses_freed_space_again_and_gives_the_rest_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
