/* gRPC's streams on HTTP/2: metadata, messages, statuses and flow control. No meaning. */
#pragma once

#include "daemon/net/framing.h"
#include "daemon/rpc/reply.h"

#define NOT_A_WEB_SERVER                                                                           \
    "This is enad. It speaks gRPC and its own plain framing, and serves no pages: enad-web "       \
    "does.\n"

enum {
    MAX_STREAMS = 128,
    /* A flag for compression and a length. */
    MESSAGE_HEADER_BYTES = 5,
    /* A longer message arrives only after stream_invite. */
    MAX_UNINVITED_BYTES = 32 << 10,
};

/* Those that gRPC itself needs. An Enad__V1__ErrorCode is a status too. */
enum grpc_status {
    GRPC_OK = 0,
    GRPC_UNKNOWN = 2,
    GRPC_DEADLINE_EXCEEDED = 4,
    GRPC_NOT_FOUND = 5,
    GRPC_UNIMPLEMENTED = 12,
    GRPC_INTERNAL = 13,
    GRPC_UNAVAILABLE = 14,
};

struct stream {
    struct transport *transport;
    int32_t id;
    char *path;
    /* From `authorization: Bearer`. NULL if there is none. */
    char *secret;
    /* By g_get_monotonic_time. 0 if there is none. */
    int64_t deadline_us;
    /* Messages with their headers: those received, and those to send, from `sent` on. */
    GByteArray *input;
    GByteArray *output;
    size_t sent;
    /* The client has sent all its messages. */
    bool is_input_complete;
    /* It takes and gives no more messages. */
    bool is_ended;
    /* HTTP/2 is done with it. */
    bool is_closed;
    /* The rest is the transport's own. */
    bool is_post, is_grpc, has_responded;
    size_t metadata_bytes;
    enum grpc_status status;
    char *explanation;
};

/* `accept` takes over each stream whose headers have come, even one that has been ended for them.
 */
struct transport *transport_new(struct carrier *carrier,
                                void (*accept)(void *data, struct stream *stream), void *data);
/* Its streams can then only be freed. */
void transport_free(struct transport *transport);

/* Returns how many bytes it used: all but the start of a frame's header. */
size_t transport_receive(struct transport *transport, const uint8_t *bytes, size_t length);

/* Fills the carrier's output. Returns whether there is more to send once that has gone. */
bool transport_send(struct transport *transport);

/* Tells the client to open no more streams. */
void transport_go_away(struct transport *transport);

/* Whether nothing more will be received or sent. */
bool transport_is_over(struct transport *transport);

/* Once it is closed. */
void stream_free(struct stream *stream);

/* The length of the next message, or -1 if its header has not come. A compressed one ends it. */
int64_t stream_next_length(struct stream *stream);

/* Opens the client's window for a message of this length. */
void stream_invite(struct stream *stream, size_t length);

/* Drops the first message, and lets the client send as much again if it `wants_more`. */
void stream_consume(struct stream *stream, size_t length, bool wants_more);

/* Sends the result, or ends the stream with the error. */
void stream_send(struct stream *stream, const struct reply *reply);

/* The status follows what has been sent. Only the first counts. The text may be NULL. */
void stream_end(struct stream *stream, enum grpc_status status, const char *explanation);

/* Like stream_end, but it does not wait for a client that is slow to read. */
void stream_abort(struct stream *stream, enum grpc_status status, const char *explanation);
