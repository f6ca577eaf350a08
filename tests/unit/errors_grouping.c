#include "core/errors/groups.h"
#include "core/errors/shape.h"
#include "core/errors/templates.h"
#include "tests/unit/errors_fixture.h"

/* clang-format off */
static const char *const shapes[][2] = {
    {"took 1.5 s, 300ms or 2 minutes for 12 KB", "took <*> or <*> for <*>"},
    {"order 550e8400-e29b-41d4-a716-446655440000 of cus_NffrFeUfNV at 0xdeadbeef", "order <*> of <*> at <*>"},
    {"connect 10.0.0.1:5432, [2001:db8::1]:80 or db.eu.example.com failed", "connect <*>, [<*>]:<*> or <*> failed"},
    {"open /var/log/a.log: denied; C:\\Temp\\b too", "open <*>: denied; <*> too"},
    {"GET https://bob:[redacted]@a.example/b?c=d failed.", "GET <*> failed."},
    {"since Mon, 02 Mar 2026 14:05:00 GMT or 2026-03-02T14:05:00Z", "since <*> or <*>"},
    {"mail to ann@example.com isn't 'sent' or \"on its way\"", "mail to <*> isn't <*> or <*>"},
    {"user=ann role=\"a b\" err=timeout", "user=<*> role=<*> err=timeout"},
    {"ids 1, 2 and 3 in [red, green, blue]", "ids <*> in [<*>]"},
    {"  red\r\n\tline ", "red line"},
    {"java.io.IOException: Broken pipe", "java.io.IOException: Broken pipe"},
    {"drop Task{1f a.B Slot{2 web}} held=Lease{x=1} tags=[a b] by <none>", "drop Task<*> held=<*> tags=<*> by <*>"},
    {"got{\"error\":\"disk full\"}", "got{\"error\":<*>}"},
    {"from com.shop.Cart.pay:12 com.shop.Main.run:7 in org.app/.ui.Home", "from <*> in <*>"},
    {"slow: node 1 by 5, node 2 by 9, node 3 by 1", "slow: node <*> by <*>"},
    {"got b'a b' as u'ann' at shop.test", "got <*> as <*> at <*>"},
    {"ok=1 bytes=20 seconds=3", "ok=<*> bytes=<*> seconds=<*>"},
    {"waiting for web, mail, cron, search to end", "waiting for <*> to end"},
};

static const char *const alike[][2] = {
    {"Invalid user admin from 10.0.0.1", "Invalid user test from 10.9.9.9"},
    {"Failed password for root from 10.0.0.1", "Failed password for guest7 from 10.0.0.2"},
    {"Invalid user bob from 10.0.0.1", "Invalid user info from 10.9.9.9"},
    {"User alice not found", "User bob not found"},
    {"carol exceeded the daily quota", "dave exceeded the daily quota"},
    {"No seat for Ann Lee on the flight", "No seat for bob on the flight"},
    {"Unpacking curl (7.88) ...", "Unpacking libc6:amd64 (2.36) ..."},
    {"at least 3 rows (got 2)", "at least 5 rows (got 1)"},
    {"disk\u00a0is full ", "disk is full"},
    {"dropped 1 packet", "dropped 12 packets"},
    {"missing fields: name, email", "missing fields: age, name, zip"},
    {"Anmeldung für anna ist fehlgeschlagen", "Anmeldung für jürgen ist fehlgeschlagen"},
    {"Wrong key for backup from 10.0.0.1", "Wrong key for amara from 10.0.0.2"},
    {"Unknown user user from 10.0.0.1", "Unknown user amara from 10.0.0.2"},
    {"Shell opened for user news on tty1", "Shell opened for user amara on tty2"},
    {"Installing libssl3 (3.0) now", "Installing patch (2.7) now"},
    {"Mail went to mx1 [10.0.0.1] at last", "Mail went to unknown [10.0.0.2] at last"},
    {"Card of Amara Diallo was declined", "Card of Jan de Vries was declined"},
    {"com.shop.Cart has no default bean", "org.acme.mail.Sender has no default bean"},
    {"Error loading a.out: bad image", "Error loading solver.rts: bad image"},
    {"Closed by unknown user u7 10.0.0.1 port 22", "Closed by unknown user deploy 10.0.0.2 port 22"},
    {"Service [search] took a call", "Service [mail] took a call"},
    {"No room in queue mail for this", "No room in queue report for this"},
    {"Copied 5 bytes to docs/Notes", "Copied 7 bytes to tools/Makefile"},
    {"Got a ping from c-17", "Got a ping from deploy"},
    {"fine: search has now been up for the whole of its trial", "fine: mail has now been up for the whole of its trial"},
    {"ended: search (exit status 1)", "ended: billing (exit status 2)"},
    {"saw [1] {2} ?3 !4 for bob on the way", "saw [1] {2} ?3 !4 for ann on the way"},
};

