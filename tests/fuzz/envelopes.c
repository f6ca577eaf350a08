/* Errors on their way in: envelopes, JSON Lines, compressed bodies, times, stacks and templates. */
#include <zlib.h>

#include "core/base/clock.h"
#include "core/diagnosis/redact.h"
#include "core/errors/frames.h"
#include "core/errors/inflate.h"
#include "core/errors/sentry.h"
#include "core/errors/shape.h"
#include "core/errors/templates.h"
#include "core/errors/times.h"
#include "tests/fuzz/fuzz.h"

enum {
    INFLATED_LIMIT = 100000
};

static void check_entry(struct scope *scope, const struct entry *entry)
{
    const struct error *error = &entry->error;
    const char *texts[] = {error->message,       error->stack,   error->source,
                           error->environment,   error->release, error->trace_id,
                           entry->likeness.type, error->context};
    const struct json *context;

    HOLDS(error->message && *error->message && error->source && error->environment);
    HOLDS(error->level >= 0 && error->level < LEVEL_COUNT);
    HOLDS(entry->time >= 0 && entry->time <= scope->now + HOUR_MS);
    HOLDS(is_text(entry->likeness.shape) && !strchr(entry->likeness.shape, '\n'));
    for (size_t i = 0; i < COUNT(texts); i++)
        HOLDS(is_text(texts[i]));
    HOLDS(!error->context || (!json_parse_lenient(scope, bytes_of(error->context), &context) &&
                              context->type == JSON_OBJECT));
    if (!text_ends_with(error->message, "…"))
        HOLDS(text_equal(redact_text(scope, error->message), error->message));
}

static void check_batch(struct scope *scope, const struct error_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        check_entry(scope, &batch->entries[i]);
    for (size_t i = 0; i < batch->rejection_count; i++) {
        const struct rejection *rejection = &batch->rejections[i];

        HOLDS(is_text(rejection->detail) && !text_has_control(rejection->detail));
        HOLDS((size_t)rejection->index < batch->count + batch->rejection_count);
    }
}

static void fuzz_envelope(struct scope *scope, struct bytes input)
{
    struct envelope envelope;
    struct error_batch batch;

    if ((!envelope_of_event(scope, input, &envelope) || !envelope_open(scope, input, &envelope)) &&
        !envelope_read(scope, &envelope, &batch))
        check_batch(scope, &batch);
}

static void fuzz_lines(struct scope *scope, struct bytes input)
{
    struct error_batch batch;

    if (!error_batch_read(scope, input, &batch))
        check_batch(scope, &batch);
}

static void fuzz_inflation(struct scope *scope, struct bytes input)
{
    const char *encodings[] = {"gzip", "br"};
    uLongf length = compressBound(input.length);
    Bytef *packed = NEW_ARRAY(scope, Bytef, length);

    for (size_t i = 0; i < COUNT(encodings); i++) {
        struct bytes body = input;

        HOLDS(inflate_body(scope, encodings[i], INFLATED_LIMIT, &body) ||
              body.length <= INFLATED_LIMIT);
    }
    HOLDS(compress(packed, &length, (const Bytef *)input.data, input.length) == Z_OK);

    struct bytes whole = {(const char *)packed, length}, cut = {whole.data, length - 1};

    HOLDS(inflate_body(scope, "deflate", INFLATED_LIMIT, &cut));
    HOLDS(!inflate_body(scope, "deflate", INFLATED_LIMIT, &whole) && same_bytes(whole, input));
}

static void fuzz_time(struct scope *scope, struct bytes input)
{
    int64_t time, again;

    if (!time_parse(text_copy(scope, input.data, input.length), &time) || !time)
        return;
    HOLDS(time > 0 && time <= LATEST_TIME);
    HOLDS(time_from_json(json_of_time(scope, time), &again) && again == time);
}

static void fuzz_stack(struct scope *scope, struct bytes input)
{
    struct frames frames = frames_read(scope, text_from_bytes(scope, input));

    HOLDS(is_text(frames.type) && !frames.count == !*frames.outline);
}

/* Each line is a message, which the template of those before it takes in if it can. */
static void fuzz_templates(struct scope *scope, struct bytes input)
{
    for (const char *template = NULL; input.length;) {
        const char *shape = shape_of(scope, text_from_bytes(scope, take_line(&input)));

        HOLDS(is_text(shape) && !strpbrk(shape, "\r\n\t\x1b"));
        HOLDS(template_distance(shape, shape) == 0);
        HOLDS(sketch_distance(template_sketch(shape), template_sketch(shape)) == 0);
        if (template && template_family(template) == template_family(shape) &&
            template_distance(template, shape) != TEMPLATE_UNLIKE)
            template = template_widen(scope, template, shape);
        else
            template = shape;
        HOLDS(is_text(template));
    }
}

void fuzz_envelopes(struct scope *scope, struct bytes input)
{
    fuzz_target *const parts[] = {fuzz_envelope, fuzz_lines, fuzz_inflation,
                                  fuzz_time,     fuzz_stack, fuzz_templates};
    fuzz_target *part = parts[take_choice(&input, COUNT(parts))];

    part(scope, input);
}
