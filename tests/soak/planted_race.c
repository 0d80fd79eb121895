/* Two threads share a counter through GLib. With the argument "wrong-lock" each takes a lock of its
 * own, which ThreadSanitizer must report; otherwise it must report nothing. */
#include <glib.h>

enum {
    ROUNDS = 100000,
};

static GMutex locks[2];
static int *counter;

static void *count(void *lock)
{
    int *mine = counter;
    for (int i = 0; i < ROUNDS; i++) {
        g_mutex_lock(lock);
        ++*mine;
        g_mutex_unlock(lock);
    }
    g_atomic_rc_box_release_full(mine, NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    gboolean wrong_lock = argc > 1 && g_str_equal(argv[1], "wrong-lock");
    counter = g_atomic_rc_box_acquire(g_atomic_rc_box_new0(int));
    GThread *other = g_thread_new("other", count, &locks[wrong_lock]);
    count(&locks[0]);
    g_thread_join(other);
    return 0;
}
