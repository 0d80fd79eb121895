#include "client/lib/openssl_error.h"

#include <openssl/err.h>

bool fail_with_openssl(const char *what, GError **error)
{
    unsigned long code = ERR_peek_error();
    const char *cause =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return FAIL(error, UNSPECIFIED, "%s%s%s", what, cause ? ": " : "", cause ? cause : "");
}
