#pragma once

#include "proto/contract.h"

/* Sets *error to "WHAT: cause" from OpenSSL's queue, empties that, and returns false. */
bool fail_with_openssl(const char *what, GError **error);
