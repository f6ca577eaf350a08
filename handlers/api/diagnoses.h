#pragma once

#include "fcgi/router.h"

handler diagnoses_create, diagnoses_list, diagnoses_get, diagnoses_events, diagnoses_cancel,
    diagnoses_retry;
handler budget_show, budget_put;
