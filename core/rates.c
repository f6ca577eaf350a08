#include "core/rates.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/mapping.h"
#include "core/base/memory.h"
#include "core/base/network.h"

enum {
    BUCKETS = 256,
    BUCKET_ACCOUNTS = 8,
    WRONG_KEYS_PER_MINUTE = 300,
    AUDITED_SIGN_INS_PER_MINUTE = 20,
    IPV6_SUBNET_BYTES = 8,
};

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS (SECOND_MS * MILLISECOND_NS)
#define MINUTE_NS (MINUTE_MS * MILLISECOND_NS)

struct account {
    _Atomic uint64_t owner;  /* a hash of the subject */
    _Atomic int64_t paid_at; /* on the steady clock, when all that it has spent is earned back */
};

struct ledger {
    struct account accounts[RATE_COUNT][BUCKETS][BUCKET_ACCOUNTS];
};

struct limit {
    int64_t per_minute;
    const char *unit; /* completes "The limit is 20 ..." */
};

static struct limit limit_of(const struct config *config, enum rate rate)
{
    const struct limit limits[RATE_COUNT] = {
        [RATE_SIGN_INS] = {config->sign_in_failures_per_minute,
                           "failed sign-ins a minute from one address "
                           "(sign_in.failures_per_minute). A right key or link still works"},
        [RATE_WRONG_KEYS] = {WRONG_KEYS_PER_MINUTE,
                             "unknown or revoked keys a minute from one address, and this is one. "
                             "A right key still works"},
        [RATE_AUDITED_SIGN_INS] = {AUDITED_SIGN_INS_PER_MINUTE, "entries a minute"},
        [RATE_CONSOLE] = {config->console_lines_per_minute,
                          "console lines a minute for one project (limits.console_per_minute). "
                          "Nothing was stored"},
        [RATE_RUN_JS] = {config->run_js_per_minute,
                         "run_js calls a minute for one project (limits.run_js_per_minute). "
                         "Nothing was run"},
        [RATE_ERRORS] = {config->errors_per_minute,
                         "errors a minute for one key (errors.per_minute). Nothing was stored"},
    };

    return limits[rate];
}

static struct ledger *open_ledger(const struct scope *scope)
{
    static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
    static struct ledger *ledger;

    pthread_mutex_lock(&mapping);
    if (!ledger)
        ledger = mapping_share(CONCAT(scope, scope->config->data_dir, "/saferoom.rates"),
                               sizeof(*ledger));
    pthread_mutex_unlock(&mapping);
    return ledger;
}

static int64_t now_ns(void)
{
    return clock_steady() * MILLISECOND_NS;
}

/* `now` must be read after `paid_at`. Then more than a minute can only be from an earlier boot. */
static int64_t debt_of(int64_t paid_at, int64_t now)
{
    return paid_at > now && paid_at <= now + MINUTE_NS ? paid_at - now : 0;
}

/* A new subject takes over the account with the least debt. So a crowd of them displaces one
 * another, and not a subject that is at its limit. */
static struct account *account_of(const struct scope *scope, enum rate rate, const char *subject)
{
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    uint64_t owner;

    crypto_shorthash((unsigned char *)&owner, (const unsigned char *)subject, strlen(subject), key);

    struct account *bucket = open_ledger(scope)->accounts[rate][owner % BUCKETS];
    struct account *freest = bucket;
    int64_t least = INT64_MAX;

    for (struct account *account = bucket; account < bucket + BUCKET_ACCOUNTS; account++) {
        int64_t paid_at = account->paid_at;
        int64_t debt = debt_of(paid_at, now_ns());

        if (account->owner == owner)
            return account;
        if (debt < least) {
            least = debt;
            freest = account;
        }
    }
    if (atomic_exchange(&freest->owner, owner) != owner && least)
        freest->paid_at = 0;
    return freest;
}

static const struct problem *refusal(const void *ctx, struct limit limit, int64_t wait)
{
    int64_t seconds = (wait + SECOND_NS - 1) / SECOND_NS;
    struct problem *problem =
        problem_new(ctx, PROBLEM_TOO_OFTEN, "rate_limited",
                    "The limit is %" PRId64 " %s. Try again in %" PRId64 " s.", limit.per_minute,
                    limit.unit, seconds);

    problem->retry_after_seconds = seconds;
    return problem;
}

static const struct problem *charge(const struct scope *scope, enum rate rate, const char *subject,
                                    int64_t amount, bool for_real)
{
    struct limit limit = limit_of(scope->config, rate);
    struct account *account = account_of(scope, rate, subject);
    int64_t cost = amount < limit.per_minute ? amount * (MINUTE_NS / limit.per_minute) : MINUTE_NS;

    for (int64_t paid_at = account->paid_at;;) {
        int64_t now = now_ns();
        int64_t debt = debt_of(paid_at, now) + cost;

        if (debt > MINUTE_NS)
            return refusal(scope, limit, debt - MINUTE_NS);
        if (!for_real || atomic_compare_exchange_weak(&account->paid_at, &paid_at, now + debt))
            return NULL;
    }
}

const struct problem *rate_spend(const struct scope *scope, enum rate rate, const char *subject,
                                 int64_t amount)
{
    return charge(scope, rate, subject, amount, true);
}

const struct problem *rate_check(const struct scope *scope, enum rate rate, const char *subject,
                                 int64_t amount)
{
    return charge(scope, rate, subject, amount, false);
}

/* An IPv6 client has a whole subnet of addresses to choose from. */
static const char *client_of(const struct scope *scope)
{
    struct network client = {0};
    struct in6_addr address;

    if (!scope->client_address || !network_parse(scope, scope->client_address, &client))
        return "";
    memcpy(&address, client.address, sizeof(address));

    size_t length = IN6_IS_ADDR_V4MAPPED(&address) ? sizeof(address) : IPV6_SUBNET_BYTES;

    return hex_encode(scope, (struct bytes){(const char *)client.address, length});
}

const struct problem *rate_count_failure(const struct scope *scope, enum rate rate,
                                         const struct problem *failure)
{
    TRY(rate_spend(scope, rate, client_of(scope), 1));
    return failure;
}
