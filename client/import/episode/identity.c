#include "client/import/episode/identity.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum {
    MAX_LABEL_CHARACTERS = 40,
    KEY_DIGITS = 24,
    /* Two logs may begin with the same run or two by chance. More suggests an edited copy. */
    TELLING_RUNS = 3,
};

Digest digest_bytes(Digest digest, const void *bytes, size_t size)
{
    XXH128_hash_t part = XXH3_128bits(bytes, size);
    uint64_t words[] = {GUINT64_TO_LE(digest.high), GUINT64_TO_LE(digest.low),
                        GUINT64_TO_LE(part.high64), GUINT64_TO_LE(part.low64)};
    XXH128_hash_t whole = XXH3_128bits(words, sizeof words);
    return (Digest){whole.high64, whole.low64};
}

Digest digest_number(Digest digest, int64_t number)
{
    int64_t little_endian = GINT64_TO_LE(number);
    return digest_bytes(digest, &little_endian, sizeof little_endian);
}

Digest digest_text(Digest digest, const char *text)
{
    return digest_bytes(digest, text, strlen(text));
}

Digest digest_texts(Digest digest, char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest = digest_text(digest, texts[i]);
    return digest;
}

Digest digest_step(Digest digest, const Step *step)
{
    return digest_number(digest_text(digest_text(digest, step->from), step_action(step)),
                         step->micros);
}

void format_key(char key[static MAX_NAME_BYTES + 1], const char *label, Digest digest)
{
    char *end = key + strlen(g_utf8_strncpy(key, label, MAX_LABEL_CHARACTERS));
    g_snprintf(end, MAX_NAME_BYTES + 1 - (size_t)(end - key), "%s%016" PRIx64 "%08" PRIx32,
               *label ? "@" : "", digest.high, (uint32_t)digest.low);
}

bool is_unlabelled_key(const char *key)
{
    return strspn(key, "0123456789abcdef") == KEY_DIGITS && !key[KEY_DIGITS];
}

void agreement_add(Agreement *agreement, bool same)
{
    agreement->same += same;
    agreement->different += !same;
    if (!agreement->different)
        agreement->same_before_first_difference = agreement->same;
}

bool is_another_log(const Agreement *agreement, bool has_labels)
{
    return agreement->different > 0 && agreement->different >= agreement->same &&
           (has_labels || agreement->same_before_first_difference < TELLING_RUNS);
}
