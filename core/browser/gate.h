/* The jailed browser's only way out: a SOCKS5 proxy (RFC 1928) that connects to the preview site,
 * the allowed CDNs and the API, by exact name and port, and to nothing else. */
#pragma once

#include "core/base/config.h"

/* Takes a connection from the browser, and sees to it on a thread of its own. */
void gate_admit(const struct config *config, int client);
