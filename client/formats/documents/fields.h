/* Typed members of a document's objects. A NULL object has no members. A failure sets the problem
 * and gives NULL, "", 0 or false. */
#pragma once

#include "client/formats/documents/document.h"

/* NULL if the member is absent or null. */
Value *find_member(GError **problem, const Value *object, const char *key);
Value *need_member(GError **problem, const Value *object, const char *key);

/* Return the value if it is of this kind. `what` names it in the problem. */
Value *as_list(GError **problem, Value *value, const char *what);
Value *as_object(GError **problem, Value *value, const char *what);
const char *as_text(GError **problem, const Value *value, const char *what);
/* A number in quotes will do. */
double as_number(GError **problem, const Value *value, const char *what);
bool as_flag(GError **problem, const Value *value, const char *what);

Value *find_list(GError **problem, const Value *object, const char *key);
Value *need_list(GError **problem, const Value *object, const char *key);
const char *find_text(GError **problem, const Value *object, const char *key);
const char *need_text(GError **problem, const Value *object, const char *key);
double find_number(GError **problem, const Value *object, const char *key);
double need_number(GError **problem, const Value *object, const char *key);
bool find_flag(GError **problem, const Value *object, const char *key);
bool need_flag(GError **problem, const Value *object, const char *key);

static inline unsigned item_count(const Value *value)
{
    return value && value->items ? value->items->len : 0;
}

/* NULL past the end. */
static inline Value *item_at(const Value *value, unsigned index)
{
    return index < item_count(value) ? value->items->pdata[index] : NULL;
}

/* The next child element of this name. `cursor` starts at 0. */
Value *next_element(const Value *parent, const char *name, unsigned *cursor);

#define FOR_EACH_ELEMENT(child, parent, name)                                                      \
    for (unsigned cursor_of_##child = 0;                                                           \
         ((child) = next_element(parent, name, &cursor_of_##child));)
