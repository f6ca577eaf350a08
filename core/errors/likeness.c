#include "core/errors/likeness.h"

#include <string.h>

#include "core/base/crypto.h"
#include "core/base/memory.h"
#include "core/errors/frames.h"
#include "core/errors/hash.h"
#include "core/errors/shape.h"
#include "core/errors/templates.h"
#include "sql/store.h"

enum {
    MOST_SKETCHES = 80,
    MOST_CANDIDATES = 4,
    FARTHEST_SKETCH = 15, /* five words changed */
    TITLE_CHARACTERS = 300,
};

/* Stored, as the seeds of hashes. */
enum {
    SEED_FINGERPRINT = 1,
    SEED_STACK,
    SEED_SHAPE,
};

static const char by_template[] = "template";

struct likeness likeness_of(const void *ctx, const void *scratch, const struct error *error,
                            const char *cause, const char *fingerprint)
{
    const char *text = cause && !strstr(error->message, cause)
                           ? CONCAT(scratch, error->message, ": ", cause)
                           : error->message;
    /* Some loggers put the stack in the message. */
    const char *stack = error->stack                   ? error->stack
                        : strchr(error->message, '\n') ? error->message
                                                       : "";
    struct frames frames = frames_read(scratch, stack);
    struct likeness likeness = {
        .grouped_by = frames.count ? "stack" : by_template,
        .shape = CONCAT(ctx, shape_of(scratch, text)),
        .type = frames.type ? CONCAT(ctx, frames.type) : NULL,
    };

    if (frames.count) {
        likeness.key = hash_text(hash_text(SEED_STACK, error->source), frames.outline);
        likeness.key = hash_text(likeness.key, frames.type ? frames.type : "");
    } else {
        likeness.key = hash_text(SEED_SHAPE, error->source);
    }
    /* Every failed query has the same frames of its driver, and every call of one logging helper
     * the same frames with no exception. Only the message tells those apart. */
    if (!frames.in_app || !frames.type)
        likeness.key = hash_text(likeness.key, likeness.shape);

    /* In Sentry's fingerprints, this stands for the grouping that the error would have had. */
    bool extends =
        fingerprint && (strstr(fingerprint, "{{ default }}") || strstr(fingerprint, "{{default}}"));

    if (fingerprint && !(extends && !strchr(fingerprint, '\n'))) {
        likeness.grouped_by = "fingerprint";
        likeness.key = hash_text(extends ? likeness.key : SEED_FINGERPRINT, fingerprint);
    }
    return likeness;
}

struct candidate {
    int64_t id;
    int distance;
};

/* The work for a new shape is bounded, however many templates its family has: only those with the
 * nearest sketches are read. Fills `nearest`, the older first among equals, and returns how many.
 */
static size_t find_candidates(struct scope *scope, int64_t family, int64_t sketch,
                              struct candidate nearest[MOST_CANDIDATES + 1])
{
    struct rows *rows = store_rows(scope, Q_error_sketches, IN(family, MOST_SKETCHES));
    size_t count = 0;
    int64_t theirs;
    int64_t id;

    while (rows_next(rows, OUT(&id, &theirs))) {
        struct candidate candidate = {id, sketch_distance(theirs, sketch)};
        size_t at = count;

        if (candidate.distance > FARTHEST_SKETCH)
            continue;
        for (; at && nearest[at - 1].distance >= candidate.distance; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = candidate;
        count += count < MOST_CANDIDATES;
    }
    talloc_free(rows);
    return count;
}

/* Returns the id of the group whose template is closest, now widened to take `shape`, or 0. */
static int64_t join_template(struct scope *scope, int64_t family, int64_t sketch, const char *shape)
{
    struct candidate nearest[MOST_CANDIDATES + 1];
    size_t count = find_candidates(scope, family, sketch, nearest);
    const char *best = NULL;
    int64_t best_id = 0;
    int least = TEMPLATE_UNLIKE;

    for (size_t i = 0; least && i < count; i++) {
        const char *template;

        if (!store_get(scope, Q_error_template, IN(nearest[i].id), OUT(&template)))
            continue;

        int distance = template_distance(template, shape);

        if (distance < least) {
            least = distance;
            best = template;
            best_id = nearest[i].id;
        } else {
            talloc_free((void *)template);
        }
    }

    const char *wider = best ? template_widen(scope, best, shape) : NULL;

    if (wider)
        store_run(scope, Q_error_template_set,
                  IN(best_id, wider, template_sketch(wider),
                     text_shorten(scope, wider, TITLE_CHARACTERS)));
    return best_id;
}

int64_t likeness_group(struct scope *scope, const struct likeness *likeness,
                       const struct error *error)
{
    const char *template = likeness->grouped_by == by_template ? likeness->shape : NULL;
    const char *title = likeness->shape;
    int64_t family = 0;
    int64_t sketch = 0;
    int64_t id = 0;

    if (store_get(scope, Q_error_group_by_key, IN(likeness->key), OUT(&id)))
        return id;
    if (likeness->grouped_by == by_template) {
        family = hash_text(template_family(template), error->source);
        sketch = template_sketch(template);
        id = join_template(scope, family, sketch, template);
    } else if (likeness->type && !strstr(title, likeness->type)) {
        title = CONCAT(scope, likeness->type, ": ", title);
    }
    if (!id)
        store_get(scope, Q_error_group_insert,
                  IN(id_new(scope->now), likeness->key, likeness->grouped_by, family, sketch,
                     template, text_shorten(scope, title, TITLE_CHARACTERS), error->source),
                  OUT(&id));
    return id;
}
