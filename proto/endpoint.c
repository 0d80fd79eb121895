#include "proto/endpoint.h"

#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "proto/contract.h"

static bool resolve(const char *text, struct sockaddr_storage *address, GError **error)
{
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    if (!split_address(text, &host, &port, error))
        return false;
    struct addrinfo *found;
    int status = getaddrinfo(
        host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV},
        &found);
    if (status != 0)
        return FAIL(error, NOT_FOUND, "cannot listen on %s: %s", text, gai_strerror(status));
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool endpoint_find(struct endpoint *endpoint, const char *address, GError **error)
{
    *endpoint = (struct endpoint){.socket = -1};
    int count = sd_listen_fds(true);
    if (count <= 0)
        return resolve(address, &endpoint->address, error);
    socklen_t length = sizeof(endpoint->address);
    endpoint->socket = SD_LISTEN_FDS_START;
    if (count == 1 && sd_is_socket_inet(endpoint->socket, AF_UNSPEC, SOCK_STREAM, true, 0) > 0 &&
        getsockname(endpoint->socket, (struct sockaddr *)&endpoint->address, &length) == 0)
        return true;
    return FAIL(error, INVALID_ARGUMENT, "systemd must pass exactly one listening TCP socket");
}

bool address_is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
               IN_LOOPBACKNET;
    const struct in6_addr *host = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) ||
           (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

char *address_text(const struct sockaddr_storage *address)
{
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo((const struct sockaddr *)address, sizeof(*address), host, sizeof(host), port,
                sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
    return address->ss_family == AF_INET6 ? g_strdup_printf("[%s]:%s", host, port)
                                          : g_strdup_printf("%s:%s", host, port);
}
