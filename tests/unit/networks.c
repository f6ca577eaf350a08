#include "tests/unit/harness.h"

#include "core/base/network.h"

static const char *client_of(const void *ctx, const char *trusted, const char *peer,
                             const char *forwarded_for)
{
    struct texts blocks = text_split(ctx, trusted, " ");
    struct networks proxies = {NEW_ARRAY(ctx, struct network, blocks.count), blocks.count};

    for (size_t i = 0; i < blocks.count; i++)
        assert_true(network_parse(ctx, blocks.items[i], &proxies.items[i]));
    return network_client(ctx, proxies, peer, forwarded_for);
}

static void the_client_is_the_last_hop_that_is_no_proxy(void **state)
{
    static const struct {
        const char *trusted, *peer, *forwarded_for, *client;
    } cases[] = {
        {"", "10.0.0.1", "192.0.2.7", "10.0.0.1"},
        {"10.0.0.0/8", "11.0.0.1", "192.0.2.7", "11.0.0.1"},
        {"10.0.0.0/8", "10.0.0.1", NULL, "10.0.0.1"},
        {"10.0.0.0/8", "10.0.0.1", "192.0.2.1, 192.0.2.7,10.9.9.9", "192.0.2.7"},
        {"10.0.0.0/8", "::ffff:10.0.0.1", "192.0.2.7:4711", "192.0.2.7"},
        {"10.0.0.1", "10.0.0.1", "[2001:db8::7]:4711", "2001:db8::7"},
        {"10.0.0.1", "10.0.0.1", "192.0.2.7, unknown", "10.0.0.1"},
        {"10.0.0.0/8", "10.0.0.1", "10.0.0.2", "10.0.0.2"},
        {"0.0.0.0/0", "2001:db8::1", "192.0.2.7", "2001:db8::1"},
        {"10.0.0.1 2001:DB8::/33", "2001:db8:7fff::1", "2001:db8:8000::1", "2001:db8:8000::1"},
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(
            client_of(*state, cases[i].trusted, cases[i].peer, cases[i].forwarded_for),
            cases[i].client);
}

static void malformed_blocks_are_refused(void **state)
{
    static const char *const blocks[] = {"10.0.0.0/33", "10.0.0.0/",   "10.0.0.0/-1",
                                         "10.0.0",      "::/129",      "example.com",
                                         "/8",          "10.0.0.0/8/8"};
    struct network network;

    for (size_t i = 0; i < COUNT(blocks); i++)
        assert_false(network_parse(*state, blocks[i], &network));
}

static const char *dotted(const void *ctx, uint32_t address)
{
    return text_format(ctx, "%u.%u.%u.%u", address >> 24, address >> 16 & 255, address >> 8 & 255,
                       address & 255);
}

static void a_block_holds_the_addresses_that_share_its_prefix(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t address = (uint32_t)(random_below(1 << 16) << 16 | random_below(1 << 16));
        int bits = (int)random_below(33);
        int flipped = (int)random_below(32);
        const char *peer = dotted(*state, address ^ UINT32_C(1) << (31 - flipped));
        const char *block = text_format(*state, "%s/%d", dotted(*state, address), bits);

        assert_string_equal(client_of(*state, block, peer, "::1"), flipped >= bits ? "::1" : peer);
    }
}

static void what_a_client_wrote_itself_never_counts(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *forged = random_text(*state, "10.0.0.2|,| |[|]|:|::1|1|.|\"", 12);

        assert_string_equal(
            client_of(*state, "10.0.0.0/8", "10.0.0.1", CONCAT(*state, forged, ", 192.0.2.7")),
            "192.0.2.7");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_client_is_the_last_hop_that_is_no_proxy),
        TEST(malformed_blocks_are_refused),
        TEST(a_block_holds_the_addresses_that_share_its_prefix),
        TEST(what_a_client_wrote_itself_never_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
