/* A client's token. No message ever quotes it. */
#pragma once

#include <glib.h>

/* Starts every token that enactl makes, so that a leaked one can be searched for. */
#define TOKEN_PREFIX "enad_token_"

/* Each returns the token without the white space around it, or NULL. */
char *token_from_text(const char *text, GError **error);
char *token_from_file(const char *path, GError **error);

/* Wipes it too. Accepts NULL. */
void token_free(char *token);

typedef char Token;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Token, token_free)
