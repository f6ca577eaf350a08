#pragma once

#include "fcgi/router.h"

handler errors_post, errors_post_envelope, errors_post_event;
handler errors_list, errors_get, errors_list_groups, errors_get_group;