static const char *const unlike[][2] = {
    {"Worker 3 of the pool started", "Worker 3 of the pool stopped"},
    {"Failed to connect to redis after 3 tries", "Failed to connect to postgres after 3 tries"},
    {"connect to 10.0.0.1 failed with ECONNREFUSED", "connect to 10.0.0.1 failed with ETIMEDOUT"},
    {"Could not read the file of the user", "Could not write the file of the user"},
    {"The database connection failed after 3 tries", "The database query failed after 3 tries"},
    {"Removed shard 7", "Removed lease 7"},
    {"sent 5 frames", "sent 5 chunks"},
    {"cache readBytes: 5", "cache wroteBytes: 5"},
    {"The last user deleted", "The last user created"},
    {"too many lines (90)", "too many statements (12)"},
    {"Rel-Path : /", "Request-URI : /"},
    {"alpha failed", "beta failed"},
    {"level=error msg=\"disk full\"", "level=error msg=\"bad login\""},
    {"request failed: \"connection refused\"", "request failed: \"no such host\""},
    {"the call threw a TypeError at last", "the call threw a RangeError at last"},
    {"Failed to stat the upload at /tmp/a", "Failed to chmod the upload at /tmp/a"},
    {"We could not fsync the journal today", "We could not mmap the journal today"},
    {"all health checks passed: true", "all health checks passed: false"},
    {"fan speed: 5", "fan speed cap....5"},
    {"The copy of the file 7", "The copy of the file failed"},
    {"The copy of the file 7", "The copy of the file complete"},
    {"Still waiting for lock on the table", "Still waiting for memory on the table"},
};

