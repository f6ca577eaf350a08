#include "tests/unit/harness.h"

#include "core/base/assets.h"
#include "core/preview/prepare.h"
#include "core/preview/references.h"
#include "core/preview/span.h"

#define HTML_PIECES                                                                                \
    "<|>|</|<!--|-->|--!>|<!|<?|<img|<script|</script|<style>|</style>|<svg>|</svg>|<base href=|"  \
    "<html>|<head>|<!doctype html>| src=| srcset=| style=|=|\"|'|/|/a|../|url(|)|\n|\r| |,|é|&"
#define CODE_PIECES "import|export| from|\"a\"|'|`|${|{|}|(|)|[|]|/|/*|*/|//|\\|\n| |*|.|if|x|++"

static void collect(void *state, struct bytes url, enum reference_kind kind)
{
    (void)kind;
    buffer_add(state, url.data, url.length);
    buffer_add_text(state, ";");
}

static void references_in_page(struct bytes page, const struct reference_reader *reader)
{
    struct markup markup = {.rest = page};

    for (struct tag tag; markup_next_tag(&markup, &tag);)
        references_in_tag(&tag, reader);
}

/* With no NUL after it, so that ASan sees a read past the end. */
static struct bytes exact_copy(const void *ctx, const char *text)
{
    return (struct bytes){must(talloc_memdup(ctx, text, strlen(text))), strlen(text)};
}

typedef void scanner(struct bytes source, const struct reference_reader *reader);

static const char *scan(const void *ctx, scanner *read, const char *source)
{
    struct buffer found = {.ctx = ctx};

    read(exact_copy(ctx, source), &(struct reference_reader){collect, &found});
    return buffer_text(&found);
}

static void check_table(const void *ctx, scanner *read, const char *const (*rows)[2])
{
    for (; (*rows)[0]; rows++)
        if (!text_equal(scan(ctx, read, (*rows)[0]), (*rows)[1]))
            fail_msg("%s gave %s", (*rows)[0], scan(ctx, read, (*rows)[0]));
}

static void markup_gives_what_a_browser_would_load(void **state)
{
    static const char *const rows[][2] = {
        {"<IMG SRC = ' a '><img/src=b><img alt='>' src=\"c\">", "a;b;c;"},
        {"<img srcset='a, b 2x,c,d 3x'><video poster=p src=v>", "a;b;c,d;p;v;"},
        {"<link rel='alternate STYLESHEET' href=a><link rel=canonical href=b><a href=c>", "a;"},
        {"<script src=a></script><script type=text/babel src=b></script>", "a;"},
        {"<p style='background:url(&quot;a&quot;)'><style>@import 'b'</style>", "a;b;"},
        {"<!-- <img src=a> --><!--><img src=b><!-- --!><img src=c>", "b;c;"},
        {"<textarea><img src=a></TEXTAREA ><noscript><img src=b></noscript><img src=c>", "c;"},
        {"<script>'<!--<script></script><img src=a>'</script><img src=b>", "b;"},
        {"<script><!--></script><img src=a>", "a;"},
        {"<svg><title/><image href=a /></svg><title/><img src=b>", "a;"},
        {"</p title='><img src=a>'><img src=b", ""},
        {0},
    };

    check_table(*state, references_in_page, rows);
}

static void css_gives_its_urls_and_no_other_text(void **state)
{
    static const char *const rows[][2] = {
        {"a{b:URL( a ),url(\"b)\"),url('c')}", "a;b);c;"},
        {"\xEF\xBB\xBF@import 'a';", "a;"},
        {"@import 'a' print;@import url(b);p{content:'c'}", "a;b;"},
        {"p{b:image-set('a' type('image/png'),url(b) 2x,'c');content:'d'}", "a;b;c;"},
        {"/* url(a) */p{content:'\\' url(b)';b:my-url(c)}@namespace url(d);", ""},
        {0},
    };

    check_table(*state, references_in_css, rows);
}

static void modules_give_their_static_imports(void **state)
{
    static const char *const rows[][2] = {
        {"import'a';import b,{c as d}from\"e\"\nimport * as f from 'g'", "a;e;g;"},
        {"export*from'a';export{b}from'c';export{d}\nimport from from 'e'", "a;c;e;"},
        {"import { /* } */ a, 'b}' as c } // d\n from 'e' with { type: 'json' }", "e;"},
        {"\xEF\xBB\xBFimport 'a'", "a;"},
        {"x=Array.from(y);import/**/'a';z();export*from//\n'b';'from'", "a;b;"},
        {"import('a');import.meta.url;x.import\n'b';export default 'c';({import:'d'})", ""},
        {"// import 'a'\n/* import 'b' */\"import 'c'\";`\nimport 'd'${`import 'e'`}`", ""},
        {"x=/import 'a'[/`]/;if(x)/`/.test(y);return/`/;import 'b'", "b;"},
        {"x=a/b;import 'c';y=(d)/2;i++/2;import 'e'", "c;e;"},
        {0},
    };

    check_table(*state, references_in_module, rows);
}

