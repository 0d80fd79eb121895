/* The tokens file: who may connect, and in what role. Only hashes are kept. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "enad.pb-c.h"

enum {
    TOKEN_HASH_CHARACTERS = 64
};

struct token {
    char *name;
    Enad__V1__Role role;
    char hash[TOKEN_HASH_CHARACTERS + 1];
};

/* Returns NULL and an error if the file cannot be read or has a bad line. */
struct tokens *tokens_open(const char *path, GError **error);
void tokens_free(struct tokens *tokens);

/* Reads the file again if it has changed, and returns whether it had. What cannot be read then is
 * logged and admits nobody. */
bool tokens_refresh(struct tokens *tokens);

/* It changes whenever the file is read. */
uint64_t tokens_edition(const struct tokens *tokens);

void token_hash(const char *text, char hash[TOKEN_HASH_CHARACTERS + 1]);

/* NULL if there is none. Valid until the next refresh. The time taken does not depend on the hash.
 */
const struct token *tokens_find(const struct tokens *tokens,
                                const char hash[TOKEN_HASH_CHARACTERS + 1]);

const char *role_name(Enad__V1__Role role);
