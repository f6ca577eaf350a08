/* What a new store of `saferoom dev` starts with. */
#pragma once

#include "core/keys.h"

#define EXAMPLE_PROJECT "example"
#define EXAMPLE_PAGE "index.html"

/* Writes the example page and, with dev.examples, a served app and a sample incident. */
MUST_USE const struct problem *dev_add_examples(struct scope *scope, const struct key *key);
