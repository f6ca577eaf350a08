/* Grants, which let the web server send a verified link's assets by itself: when one is worth
 * making, and how it is put in place. core/base/grant_files.h says how they end. */
#pragma once

#include "core/preview/visit.h"

/* Counts a page or an asset that this process has sent. True if the link should now be granted:
 * at once for the page of a rev with many files, and otherwise once its assets are in demand. */
bool grant_is_due(const struct scope *scope, const struct visit *visit, bool is_page);

/* Puts a grant in place, unless the link has ended or is about to, or some link is being ended
 * just now. It starts with a line of its own, and goes on with `terms`:
 *
 *     FORMAT BOOT FROM TILL TOKEN      in seconds since 1970; TILL is no longer in it
 *
 * Call it outside any transaction. */
MUST_USE const struct problem *grant_save(struct scope *scope, const struct visit *visit,
                                          struct bytes terms);
