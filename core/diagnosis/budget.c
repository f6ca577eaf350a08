#include "core/diagnosis/budget.h"

#include "core/audit.h"
#include "core/base/clock.h"
#include "core/base/fields.h"
#include "sql/store.h"

#define HIGHEST_LIMIT INT64_C(1000000000000000)

static int64_t today(const struct scope *scope)
{
    return scope->now - scope->now % DAY_MS;
}

static int64_t left(const struct budget *budget)
{
    int64_t taken = budget->used + budget->reserved;

    return taken < budget->limit ? budget->limit - taken : 0;
}

struct budget budget_get(struct scope *scope)
{
    struct budget budget = {.day = today(scope)};

    store_get(scope, Q_budget_of_day, IN(budget.day), OUT(&budget.used, &budget.limit));
    store_get(scope, Q_budget_reserved, IN(budget.day), OUT(&budget.reserved));
    if (budget.limit < scope->config->daily_tokens)
        budget.limit = scope->config->daily_tokens;
    return budget;
}

const struct problem *budget_read(struct scope *scope, struct budget *budget)
{
    TRY(store_begin_read(scope));
    *budget = budget_get(scope);
    return store_end(scope, NULL);
}

const struct problem *budget_raise(struct scope *scope, int64_t limit, struct budget *budget)
{
    TRY(field_check_range(scope, "limit", limit, scope->config->daily_tokens, HIGHEST_LIMIT));
    TRY(store_begin(scope));

    struct json *details = json_object(scope);

    JSON_SET(details, "from", budget_get(scope).limit);
    JSON_SET(details, "to", limit);
    audit_record(scope, &(struct audit_act){.action = AUDIT_BUDGET_CHANGED, .details = details});
    store_run(scope, Q_budget_raise, IN(today(scope), limit));
    *budget = budget_get(scope);
    return store_end(scope, NULL);
}

bool budget_group_is_spent(struct scope *scope, const struct budget *budget, int64_t group_id,
                           int64_t run_id)
{
    int64_t earlier_runs = 0;
    int64_t used = 0;

    if (!group_id || budget->used < budget->limit / 2)
        return false;
    store_get(scope, Q_budget_of_group, IN(group_id, budget->day, run_id),
              OUT(&earlier_runs, &used));
    return earlier_runs >= scope->config->group_runs && used >= budget->limit / 2;
}

bool budget_reserve(struct scope *scope, int64_t run_id, const char *key, struct usage most)
{
    struct budget budget = budget_get(scope);

    return most.input + most.output <= left(&budget) &&
           store_run(scope, Q_budget_reserve, IN(run_id, key, budget.day, most.input, most.output));
}

struct usage budget_settle(struct scope *scope, int64_t run_id, const struct usage *usage)
{
    struct usage charge = {.estimated = true};
    int64_t day = 0;

    store_get(scope, Q_budget_reservation, IN(run_id), OUT(&day, &charge.input));
    if (usage)
        charge = *usage;
    store_run(scope, Q_budget_charge_day, IN(day, charge.input + charge.output));
    store_run(scope, Q_budget_charge_run, IN(run_id, charge.input, charge.output));
    return charge;
}

struct json *usage_to_json(const void *ctx, struct usage usage)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "input", usage.input);
    JSON_SET(json, "output", usage.output);
    if (usage.estimated)
        JSON_SET(json, "estimated", usage.estimated);
    return json;
}

struct json *budget_to_json(const void *ctx, const struct budget *budget)
{
    struct json *json = json_object(ctx);

    JSON_SET(json, "limit", budget->limit);
    JSON_SET(json, "used", budget->used);
    JSON_SET(json, "reserved", budget->reserved);
    JSON_SET(json, "left", left(budget));
    JSON_SET(json, "resets_at", json_of_time(json, budget->day + DAY_MS));
    return json;
}
