/* The handlers of the web pages, and of the calls that were made for them. */
#pragma once

#include "fcgi/router.h"

handler session_post, session_get, session_delete;
handler folders_get;
handler view_get;
handler pages_get;
