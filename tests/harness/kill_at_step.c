/* For LD_PRELOAD. Counts the calls that change something under the folder KILL_UNDER, and ends the process with SIGKILL
 * at number KILL_AT_STEP: just before the call or, for a write, half-way through it. With FILL_DISK set, that step and
 * all later ones find no space instead, unless they remove something.
 *
 * Apart from that, it freezes the process before the STOP_AT_COUNT-th opening for writing of a path with STOP_AT in it.
 */

#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool is_fatal_step(const char *path)
{
    static _Atomic long steps;
    const char *folder = getenv("KILL_UNDER");
    const char *fatal = getenv("KILL_AT_STEP");
    return folder && fatal && strncmp(path, folder, strlen(folder)) == 0 && ++steps >= strtol(fatal, NULL, 10);
}

static int fail(void)
{
    if (!getenv("FILL_DISK"))
        kill(getpid(), SIGKILL);
    errno = ENOSPC;
    return -1;
}

static void stop_if_due(const char *path)
{
    static _Atomic long matches;
    const char *part = getenv("STOP_AT");
    const char *count = getenv("STOP_AT_COUNT");
    if (part && count && strstr(path, part) && ++matches == strtol(count, NULL, 10))
        raise(SIGSTOP);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (flags & O_CREAT)
        stop_if_due(path);
    if ((flags & O_CREAT) && !exists(path) && is_fatal_step(path))
        return fail();
    return REAL(open)(path, flags, mode);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    char name[64];
    char path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    bool is_fatal = readlink(name, path, sizeof path - 1) > 0 && is_fatal_step(path);
    ssize_t written = REAL(write)(fd, bytes, is_fatal ? size / 2 : size);
    return is_fatal ? fail() : written;
}

int mkdir(const char *path, mode_t mode)
{
    return !exists(path) && is_fatal_step(path) ? fail() : REAL(mkdir)(path, mode);
}

int link(const char *from, const char *to)
{
    return is_fatal_step(to) ? fail() : REAL(link)(from, to);
}

int rename(const char *from, const char *to)
{
    return is_fatal_step(to) ? fail() : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    if (exists(path) && !getenv("FILL_DISK") && is_fatal_step(path))
        return fail();
    return REAL(unlink)(path);
}

int remove(const char *path)
{
    if (exists(path) && !getenv("FILL_DISK") && is_fatal_step(path))
        return fail();
    return REAL(remove)(path);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
