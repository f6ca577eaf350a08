#pragma once

#include "core/base/buffer.h"

/* The standard alphabet, with padding. */
const char *base64_encode(const void *ctx, struct bytes bytes);
