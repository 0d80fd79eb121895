/* One gRPC call, from its headers to its status. A call of the Planner has a session of its own. */
#pragma once

#include "daemon/net/grpc_stream.h"
#include "daemon/rpc/access.h"

/* What the calls of one connection share. */
struct channel {
    struct service *service;
    struct carrier *carrier;
    struct transport *transport;
    /* Oldest first. */
    GQueue calls;
    struct bearer bearer;
    /* It has made a call that was let in. */
    bool has_been_served;
    /* Calls under way, given up or not, and those of them that occupy another thread. */
    uint32_t running;
    uint32_t occupying;
    /* Of the large requests that are arriving, and of the replies that have yet to leave. */
    size_t invited_bytes;
    size_t reply_bytes;
    /* A call waits for something that sending, or another call, may set free. */
    bool has_waiting_call;
};

struct grpc_call;

/* Takes the stream over. */
struct grpc_call *grpc_call_new(struct channel *channel, struct stream *stream);
void grpc_call_free(struct grpc_call *call);

/* Does what can be done now. Returns whether that was anything. */
bool grpc_call_advance(struct grpc_call *call);

/* Ends it, unless it is a single request that is being answered. */
void grpc_call_wind_down(struct grpc_call *call, enum parting parting);

struct grpc_call_facts {
    /* It can be freed. */
    bool is_over;
    bool has_valid_token;
    /* 0 if there is none to watch. */
    int64_t deadline_us;
    size_t held_bytes;
    /* Its share of the channel's. */
    size_t reply_bytes;
} grpc_call_facts(const struct grpc_call *call);
