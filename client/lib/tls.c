#include "client/lib/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "client/lib/openssl_error.h"

struct Tls {
    SSL *session;
    char *host;
    char *ca_file;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

static bool load_trust(SSL_CTX *context, const char *ca_file, GError **error)
{
    if (!ca_file)
        return SSL_CTX_set_default_verify_paths(context) ||
               fail_with_openssl("cannot read the system's certificates", error);
    g_autofree char *what = g_strdup_printf("cannot read a PEM certificate from '%s'", ca_file);
    return SSL_CTX_load_verify_file(context, ca_file) || fail_with_openssl(what, error);
}

static bool expect_host(SSL *session, const char *host)
{
    X509_VERIFY_PARAM *checks = SSL_get0_param(session);
    /* The file may hold the server's own certificate, or an intermediate CA's. */
    X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS |
                                                X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
    g_autofree char *without_zone = g_strndup(host, strcspn(host, "%"));
    if (X509_VERIFY_PARAM_set1_ip_asc(checks, without_zone))
        return true;
    /* To OpenSSL an empty name means any host, and a leading dot any host of a domain. */
    return *host && *host != '.' && X509_VERIFY_PARAM_set1_host(checks, host, 0) &&
           SSL_set_tlsext_host_name(session, host);
}

static SSL *new_session(const char *ca_file, const char *host, GError **error)
{
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_client_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION)) {
        fail_with_openssl("cannot set up TLS", error);
        return NULL;
    }
    if (!load_trust(context, ca_file, error))
        return NULL;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL *session = SSL_new(context);
    if (!session || !expect_host(session, host)) {
        fail_with_openssl("cannot use this host name with TLS", error);
        SSL_free(session);
        return NULL;
    }
    SSL_set_bio(session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(session);
    return session;
}

Tls *tls_new(const char *ca_file, const char *host, GError **error)
{
    ERR_clear_error();
    SSL *session = new_session(ca_file, host, error);
    if (!session)
        return NULL;
    Tls *tls = g_new(Tls, 1);
    *tls = (Tls){session, g_strdup(host), g_strdup(ca_file)};
    return tls;
}

void tls_free(Tls *tls)
{
    SSL_free(tls->session);
    g_free(tls->host);
    g_free(tls->ca_file);
    g_free(tls);
}

void tls_feed(Tls *tls, const char *bytes, size_t size)
{
    if (BIO_write(SSL_get_rbio(tls->session), bytes, (int)size) != (int)size)
        g_error("out of memory");
}

static void take_output(Tls *tls, GString *output)
{
    BIO *pending = SSL_get_wbio(tls->session);
    g_string_set_size(output, BIO_ctrl_pending(pending));
    BIO_read(pending, output->str, (int)output->len);
}

static void explain_failure(const Tls *tls, GError **error)
{
    long verdict = SSL_get_verify_result(tls->session);
    const char *reason = X509_verify_cert_error_string(verdict);
    if (verdict == X509_V_OK && ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER)
        (void)FAIL(error, UNSPECIFIED, "it does not speak TLS");
    else if (verdict == X509_V_OK)
        fail_with_openssl("the TLS handshake failed", error);
    else if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH)
        (void)FAIL(error, UNSPECIFIED, "its certificate was not made for '%s'", tls->host);
    else if (verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID)
        (void)FAIL(error, UNSPECIFIED, "its %s, by this machine's clock", reason);
    else
        (void)FAIL(error, UNSPECIFIED, "its certificate is not vouched for by %s (%s)",
                   tls->ca_file ? tls->ca_file : "the system's CAs", reason);
    ERR_clear_error();
}

Handshake tls_handshake(Tls *tls, GString *output, GError **error)
{
    ERR_clear_error();
    int outcome = SSL_get_error(tls->session, SSL_do_handshake(tls->session));
    take_output(tls, output);
    if (outcome == SSL_ERROR_NONE)
        return HANDSHAKE_DONE;
    if (outcome == SSL_ERROR_WANT_READ)
        return HANDSHAKE_NEEDS_INPUT;
    explain_failure(tls, error);
    return HANDSHAKE_FAILED;
}

bool tls_encrypt(Tls *tls, GString *text)
{
    bool encrypted = SSL_write(tls->session, text->str, (int)text->len) == (int)text->len;
    take_output(tls, text);
    if (!encrypted)
        ERR_clear_error();
    return encrypted;
}

bool tls_decrypt(Tls *tls, GString *input)
{
    char record[SSL3_RT_MAX_PLAIN_LENGTH];
    int size = 0;
    ERR_clear_error();
    while ((size = SSL_read(tls->session, record, sizeof record)) > 0)
        g_string_append_len(input, record, size);
    if (SSL_get_error(tls->session, size) == SSL_ERROR_WANT_READ)
        return true;
    ERR_clear_error();
    return false;
}

bool is_tls_alert(const guint8 *header)
{
    return header[0] == SSL3_RT_ALERT && header[1] == SSL3_VERSION_MAJOR;
}
