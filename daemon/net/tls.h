/* TLS between a connection's buffers and its socket. */
#pragma once

#include <glib.h>
#include <openssl/ssl.h>
#include <stdbool.h>
#include <stdint.h>

SSL_CTX *tls_context_new(const char *certificate, const char *key, GError **error);

/* For one client. Free it with SSL_free. */
SSL *tls_accept(SSL_CTX *context);

/* Whether a connection that begins with this byte can be TLS. No frame begins with it. */
static inline bool tls_may_begin_with(uint8_t byte)
{
    return byte == SSL3_RT_HANDSHAKE;
}

/* Takes bytes from the socket, and appends what they decrypt to. Returns false once no more can
 * come. */
bool tls_receive(SSL *tls, const uint8_t *bytes, size_t length, GByteArray *plain);

/* Returns all that is to be sent: any part of the handshake, and `plain` encrypted. */
GByteArray *tls_seal(SSL *tls, const GByteArray *plain);
