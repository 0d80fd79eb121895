#include "client/lib/socket.h"

#include <errno.h>
#include <glib.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

int64_t deadline_after(unsigned timeout_ms)
{
    return timeout_ms ? g_get_monotonic_time() + (int64_t)timeout_ms * 1000 : INT64_MAX;
}

int socket_wait(int fd, short events, int64_t deadline)
{
    for (;;) {
        int64_t left_us = deadline - g_get_monotonic_time();
        if (left_us <= 0) {
            errno = ETIMEDOUT;
            return -1;
        }
        struct pollfd watch = {.fd = fd, .events = events};
        int ready = poll(&watch, 1, (int)MIN(left_us / 1000 + 1, INT_MAX));
        if (ready > 0)
            return watch.revents;
        if (ready < 0 && errno != EINTR)
            return -1;
    }
}

/* Returns 0 or an errno value. */
static int finish_connect(int fd, const struct addrinfo *address, int64_t deadline)
{
    if (connect(fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS)
        return errno;
    int failure = 0;
    socklen_t size = sizeof failure;
    if (socket_wait(fd, POLLOUT, deadline) < 0 ||
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &size) < 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0)
        return errno;
    return failure;
}

int socket_connect(const struct addrinfo *addresses, int64_t deadline)
{
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd < 0)
            continue;
        /* A silent address must leave time for the next. */
        int64_t now = g_get_monotonic_time();
        int failure =
            finish_connect(fd, address, address->ai_next ? now + (deadline - now) / 2 : deadline);
        if (!failure)
            return fd;
        close(fd);
        errno = failure;
    }
    return -1;
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    return address->sa_family == AF_INET6 &&
           IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

bool are_all_loopback(const struct addrinfo *addresses)
{
    for (const struct addrinfo *address = addresses; address; address = address->ai_next)
        if (!is_loopback(address->ai_addr))
            return false;
    return true;
}

void socket_keep_alive(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){4}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){2}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){3}, sizeof(int));
}
