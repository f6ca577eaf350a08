#include "core/base/setting.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/base/disk.h"
#include "core/base/memory.h"

/* Keeps sums and products of settings far from overflow. */
#define LARGEST_AMOUNT 1e15

struct unit {
    const char *name;
    int64_t factor;
};

static const struct problem *malformed(const void *ctx, const char *text, const char *wanted)
{
    return problem_new(ctx, PROBLEM_INVALID, "invalid_setting", "\"%s\" is not %s.",
                       text_excerpt(ctx, text), wanted);
}

static bool read_amount(const char *text, const struct unit *units, int64_t *value)
{
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double number = strtod(text, &end);

    if (end != text + digits)
        return false;
    end += strspn(end, " ");
    for (; units->name; units++) {
        double amount = number * (double)units->factor;

        if (strcasecmp(end, units->name) == 0 && amount >= 1 && amount <= LARGEST_AMOUNT) {
            *value = (int64_t)amount;
            return true;
        }
    }
    return false;
}

static const struct problem *read_COUNT(struct config *config, const char *text, void *value)
{
    static const struct unit units[] = {{"", 1}, {0}};

    if (strchr(text, '.') || !read_amount(text, units, value))
        return malformed(config, text, "a whole number of 1 or more, in digits alone");
    return NULL;
}

static const struct problem *read_SIZE(struct config *config, const char *text, void *value)
{
    static const struct unit units[] = {
        {"", 1},
        {"B", 1},
        {"bytes", 1},
        {"KiB", 1 << 10},
        {"MiB", 1 << 20},
        {"GiB", 1 << 30},
        {"kB", 1000},
        {"MB", 1000000},
        {"GB", 1000000000},
        {"TiB", INT64_C(1) << 40},
        {"TB", 1000000000000},
        {0},
    };

    if (!read_amount(text, units, value))
        return malformed(config, text, "a size, such as 4096, 50 MiB or 2 GB");
    return NULL;
}

static const struct problem *read_DURATION(struct config *config, const char *text, void *value)
{
    static const struct unit units[] = {
        {"", SECOND_MS},  {"ms", 1},      {"s", SECOND_MS}, {"min", MINUTE_MS},
        {"m", MINUTE_MS}, {"h", HOUR_MS}, {"d", DAY_MS},    {0},
    };

    if (!read_amount(text, units, value))
        return malformed(config, text, "a duration, such as 250 ms, 300 s, 15 min, 24 h or 30 d");
    return NULL;
}

static const struct problem *read_BOOLEAN(struct config *config, const char *text, void *value)
{
    *(bool *)value = strcasecmp(text, "true") == 0;
    if (!*(bool *)value && strcasecmp(text, "false") != 0)
        return malformed(config, text, "true or false");
    return NULL;
}

static const struct problem *read_TEXT(struct config *config, const char *text, void *value)
{
    *(const char **)value = CONCAT(config, text);
    return NULL;
}

static const struct problem *read_PATH(struct config *config, const char *text, void *value)
{
    const char *folder = disk_parent(config, config->path);

    return read_TEXT(config, *text ? disk_absolute(config, folder, text) : "", value);
}

static const struct problem *read_TEXTS(struct config *config, const char *text, void *value)
{
    *(struct texts *)value = text_split(config, text, ", \n");
    return NULL;
}

static const struct problem *read_ORIGIN(struct config *config, const char *text, void *value)
{
    if (!*text)
        return problem_new(config, PROBLEM_INVALID, "invalid_setting",
                           "This setting is needed. Give an origin, such as https://example.com.");
    TRY(origin_parse(config, text, value));
    if (((struct origin *)value)->wildcard)
        return malformed(config, text, "a single origin");
    return NULL;
}

static const struct problem *read_ORIGINS(struct config *config, const char *text, void *value)
{
    struct origins *origins = value;
    struct texts parts;

    TRY(read_TEXTS(config, text, &parts));
    *origins = (struct origins){NEW_ARRAY(config, struct origin, parts.count), parts.count};
    for (size_t i = 0; i < parts.count; i++)
        TRY(origin_parse(config, parts.items[i], &origins->items[i]));
    return NULL;
}

static const struct problem *read_NETWORKS(struct config *config, const char *text, void *value)
{
    struct networks *networks = value;
    struct texts parts;

    TRY(read_TEXTS(config, text, &parts));
    *networks = (struct networks){NEW_ARRAY(config, struct network, parts.count), parts.count};
    for (size_t i = 0; i < parts.count; i++)
        if (!network_parse(config, parts.items[i], &networks->items[i]))
            return malformed(config, parts.items[i], "an IP address or a block such as 10.0.0.0/8");
    return NULL;
}

const struct setting settings[] = {
#define SETTING(type, member, name, fallback, meaning)                                             \
    {name, fallback, meaning, read_##type, offsetof(struct config, member)},
#include "core/base/settings/all.def"
#undef SETTING
};

const size_t setting_count = COUNT(settings);
