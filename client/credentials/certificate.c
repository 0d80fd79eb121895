#include "client/credentials/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "client/lib/openssl_error.h"

enum {
    MAX_HOST_BYTES = 253,
    SERIAL_BITS = 127,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIGNUM, BN_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_EXTENSION, X509_EXTENSION_free)

bool is_certifiable_host(const char *host)
{
    /* The last label is no number, so that a mistyped address is not taken for a name. */
    return g_hostname_is_ip_address(host) ||
           (strlen(host) <= MAX_HOST_BYTES &&
            g_regex_match_simple("^([a-z0-9_][a-z0-9_-]*\\.)*(?![0-9]+$)[a-z0-9_][a-z0-9_-]*$",
                                 host, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0));
}

static char *list_names(char *const *hosts)
{
    static const char *const loopback[] = {"localhost", "127.0.0.1", "::1"};
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (char *const *host = hosts; *host; host++)
        g_ptr_array_add(all, *host);
    for (size_t i = 0; i < G_N_ELEMENTS(loopback); i++)
        if (!g_strv_contains((const char *const *)hosts, loopback[i]))
            g_ptr_array_add(all, (char *)loopback[i]);
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < all->len; i++)
        g_string_append_printf(names, "%s%s:%s", i ? "," : "",
                               g_hostname_is_ip_address(all->pdata[i]) ? "IP" : "DNS",
                               (char *)all->pdata[i]);
    return g_string_free(names, false);
}

static bool add_extension(X509 *certificate, int kind, const char *value)
{
    X509V3_CTX context;
    X509V3_set_ctx(&context, certificate, certificate, NULL, NULL, 0);
    g_autoptr(X509_EXTENSION) extension = X509V3_EXT_conf_nid(NULL, &context, kind, value);
    return extension && X509_add_ext(certificate, extension, -1);
}

/* The subject is unique, so that one file can hold several gateways' certificates. */
static bool name_uniquely(X509 *certificate)
{
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *common_name = g_strconcat("enad ", id, NULL);
    g_autoptr(BIGNUM) serial = BN_new();
    X509_NAME *subject = X509_get_subject_name(certificate);
    return serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
           BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate)) &&
           X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (unsigned char *)common_name, -1,
                                      -1, 0) &&
           X509_set_issuer_name(certificate, subject);
}

/* It is valid from 1970, which is when a robot without a clock battery thinks it has woken up. It
 * is no CA, so trusting it vouches for nothing else. */
static bool fill_and_sign(X509 *certificate, EVP_PKEY *key, char *const *hosts, int days)
{
    g_autofree char *names = list_names(hosts);
    return X509_set_version(certificate, X509_VERSION_3) && name_uniquely(certificate) &&
           ASN1_TIME_set(X509_getm_notBefore(certificate), 0) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, NULL) &&
           X509_set_pubkey(certificate, key) &&
           add_extension(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
           add_extension(certificate, NID_ext_key_usage, "serverAuth") &&
           add_extension(certificate, NID_subject_key_identifier, "hash") &&
           add_extension(certificate, NID_subject_alt_name, names) &&
           X509_sign(certificate, key, EVP_sha256());
}

static char *take_text(BIO *buffer)
{
    char *start = NULL;
    long size = BIO_get_mem_data(buffer, &start);
    char *text = g_strndup(start, (size_t)size);
    BIO_reset(buffer);
    return text;
}

bool key_pair_make(KeyPair *pair, char *const *hosts, int days, GError **error)
{
    g_autoptr(EVP_PKEY) key = EVP_EC_gen("P-256");
    g_autoptr(X509) certificate = X509_new();
    g_autoptr(BIO) buffer = BIO_new(BIO_s_secmem());
    if (!key || !certificate || !buffer || !fill_and_sign(certificate, key, hosts, days) ||
        !PEM_write_bio_X509(buffer, certificate))
        return fail_with_openssl("cannot make the certificate", error);
    pair->certificate = take_text(buffer);
    if (!PEM_write_bio_PrivateKey(buffer, key, NULL, NULL, 0, NULL, NULL))
        return fail_with_openssl("cannot encode the key", error);
    pair->key = take_text(buffer);
    return true;
}

void key_pair_clear(KeyPair *pair)
{
    if (pair->key)
        OPENSSL_cleanse(pair->key, strlen(pair->key));
    g_free(pair->key);
    g_free(pair->certificate);
}
