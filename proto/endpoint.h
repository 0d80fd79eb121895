/* Where to listen: an address, or a socket that systemd has opened. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/socket.h>

struct endpoint {
    struct sockaddr_storage address;
    /* -1 unless systemd has passed one. */
    int socket;
};

/* A socket from systemd takes the place of `address`. A name that does not resolve is NOT_FOUND. */
bool endpoint_find(struct endpoint *endpoint, const char *address, GError **error);

bool address_is_loopback(const struct sockaddr_storage *address);

/* As HOST:PORT. The caller frees it. */
char *address_text(const struct sockaddr_storage *address);
