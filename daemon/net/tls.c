#include "daemon/net/tls.h"

#include <openssl/err.h>

#include "proto/contract.h"

enum {
    RECORD_BYTES = SSL3_RT_MAX_PLAIN_LENGTH
};

static bool check_step(int result, const char *what, const char *path, GError **error)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return result == 1 || FAIL(error, INVALID_ARGUMENT, "cannot use %s as %s: %s", path, what,
                               reason ? reason : "it is not in PEM form");
}

/* A daemon has nobody to ask for a pass phrase. */
static int refuse_pass_phrase(G_GNUC_UNUSED char *buffer, G_GNUC_UNUSED int size,
                              G_GNUC_UNUSED int writing, G_GNUC_UNUSED void *data)
{
    return -1;
}

/* gRPC clients insist on it. The first bytes still decide the framing. */
static int agree_on_http2(G_GNUC_UNUSED SSL *tls, const unsigned char **chosen,
                          unsigned char *chosen_length, const unsigned char *offers,
                          unsigned offers_length, G_GNUC_UNUSED void *data)
{
    static const unsigned char HTTP2[] = {2, 'h', '2'};
    return SSL_select_next_proto((unsigned char **)chosen, chosen_length, HTTP2, sizeof(HTTP2),
                                 offers, offers_length) == OPENSSL_NPN_NEGOTIATED
               ? SSL_TLSEXT_ERR_OK
               : SSL_TLSEXT_ERR_NOACK;
}

SSL_CTX *tls_context_new(const char *certificate, const char *key, GError **error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET |
                                     SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_alpn_select_cb(context, agree_on_http2, NULL);
    SSL_CTX_set_default_passwd_cb(context, refuse_pass_phrase);
    if (check_step(SSL_CTX_use_certificate_chain_file(context, certificate), "tls-cert",
                   certificate, error) &&
        check_step(SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM), "tls-key", key,
                   error) &&
        check_step(SSL_CTX_check_private_key(context), "tls-key", key, error)) {
        if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) < 0)
            g_warning("the certificate %s has expired, so clients will refuse it", certificate);
        return context;
    }
    SSL_CTX_free(context);
    return NULL;
}

SSL *tls_accept(SSL_CTX *context)
{
    SSL *tls = SSL_new(context);
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_accept_state(tls);
    return tls;
}

bool tls_receive(SSL *tls, const uint8_t *bytes, size_t length, GByteArray *plain)
{
    /* The memory behind a BIO only grows, so it is given a record's worth at a time. */
    int failure = SSL_ERROR_WANT_READ;
    for (size_t at = 0; at < length && failure == SSL_ERROR_WANT_READ; at += RECORD_BYTES) {
        BIO_write(SSL_get_rbio(tls), bytes + at, (int)MIN(length - at, RECORD_BYTES));
        uint8_t record[RECORD_BYTES];
        int result;
        while ((result = SSL_read(tls, record, sizeof(record))) > 0)
            g_byte_array_append(plain, record, (guint)result);
        failure = SSL_get_error(tls, result);
    }
    ERR_clear_error();
    return failure == SSL_ERROR_WANT_READ;
}

static void drain(SSL *tls, GByteArray *wire)
{
    int pending = BIO_pending(SSL_get_wbio(tls));
    if (pending <= 0)
        return;
    g_byte_array_set_size(wire, wire->len + (guint)pending);
    BIO_read(SSL_get_wbio(tls), wire->data + wire->len - pending, pending);
}

GByteArray *tls_seal(SSL *tls, const GByteArray *plain)
{
    GByteArray *wire = g_byte_array_new();
    drain(tls, wire);
    for (size_t at = 0;
         at < plain->len && SSL_is_init_finished(tls) &&
         SSL_write(tls, plain->data + at, (int)MIN(plain->len - at, RECORD_BYTES)) > 0;
         at += RECORD_BYTES)
        drain(tls, wire);
    ERR_clear_error();
    return wire;
}
