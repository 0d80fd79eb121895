#include "client/replay/private_daemon.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdalign.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/formats/files/text.h"

enum {
    START_TIMEOUT_MS = 60000,
};

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

/* What a signal handler must remove. */
static volatile pid_t running_process;
static const char *volatile running_directory;

/* Only system calls, so that it is safe in a signal handler. */
static void remove_daemon(void)
{
    if (running_process) {
        kill(running_process, SIGKILL);
        waitpid(running_process, NULL, 0);
        running_process = 0;
    }
    if (!running_directory)
        return;
    int directory = open(running_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    alignas(struct dirent64) char entries[4096];
    for (ssize_t size = 0; (size = getdents64(directory, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            unlinkat(directory, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    close(directory);
    rmdir(running_directory);
    running_directory = NULL;
}

static void end_by_signal(int number)
{
    remove_daemon();
    raise(number);
}

/* Returns the earlier mask. */
static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &earlier);
    return earlier;
}

static void catch_ending_signals(void)
{
    struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDING_SIGNALS); i++) {
        struct sigaction earlier;
        if (sigaction(ENDING_SIGNALS[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
            sigaction(ENDING_SIGNALS[i], &action, NULL);
    }
}

static char *find_enad(void)
{
    static const char *const nearby[] = {"enad", "../daemon/enad", "../sbin/enad"};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = self ? g_path_get_dirname(self) : NULL;
    for (size_t i = 0; directory && i < G_N_ELEMENTS(nearby); i++) {
        g_autofree char *path = g_build_filename(directory, nearby[i], NULL);
        char *program = g_find_program_in_path(path);
        if (program)
            return program;
    }
    return g_find_program_in_path("enad");
}

/* The daemon ends with this process even if that is killed outright. */
static void prepare_child(void *signal_mask)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
}

static bool spawn(PrivateDaemon *daemon, char *program, sigset_t *signal_mask, int *log,
                  GError **error)
{
    running_directory = daemon->directory = g_dir_make_tmp("enactl-replay-XXXXXX", error);
    if (!daemon->directory)
        return false;
    g_autofree char *database = g_build_filename(daemon->directory, "replay.db", NULL);
    char *arguments[] = {program, "--listen", "127.0.0.1:0", "--db", database, NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "NOTIFY_SOCKET");
    GPid process = 0;
    bool spawned = g_spawn_async_with_pipes(
        NULL, arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
        prepare_child, signal_mask, &process, NULL, NULL, log, error);
    running_process = spawned ? process : 0;
    return spawned;
}

static bool connect_when_ready(PrivateDaemon *daemon, int log, GError **error)
{
    g_autoptr(GRegex) ready =
        g_regex_new("listening on (127\\.0\\.0\\.1:\\d+)\\s", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) said = g_string_new(NULL);
    char block[512];
    ssize_t size = 0;
    while (poll(&(struct pollfd){.fd = log, .events = POLLIN}, 1, START_TIMEOUT_MS) > 0 &&
           (size = read(log, block, sizeof block)) > 0) {
        g_string_append_len(said, block, size);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(ready, said->str, 0, &match)) {
            g_autofree char *address = g_match_info_fetch(match, 1);
            daemon->client = enad_client_new(address);
            return true;
        }
    }
    return FAIL(error, UNSPECIFIED, "the private enad did not start: %s", g_strchomp(said->str));
}

bool private_daemon_start(PrivateDaemon *daemon, GError **error)
{
    *daemon = (PrivateDaemon){0};
    g_autofree char *program = find_enad();
    if (!program)
        return FAIL(error, NOT_FOUND, "enad is neither beside enactl nor on the PATH");
    sigset_t signal_mask = block_signals();
    catch_ending_signals();
    int log = -1;
    bool spawned = spawn(daemon, program, &signal_mask, &log, error);
    sigprocmask(SIG_SETMASK, &signal_mask, NULL);
    if (!spawned)
        return false;
    bool connected = connect_when_ready(daemon, log, error);
    close(log);
    return connected;
}

void private_daemon_stop(PrivateDaemon *daemon)
{
    sigset_t signal_mask = block_signals();
    if (daemon->directory)
        remove_daemon();
    sigprocmask(SIG_SETMASK, &signal_mask, NULL);
    g_clear_pointer(&daemon->client, enad_client_free);
    g_clear_pointer(&daemon->directory, g_free);
}
