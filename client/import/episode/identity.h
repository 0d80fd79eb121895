/* The keys by which a later import recognises what an earlier one stored.
 * Changing how any key is made would import every old log a second time. */
#pragma once

#include "client/import/episode/episode.h"

typedef struct {
    uint64_t high;
    uint64_t low;
} Digest;

Digest digest_bytes(Digest digest, const void *bytes, size_t size);
Digest digest_number(Digest digest, int64_t number);
Digest digest_text(Digest digest, const char *text);
Digest digest_texts(Digest digest, char *const *texts, size_t count);
Digest digest_step(Digest digest, const Step *step);

/* Writes LABEL@HEX, or only HEX for an empty label. */
void format_key(char key[static MAX_NAME_BYTES + 1], const char *label, Digest digest);
bool is_unlabelled_key(const char *key);

/* How the start of a log without dates compares with a stored log under the same keys. */
typedef struct {
    size_t same;
    size_t different;
    size_t same_before_first_difference;
} Agreement;

void agreement_add(Agreement *agreement, bool same);

/* Whether this is plainly another log, not the same one grown or edited. `has_labels` says that
 * runs are known by name; otherwise one inserted row makes all that follow look different. */
bool is_another_log(const Agreement *agreement, bool has_labels);
