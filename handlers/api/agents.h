#pragma once

#include "fcgi/router.h"

handler mcp_post;
