/* Preloaded under ThreadSanitizer. Debian's GLib is not instrumented and synchronises with futexes
 * and atomics, so each function here calls GLib's own and declares the order that it gives. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* Per thread, so that finding a function orders nothing. */
#define REAL(function)                                                                             \
    ({                                                                                             \
        static _Thread_local void *found;                                                          \
        if (!found)                                                                                \
            found = dlsym(RTLD_NEXT, #function);                                                   \
        (__typeof__(&(function)))found;                                                            \
    })

/* The first error makes a lock of GLib's own, and publishes it unseen. */
__attribute__((constructor)) static void make_first_error(void)
{
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, ""));
}

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

/* Only the item is ordered, and not the threads that merely meet in the queue. */
void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(data);
    REAL(g_async_queue_push)(queue, data);
}

void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

/* Popping frees the queue's own link, under a lock that TSan cannot see. */
static void begin_pop(void)
{
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

static gpointer end_pop(gpointer item)
{
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    if (item)
        __tsan_acquire(item);
    return item;
}

gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    begin_pop();
    return end_pop(REAL(g_async_queue_pop)(queue));
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue)
{
    begin_pop();
    return end_pop(REAL(g_async_queue_try_pop)(queue));
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    begin_pop();
    return end_pop(REAL(g_async_queue_timeout_pop)(queue, timeout));
}

static _Thread_local GDestroyNotify pending_clear;

static void acquire_and_clear(void *box)
{
    __tsan_acquire(box);
    if (pending_clear)
        pending_clear(box);
}

/* Only the thread that drops the last reference is ordered after the others. */
void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    pending_clear = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

/* GLib's own would bypass the function above. */
void g_atomic_rc_box_release(gpointer mem_block)
{
    g_atomic_rc_box_release_full(mem_block, NULL);
}

/* A container does not tell who dropped its last reference. This lock, which TSan cannot see, keeps
 * the annotations in the order of the real decrements. */
static GMutex hidden_lock;
static _Thread_local unsigned hidden_depth;

static void begin_unref(void *container)
{
    if (hidden_depth++ == 0)
        REAL(g_mutex_lock)(&hidden_lock);
    __tsan_acquire(container);
    __tsan_release(container);
}

static void end_unref(void)
{
    if (--hidden_depth == 0)
        REAL(g_mutex_unlock)(&hidden_lock);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a parameter's name.
#define ANNOTATE_UNREF(function, Type, container)                                                  \
    void function(Type *container)                                                                 \
    {                                                                                              \
        begin_unref(container);                                                                    \
        REAL(function)(container);                                                                 \
        end_unref();                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

ANNOTATE_UNREF(g_array_unref, GArray, array)
ANNOTATE_UNREF(g_bytes_unref, GBytes, bytes)
ANNOTATE_UNREF(g_hash_table_unref, GHashTable, hash_table)
ANNOTATE_UNREF(g_ptr_array_unref, GPtrArray, array)
