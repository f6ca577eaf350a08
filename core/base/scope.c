#include "core/base/scope.h"

#include "core/base/clock.h"
#include "core/base/leaks.h"
#include "core/base/memory.h"

/* Enough that a usual request calls malloc once. */
#define POOL_SIZE 32768
#define POOL_OBJECTS 128

struct scope *scope_new(const void *ctx, const struct config *config, struct store *store)
{
    leaks_check_tree(store, LASTING_BLOCKS);
#ifdef __SANITIZE_ADDRESS__
    /* ASan cannot see the bounds of an object inside a pool. */
    struct scope *scope = NEW(ctx, struct scope);
#else
    struct scope *scope = must(talloc_pooled_object(ctx, struct scope, POOL_OBJECTS, POOL_SIZE));
#endif

    *scope = (struct scope){.config = config, .store = store, .now = clock_now()};
    return scope;
}
