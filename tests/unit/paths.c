#include "tests/unit/harness.h"

#include "core/media.h"
#include "core/paths.h"

static const char *cleaned(const void *ctx, const char *text)
{
    const char *path = NULL;

    assert_succeeds(path_clean(ctx, text, &path));
    return path;
}

static const struct problem *clean(const void *ctx, const char *text)
{
    return path_clean(ctx, text, &(const char *){NULL});
}

static void a_path_is_stored_composed_and_otherwise_as_given(void **state)
{
    assert_string_equal(cleaned(*state, "./Cafe\u0301/A b%2e..txt"), "Caf\u00e9/A b%2e..txt");
}

static void lengths_are_in_bytes_and_hold_once_composed(void **state)
{
    const char *name = text_format(*state, "%0255d", 0);
    const char *folders = text_format(*state, "%s/%s/%s/%s", name, name, name, name + 1);

    assert_succeeds(clean(*state, CONCAT(*state, folders, "/a")));
    assert_refuses(clean(*state, CONCAT(*state, folders, "/ab")), "1,024 bytes");
    assert_refuses(clean(*state, CONCAT(*state, name + 1, "é")), "255 bytes");
    /* U+0958 takes three bytes, and six in NFC. */
    assert_refuses(clean(*state, CONCAT(*state, name + 3, "\u0958")), "255 bytes");
}

static void no_accepted_path_leaves_the_project(void **state)
{
    int accepted = 0;

    for (int round = 0; round < ROUNDS; round++) {
        const char *text = random_text(*state, "abc|.|..|/|./|\\|\n|e\u0301|\xC2\x85|\xC0\xAE", 6);
        const char *path;

        if (path_clean(*state, text, &path))
            continue;

        const char *framed = CONCAT(*state, "/", path, "/");

        assert_false(strstr(framed, "/../") || strstr(framed, "/./") || strstr(framed, "//"));
        assert_null(strpbrk(path, "\\\n\x85\xC0"));
        assert_string_equal(cleaned(*state, path), path);
        accepted++;
    }
    assert_true(accepted > ROUNDS / 50);
}

static void a_folder_may_be_spelt_in_several_ways(void **state)
{
    static const char *const cases[][2] = {
        {NULL, ""}, {"", ""}, {".", ""}, {"./", ""}, {"/", ""}, {"a", "a/"}, {"./a/b/", "a/b/"},
    };
    const char *prefix = NULL;

    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_succeeds(path_clean_folder(*state, cases[i][0], &prefix));
        assert_string_equal(prefix, cases[i][1]);
    }
    assert_refuses(path_clean_folder(*state, "../", &prefix), "\"..\"");
}

static void only_the_last_extension_of_the_name_gives_the_type(void **state)
{
    (void)state;
    assert_true(media_is_html(media_of_path("a.png.HtM")));
    assert_false(media_is_html(media_of_path("a.html/b")));
    assert_string_equal(media_of_path("a.html.")->type, "application/octet-stream");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_path_is_stored_composed_and_otherwise_as_given),
        TEST(lengths_are_in_bytes_and_hold_once_composed),
        TEST(no_accepted_path_leaves_the_project),
        TEST(a_folder_may_be_spelt_in_several_ways),
        TEST(only_the_last_extension_of_the_name_gives_the_type),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
