#include "tests/unit/install.h"

#include "core/base/clock.h"

#define ORIGINS "app_origin = \"https://a.example\"\npreview_origin = \"https://b.example\"\n"

static const struct problem *load(const void *ctx, const char *text, const struct config **config)
{
    const char *path = CONCAT(ctx, new_folder(ctx), "/saferoom.conf");

    assert_succeeds(disk_write(ctx, path, bytes_of(text), 0600));
    return config_load(ctx, path, config);
}

static const struct config *loaded(const void *ctx, const char *text)
{
    const struct config *config = NULL;

    assert_succeeds(load(ctx, text, &config));
    return config;
}

static void the_defaults_are_the_documented_ones(void **state)
{
    const struct config *config = loaded(*state, ORIGINS);

    assert_int_equal(config->file_size, 50 << 20);
    assert_int_equal(config->project_files, 10000);
    assert_int_equal(config->project_size, INT64_C(2) << 30);
    assert_int_equal(config->link_ttl, 300 * SECOND_MS);
    assert_int_equal(config->link_max_ttl, DAY_MS);
    assert_int_equal(config->trusted_origins.count, 0);
}

static void a_file_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const files[] = {
        ORIGINS "limits.file_size = \"1.5 MiB\"\ntrusted_origins = 'https://c.test,https://d.test'",
        "\xEF\xBB\xBF# Zoë's\r\n\r\n  APP_ORIGIN\t=\t'HTTPS://A.example/' # why\r\n"
        "preview_origin='https://b.example'\r\nLimits.File_Size = 1536kib \r\n"
        "trusted_origins = {\r\n'https://c.test',\r\n'https://d.test',\r\n}\r\n",
        ORIGINS "limits.file_size = 1\nlimits.file_size = 1572864\n"
                "trusted_origins = 'https://c.test'\ntrusted_origins += 'https://d.test'",
    };

    for (size_t i = 0; i < COUNT(files); i++) {
        const struct config *config = loaded(*state, files[i]);

        assert_int_equal(config->file_size, 1572864);
        assert_string_equal(config->framers, "https://a.example https://c.test https://d.test");
    }
}

static void a_fault_is_named_with_its_line_or_setting(void **state)
{
    static const char *const cases[][2] = {
        {ORIGINS "# one\n# two\nlimits.filesize = 1\n", "line 5: no such option 'limits.filesize'"},
        {ORIGINS "data_dir = 'a#b' # one\ndata_dir = c // two\nfile_size = 1\n", "line 5: no such"},
        {ORIGINS "/* open\nlimits.file_size = 1\n", "line 3 has a /* comment"},
        {ORIGINS "data_dir = “/a”", "line 3 has a curly quote"},
        {ORIGINS "data_dir\u00A0= '/a'", "line 3 has a no-break space"},
        {"# Ours\rapp_origin = 'https://a.example'\r", "line 1 has a carriage return"},
        {ORIGINS "limits.file_size: 1\n", "line 3"},
        {ORIGINS "limits.file_size = '1,5 MiB'", "limits.file_size: \"1,5 MiB\" is not a size"},
        {ORIGINS "limits.file_size = -1", "not a size"},
        {ORIGINS "limits.file_size = 1e3", "not a size"},
        {ORIGINS "limits.file_size = 1GiB", "120 MiB at most"},
        {ORIGINS "limits.project_files = '10.000'", "digits alone"},
        {ORIGINS "links.default_ttl = 2d", "longer than links.max_ttl"},
        {ORIGINS "links.max_ttl = '1 month'", "not a duration"},
        {"app_origin = 'https://a.example'", "preview_origin: This setting is needed"},
    };
    const struct config *config;

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refuses(load(*state, cases[i][0], &config), cases[i][1]);
}

static void a_relative_path_starts_at_the_file(void **state)
{
    const struct config *config = loaded(*state, ORIGINS "data_dir = 'my store'");

    assert_string_equal(config->data_dir,
                        CONCAT(*state, disk_parent(*state, config->path), "/my store"));
}

static void any_value_that_is_written_is_read_back(void **state)
{
    for (int round = 0; round < ROUNDS / 20; round++) {
        const char *value = random_text(*state, "a| |'|\"|\\|#|${HOME}|//|/*|=|{|,|é|\\n", 6);
        const struct config *config;
        struct bytes text = {0};

        assert_succeeds(compose(*state, CONCAT(*state, "server.user=", value), &config, &text));
        assert_string_equal(loaded(*state, text.data)->server_user, value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_defaults_are_the_documented_ones),
        TEST(a_file_reads_the_same_however_it_was_saved),
        TEST(a_fault_is_named_with_its_line_or_setting),
        TEST(a_relative_path_starts_at_the_file),
        TEST(any_value_that_is_written_is_read_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
