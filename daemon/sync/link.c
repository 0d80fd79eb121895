#include "daemon/sync/link.h"

#include <sys/resource.h>
#include <unistd.h>

#include "daemon/sync/reader.h"
#include "daemon/sync/session.h"
#include "daemon/sync/stopgap.h"

enum {
    FIRST_RETRY_US = 50 * 1000,
    LAST_RETRY_US = 2 * G_USEC_PER_SEC,
    MEMORY_NICENESS = 10,
    STOPGAP_LOOK_US = 200 * 1000,
};

void link_report_failure(struct link *link, const char *reason)
{
    g_autofree char *text =
        g_strdup_printf("%s%s%s: %s", link->lane == LANE_MEMORY ? "memory" : "closures",
                        *link->domain ? " in " : "", link->domain, reason);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    struct link_status *status = &link->status;
    if (g_get_monotonic_time() >= link->quiet_until || status->connected) {
        g_warning("replication: %s; trying again", text);
        link->quiet_until = g_get_monotonic_time() + G_TIME_SPAN_HOUR;
    }
    g_autofree char *cut =
        g_utf8_make_valid(text, (gssize)MIN(strlen(text), sizeof(status->error) - 4));
    g_strlcpy(status->error, cut, sizeof(status->error));
    status->connected = false;
    status->behind_since = status->behind_since ? status->behind_since : g_get_monotonic_time();
}

bool link_lock_store(struct link *link)
{
    g_mutex_lock(&link->store_lock);
    if (!link->abandoned)
        return true;
    g_mutex_unlock(&link->store_lock);
    return false;
}

void link_unlock_store(struct link *link)
{
    g_mutex_unlock(&link->store_lock);
}

static void rest(struct link *link, int64_t longest_us)
{
    int64_t until =
        g_get_monotonic_time() + (int64_t)(g_random_double_range(0.5, 1) * (double)longest_us);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    while (!link->stopping && g_cond_wait_until(&link->changed, &link->lock, until))
        continue;
}

static void keep_following(struct link *link)
{
    if (link->lane == LANE_MEMORY)
        setpriority(PRIO_PROCESS, (id_t)gettid(), MEMORY_NICENESS);
    for (int64_t delay_us = FIRST_RETRY_US; !link->stopping;) {
        g_autoptr(GError) error = NULL;
        int64_t began = g_get_monotonic_time();
        session_run(link, &error);
        if (link->stopping)
            break;
        link_report_failure(link, error->message);
        bool lasted = g_get_monotonic_time() - began > LAST_RETRY_US;
        delay_us = lasted ? FIRST_RETRY_US : MIN(2 * delay_us, LAST_RETRY_US);
        rest(link, delay_us);
    }
    session_detach(link);
}

static void keep_standing_by(struct link *link)
{
    for (; !link->stopping; rest(link, STOPGAP_LOOK_US))
        if (stopgap_is_needed(link) && !stopgap_run(link))
            rest(link, LAST_RETRY_US / 2);
}

static void *run_link(void *data)
{
    struct link *link = data;
    if (link->principal)
        keep_standing_by(link);
    else
        keep_following(link);
    nats_ReleaseThreadMemory();
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    link->ended = true;
    g_cond_broadcast(&link->changed);
    return NULL;
}

static struct link *start(struct replication_options options, const char *domain, enum lane lane,
                          struct link *principal)
{
    struct link *link = g_new0(struct link, 1);
    link->principal = principal;
    link->options = options;
    link->site = g_strdup(store_site(options.store));
    link->domain = g_strdup(domain);
    link->lane = lane;
    link->arrivals = g_async_queue_new();
    g_mutex_init(&link->store_lock);
    g_mutex_init(&link->lock);
    g_cond_init(&link->changed);
    link->status =
        (struct link_status){.error = "connecting", .behind_since = g_get_monotonic_time()};
    link->thread = g_thread_new("enad-link", run_link, link);
    return link;
}

struct link *link_start(struct replication_options options, const char *domain, enum lane lane)
{
    return start(options, domain, lane, NULL);
}

struct link *link_start_stopgap(struct link *principal)
{
    return start(principal->options, principal->domain, principal->lane, principal);
}

struct link_status link_status(struct link *link)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    return link->status;
}

void link_ask_to_stop(struct link *link)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->lock);
    link->stopping = true;
    g_cond_broadcast(&link->changed);
    reader_wake(link->arrivals);
}

bool link_finish(struct link *link, int64_t deadline)
{
    g_mutex_lock(&link->lock);
    while (!link->ended && g_cond_wait_until(&link->changed, &link->lock, deadline))
        continue;
    bool ended = link->ended;
    g_mutex_unlock(&link->lock);
    if (!ended) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&link->store_lock);
        link->abandoned = true;
        g_thread_unref(link->thread);
        return false;
    }
    g_thread_join(link->thread);
    g_async_queue_unref(link->arrivals);
    g_mutex_clear(&link->store_lock);
    g_mutex_clear(&link->lock);
    g_cond_clear(&link->changed);
    g_free(link->domain);
    g_free(link->site);
    g_free(link);
    return true;
}
