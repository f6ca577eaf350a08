#pragma once

#include "fcgi/router.h"
