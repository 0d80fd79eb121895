/* The client's side of a TLS session, as a filter between buffers. It never touches the socket,
 * so it raises no SIGPIPE, and holds back nothing that poll should have seen. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Tls Tls;

typedef enum {
    HANDSHAKE_DONE,
    HANDSHAKE_NEEDS_INPUT,
    HANDSHAKE_FAILED,
} Handshake;

/* Accepts only a certificate for `host` that `ca_file` vouches for, or else the system's CAs. */
Tls *tls_new(const char *ca_file, const char *host, GError **error);
void tls_free(Tls *tls);

/* Takes bytes from the server. */
void tls_feed(Tls *tls, const char *bytes, size_t size);

/* Replaces `output` with the bytes for the server. */
Handshake tls_handshake(Tls *tls, GString *output, GError **error);

/* Replaces the text with its encryption. */
bool tls_encrypt(Tls *tls, GString *text);

/* Appends all that can be decrypted so far. Returns false once the session has ended. */
bool tls_decrypt(Tls *tls, GString *input);

/* Whether four bytes are the start of a TLS alert. No frame is as long as they would say. */
bool is_tls_alert(const guint8 *header);
