/* Sends a reply as FastCGI records.
 *
 * libfcgi's own output stream would copy it out in writes of 8 KiB, and holds that buffer from the
 * moment a request is accepted: more than all else that a waiting request needs. */
#pragma once

#include <fcgiapp.h>

#include "core/base/buffer.h"

/* Ends the request too. A reply of up to 64 KiB takes one system call. */
void records_send(const FCGX_Request *fcgi, struct bytes head, struct bytes body);