/* Two of one fault, from different builds or hosts, and then another fault. */
static const char *const stacks[][3] = {
    {"TypeError: a\n    at pay (/srv/v1/cart.js:10:5)\n    at run (/srv/v1/node_modules/x/y.js:1:1)",
     "TypeError: b\r\n    at async pay (/app/cart.js:99:1)\r\n    at node:internal/timers:5:5",
     "TypeError: a\n    at ship (/srv/v1/cart.js:10:5)"},
    {"TypeError: a\n    at Xe (https://a.example/assets/index-BxK3a9Zq.js:1:100)",
     "TypeError: a\n    at q (https://b.example/assets/index-C_7fLp0w.js?v=2:1:777)",
     "RangeError: a\n    at Xe (https://a.example/assets/index-BxK3a9Zq.js:1:100)"},
    {"pay@https://a.example/main.3f2a1b9c.js:1:2", "pay@https://a.example/main.77aa01de.js:3:4",
     "ship@https://a.example/main.3f2a1b9c.js:1:2"},
    {"Error: a\n    at /app/cart/index.js:1:1", "Error: a\n    at /srv/2/cart/index.js:2:2",
     "Error: a\n    at /app/users/index.js:1:1"},
    {"Traceback (most recent call last):\n  File \"/a/app.py\", line 3, in f\n    f()\nKeyError: 'x'",
     "Traceback (most recent call last):\n  File \"/b/app.py\", line 9, in f\n    f()\n"
     "  File \"/b/app.py\", line 9, in f\n    f()\nKeyError: 'y'",
     "Traceback (most recent call last):\n  File \"/a/app.py\", line 3, in f\n    f()\nOSError: x"},
    {"java.lang.IllegalStateException: a\n\tat shop.Cart.lambda$pay$0(Cart.java:1)\n\tat java.base/java.lang.Thread.run(Thread.java:8)",
     "java.lang.IllegalStateException: b\n\tat shop.Cart.lambda$pay$3(Cart.java:7)",
     "java.lang.IllegalStateException: a\n\tat shop.Cart.ship(Cart.java:1)"},
    {"panic: a\n\ngoroutine 1 [running]:\nmain.pay(0xc000012, 0x1)\n\t/a/main.go:12 +0x1d",
     "panic: b\n\ngoroutine 9 [running]:\nmain.pay({0xc0000ff, 0x2})\n\t/b/main.go:30 +0x2f",
     "panic: a\n\ngoroutine 1 [running]:\nmain.ship(0xc000012, 0x1)\n\t/a/main.go:12 +0x1d"},
    {"/a/cart.rb:1:in `pay'", "/b/cart.rb:2:in `pay'", "/a/cart.rb:1:in `ship'"},
    {"#0 /a/Cart.php(1): Cart->pay('x')", "#0 /b/Cart.php(2): Cart->pay(5)", "#0 /a/Cart.php(1): Cart->ship('x')"},
    {"System.Exception: a\n   at Shop.Cart.Pay() in C:\\a\\Cart.cs:line 1",
     "System.Exception: b\n   at Shop.Cart.Pay() in /src/Cart.cs:line 2",
     "System.Exception: a\n   at Shop.Cart.Ship() in C:\\a\\Cart.cs:line 1"},
};
/* clang-format on */

static int64_t group_of(struct scope *scope, const char *source, const char *message,
                        const char *stack)
{
    struct json *line = json_object(scope);
    struct error error;

    JSON_SET(line, "source", source);
    JSON_SET(line, "message", message);
    JSON_SET(line, "stack", stack);
    assert_true(error_find(scope, *ingest(scope, json_encode(scope, line).data), &error));
    return error.group_id;
}

static void details_become_wildcards(void **state)
{
    for (size_t i = 0; i < COUNT(shapes); i++)
        assert_string_equal(shape_of(*state, shapes[i][0]), shapes[i][1]);
}

static void messages_that_differ_in_a_name_share_a_group(void **state)
{
    for (size_t i = 0; i < COUNT(alike); i++)
        if (group_of(*state, "a", alike[i][0], NULL) != group_of(*state, "a", alike[i][1], NULL))
            fail_msg("Apart: %s", alike[i][1]);
}

static void messages_that_say_different_things_stay_apart(void **state)
{
    for (size_t i = 0; i < COUNT(unlike); i++)
        if (group_of(*state, "a", unlike[i][0], NULL) == group_of(*state, "a", unlike[i][1], NULL))
            fail_msg("Together: %s", unlike[i][1]);
    assert_int_not_equal(group_of(*state, "a", "down", NULL), group_of(*state, "b", "down", NULL));
}

static void a_title_widens_as_names_are_seen(void **state)
{
    int64_t id = group_of(*state, "c", "No mailbox for (erin), giving up", NULL);
    struct group group;

    group_of(*state, "c", "No mailbox for (frank), giving up", NULL);
    assert_true(group_find(*state, id, &group));
    assert_string_equal(group.title, "No mailbox for (<*>), giving up");
}

static void a_list_that_is_cut_off_keeps_its_shape(void **state)
{
    const char *list = "";

    for (int i = 0; i < 300; i++)
        list = CONCAT(*state, list, " blk_17");
    for (size_t i = 0; i < strlen(" blk_17"); i++)
        assert_string_equal(shape_of(*state, CONCAT(*state, "drop ", &"1234567"[i], list)),
                            "drop <*>");
}

