/* Non-blocking TCP with deadlines. Failures set errno, to ETIMEDOUT when the deadline passes. */
#pragma once

#include <netdb.h>
#include <stdbool.h>
#include <stdint.h>

/* A point on the monotonic clock. A timeout of 0 gives one that never comes. */
int64_t deadline_after(unsigned timeout_ms);

/* Returns the poll events that occurred, or -1. */
int socket_wait(int fd, short events, int64_t deadline);

/* Returns a socket connected to the first address that accepts, or -1. */
int socket_connect(const struct addrinfo *addresses, int64_t deadline);

bool are_all_loopback(const struct addrinfo *addresses);

/* Makes an idle connection fail within 10 s of its peer vanishing. */
void socket_keep_alive(int fd);
