/* Mutates requests field by field. Changed bytes alone seldom leave nested lengths intact, and so
 * seldom get past the decoder. */
#include <float.h>
#include <math.h>

#include "daemon/base/pool.h"
#include "tests/fuzz/frame_list.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

struct mutation {
    GRand *rand;
    struct pool pool;
};

#define PICK(mutation, choices) (choices)[below(mutation, G_N_ELEMENTS(choices))]

static const char *const NAMES[] = {"",  "A",  "B",    "C",   "D",     "E",    "G",       "new",
                                    "1", "go", "door", "day", "night", "risk", "arena/1", "dock"};
static const double NUMBERS[] = {0,   DBL_TRUE_MIN, 1e-300, 1e-9, 0.001, 0.1, 0.5,  1,       2,  5,
                                 9.9, 10,           1e6,    1e8,  -1e8,  -1,  1e12, DBL_MAX, NAN};
static const int64_t INTEGERS[] = {0, 1, 2, 3, 5, 64, -1, 1700000000000000, INT64_MAX, INT64_MIN};

static size_t below(struct mutation *mutation, size_t count)
{
    return g_rand_int(mutation->rand) % count;
}

static size_t value_size(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_BOOL:
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_UINT32:
        return sizeof(uint32_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    default:
        return sizeof(uint64_t);
    }
}

static void mutate_message(struct mutation *mutation, ProtobufCMessage *message);

static void mutate_value(struct mutation *mutation, const ProtobufCFieldDescriptor *field,
                         void *value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        if (!*(void **)value)
            *(void **)value = pool_message(&mutation->pool, field->descriptor);
        mutate_message(mutation, *(void **)value);
        break;
    case PROTOBUF_C_TYPE_STRING:
        *(const char **)value = PICK(mutation, NAMES);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        *(double *)value = below(mutation, 2) ? PICK(mutation, NUMBERS)
                                              : g_rand_double_range(mutation->rand, 0, 10);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)value ^= 1;
        break;
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_UINT32:
        *(uint32_t *)value = (uint32_t)below(mutation, 8);
        break;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
        *(int64_t *)value = PICK(mutation, INTEGERS);
        break;
    default:
        break;
    }
}

/* Drops, adds or changes an entry. */
static void mutate_list(struct mutation *mutation, const ProtobufCFieldDescriptor *field,
                        char **list, size_t *count)
{
    size_t size = value_size(field->type);
    size_t index = below(mutation, *count + 1);
    if (index == *count) {
        char *longer = pool_alloc(&mutation->pool, (*count + 1) * size);
        memset(longer + index * size, 0, size);
        *list = (*count)++ ? memcpy(longer, *list, index * size) : longer;
    } else if (below(mutation, 5) == 0) {
        memmove(*list + index * size, *list + (index + 1) * size, (--*count - index) * size);
        return;
    }
    mutate_value(mutation, field, *list + index * size);
}

static void mutate_message(struct mutation *mutation, ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type->n_fields == 0)
        return;
    const ProtobufCFieldDescriptor *field = &type->fields[below(mutation, type->n_fields)];
    void *value = G_STRUCT_MEMBER_P(message, field->offset);
    void *quantifier = G_STRUCT_MEMBER_P(message, field->quantifier_offset);
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        *(uint32_t *)quantifier = field->id;
        memset(value, 0, value_size(field->type));
    }
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        mutate_list(mutation, field, value, quantifier);
    else
        mutate_value(mutation, field, value);
}

static GBytes *mutate_bytes(GBytes *frame)
{
    size_t size = g_bytes_get_size(frame);
    size_t room = size + 64;
    uint8_t *bytes = g_realloc(g_bytes_unref_to_data(g_bytes_ref(frame), &size), room);
    return g_bytes_new_take(bytes, LLVMFuzzerMutate(bytes, size, room));
}

static GBytes *mutate_frame(struct mutation *mutation, GBytes *frame)
{
    Enad__V1__Request *request =
        pool_unpack(&mutation->pool, &enad__v1__request__descriptor, g_bytes_get_data(frame, NULL),
                    g_bytes_get_size(frame), NULL);
    if (!request || below(mutation, 8) == 0)
        return mutate_bytes(frame);
    /* All members of a oneof share one pointer. */
    mutate_message(mutation, request->call_case && below(mutation, 16) ? (void *)request->imprint
                                                                       : &request->base);
    uint8_t *bytes = g_malloc(enad__v1__request__get_packed_size(request) + 1);
    return g_bytes_new_take(bytes, enad__v1__request__pack(request, bytes));
}

static size_t join_frames(const GPtrArray *frames, uint8_t *data, size_t max_size)
{
    size_t size = 0;
    for (unsigned i = 0; i < frames->len; i++) {
        size_t length = 0;
        const void *bytes = g_bytes_get_data(frames->pdata[i], &length);
        if (length == 0 || size + FRAME_HEADER_BYTES + length > max_size)
            continue;
        memcpy(data + size, &(uint32_t){GUINT32_TO_BE(length)}, FRAME_HEADER_BYTES);
        memcpy(data + size + FRAME_HEADER_BYTES, bytes, length);
        size += FRAME_HEADER_BYTES + length;
    }
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    struct mutation mutation = {.rand = rand};
    g_autoptr(GPtrArray) frames = split_frames(data, size);
    if (frames->len == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    /* Each run costs a database, so make several changes at once. */
    for (size_t changes = 1 + below(&mutation, 6); changes > 0; changes--) {
        unsigned index = (unsigned)below(&mutation, frames->len);
        GBytes *changed = mutate_frame(&mutation, frames->pdata[index]);
        if (below(&mutation, 4) == 0)
            index = (unsigned)below(&mutation, frames->len + 1);
        else
            g_ptr_array_remove_index(frames, index);
        g_ptr_array_insert(frames, (int)index, changed);
    }
    if (below(&mutation, 4) == 0)
        g_ptr_array_remove_index(frames, (unsigned)below(&mutation, frames->len));
    pool_clear(&mutation.pool);
    return join_frames(frames, data, max_size);
}