static void an_import_is_found_after_any_whole_statements(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *before = random_text(
            *state,
            "a='import \"x\"';|b=`${{c:'}'}.c}import 'x'`;|/*import 'x'*/|//import 'x'\n|"
            "d=/['`/]/g;|e=f/g/h;|if(i)/'/.test(j);|function k(){return/\"/}|export{l};",
            8);

        assert_string_equal(scan(*state, references_in_module, CONCAT(*state, before, "import'm'")),
                            "m;");
    }
}

static void a_tag_is_found_after_any_whole_markup(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *before =
            random_text(*state,
                        "<!--<img src=x>-->|<p title='<img src=x>'>|a < b|<?x?>|</p>|\r\n|<br/>|"
                        "<script>'<img src=x>'</script>|<title><img src=x></title>|<svg/>",
                        8);

        assert_string_equal(scan(*state, references_in_page, CONCAT(*state, before, "<img src=m>")),
                            "m;");
    }
}

static size_t count_breaks(struct bytes text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == '\n' || text.data[i] == '\r';
    return count;
}

static struct scope *scope_of(void **state)
{
    return scope_new(*state, NULL, NULL);
}

static void any_page_keeps_its_lines_and_starts_with_the_runtime(void **state)
{
    for (int round = 0; round < ROUNDS / 5; round++) {
        struct scope *scope = scope_of(state);
        struct bytes page = exact_copy(scope, random_text(scope, HTML_PIECES, 30));
        struct preparation preparation = {.is_port = true, .depth = random_below(3)};
        struct markup markup = {.rest = prepare_page(scope, page, &preparation)};
        struct tag tag;

        assert_int_equal(count_breaks(markup.rest), count_breaks(page));
        do
            assert_true(markup_next_tag(&markup, &tag));
        while (span_is(tag.name, "html head"));
        assert_true(span_holds(tag.text, "sourceURL=saferoom-runtime"));
        talloc_free(scope);
    }
}

static void any_bytes_are_scanned_within_their_bounds(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *text = random_text(*state, round % 2 ? HTML_PIECES : CODE_PIECES, 30);
        scanner *scanners[] = {references_in_page, references_in_css, references_in_module};

        for (size_t i = 0; i < COUNT(scanners); i++)
            assert_in_range(strlen(scan(*state, scanners[i], text)), 0, 2 * strlen(text));
    }
}

static void stylesheet_urls_stay_within_the_root(void **state)
{
    struct bytes css = bytes_of("url(/a) url(//b/c) url(../d) url(../../../e) url(data:/f)");
    struct bytes top = prepare_stylesheet(scope_of(state), css, &(struct preparation){.depth = 0});
    struct bytes deep = prepare_stylesheet(scope_of(state), css, &(struct preparation){.depth = 2});

    assert_string_equal(top.data, "url(./a) url(//b/c) url(./d) url(./e) url(data:/f)");
    assert_string_equal(deep.data, "url(../../a) url(//b/c) url(../d) url(../.././e) url(data:/f)");
}

/* Anything else would move lines or columns, end the script early, or be misread in a page that is
 * not in UTF-8. */
static void what_is_put_in_a_page_is_one_line_of_plain_ascii(void **state)
{
    const char *names[] = {"runtime", "indexeddb"};

    for (size_t i = 0; i < COUNT(names); i++) {
        const char *code = prepare_bundle(*state, names[i]);

        for (const char *at = code; *at; at++)
            assert_in_range(*at, ' ', '~');
        assert_null(strcasestr(code, "</script"));
        assert_null(strstr(code, "<!--"));
    }
    assert_false(span_holds(asset_get("bundles/relay.js"), "</script"));
    assert_false(span_holds(asset_get("bundles/relay.js"), "<!--"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(markup_gives_what_a_browser_would_load),
        TEST(css_gives_its_urls_and_no_other_text),
        TEST(modules_give_their_static_imports),
        TEST(an_import_is_found_after_any_whole_statements),
        TEST(a_tag_is_found_after_any_whole_markup),
        TEST(any_page_keeps_its_lines_and_starts_with_the_runtime),
        TEST(any_bytes_are_scanned_within_their_bounds),
        TEST(stylesheet_urls_stay_within_the_root),
        TEST(what_is_put_in_a_page_is_one_line_of_plain_ascii),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
