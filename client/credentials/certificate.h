/* A new key and a self-signed certificate for the daemon. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As PEM text. */
typedef struct {
    char *key;
    char *certificate;
} KeyPair;

/* Whether it is an IP address or a host name, as a certificate can hold them. */
bool is_certifiable_host(const char *host);

/* The certificate names the hosts, and this machine's loopback names. */
bool key_pair_make(KeyPair *pair, char *const *hosts, int days, GError **error);
void key_pair_clear(KeyPair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyPair, key_pair_clear)