static void a_flood_of_one_offs_neither_hides_a_template_nor_stops_learning(void **state)
{
    int64_t id = group_of(*state, "f", "quota warning user ann", NULL);
    struct buffer flood = {.ctx = *state};

    assert_int_equal(group_of(*state, "f", "quota warning user bob", NULL), id);
    for (int i = 0; i < 500; i++) {
        char word[] = {'z', (char)('g' + i % 20), (char)('g' + i / 20 % 20), (char)('g' + i / 400),
                       0};

        buffer_add_text(&flood, CONCAT(*state, "{\"source\":\"f\",\"msg\":\"", word, "\"}\n"));
    }
    ingest(*state, buffer_text(&flood));
    assert_int_equal(group_of(*state, "f", "quota warning user cy", NULL), id);
    id = group_of(*state, "f", "login error user ann", NULL);
    assert_int_equal(group_of(*state, "f", "login error user bob", NULL), id);
}

static void stacks_group_by_type_and_own_frames(void **state)
{
    for (size_t i = 0; i < COUNT(stacks); i++) {
        int64_t id = group_of(*state, "d", "failed", stacks[i][0]);

        if (id != group_of(*state, "d", "failed", stacks[i][1]))
            fail_msg("Apart: %s", stacks[i][1]);
        if (id == group_of(*state, "d", "failed", stacks[i][2]))
            fail_msg("Together: %s", stacks[i][2]);
    }
}

static void the_message_counts_only_when_no_frame_is_the_applications(void **state)
{
    const char *driver = "Error: x\n    at parse (/app/node_modules/pg/parser.js:1:1)";

    assert_int_equal(group_of(*state, "e", "deadlock", stacks[0][0]),
                     group_of(*state, "e", "disk full", stacks[0][0]));
    assert_int_not_equal(group_of(*state, "e", "deadlock", driver),
                         group_of(*state, "e", "disk full", driver));
}

static void a_widened_template_still_covers_both_shapes(void **state)
{
    static const char *const words[] = {"user",   "ann",    "bob",   "(cy)", "7",   "for",
                                        "failed", "...",    "items", "item", "a=b", "'",
                                        "é:",     "fooBar", "<*>",   "\n"};
    int joined = 0;

    for (int round = 0; round < 5000; round++) {
        const char *messages[2] = {"", ""};

        for (size_t i = random_below(7) + 1; i; i--) {
            const char *word = words[random_below(COUNT(words))];

            messages[0] = CONCAT(*state, messages[0], word, " ");
            word = random_below(4) ? word : words[random_below(COUNT(words))];
            messages[1] = CONCAT(*state, messages[1], word, " ");
        }

        const char *a = shape_of(*state, messages[0]);
        const char *b = shape_of(*state, messages[1]);

        if (template_family(a) != template_family(b) || template_distance(a, b) == TEMPLATE_UNLIKE)
            continue;

        const char *wider = template_widen(*state, a, b);

        joined += !text_equal(a, wider);
        if (template_family(wider) != template_family(a) || template_distance(wider, a) ||
            template_distance(wider, b))
            fail_msg("\"%s\" does not cover \"%s\" and \"%s\"", wider, a, b);
    }
    assert_true(joined > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(details_become_wildcards),
        cmocka_unit_test(messages_that_differ_in_a_name_share_a_group),
        cmocka_unit_test(messages_that_say_different_things_stay_apart),
        cmocka_unit_test(a_title_widens_as_names_are_seen),
        cmocka_unit_test(a_list_that_is_cut_off_keeps_its_shape),
        cmocka_unit_test(a_flood_of_one_offs_neither_hides_a_template_nor_stops_learning),
        cmocka_unit_test(stacks_group_by_type_and_own_frames),
        cmocka_unit_test(the_message_counts_only_when_no_frame_is_the_applications),
        cmocka_unit_test(a_widened_template_still_covers_both_shapes),
    };

    return cmocka_run_group_tests(tests, open_scope, close_scope);
}
