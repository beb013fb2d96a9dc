/* For LD_PRELOAD. Counts the calls that change something under the folder KILL_UNDER, and ends the process with SIGKILL
 * at number KILL_AT_STEP: just before the call or, for a write, half-way through it. */

#undef _FORTIFY_SOURCE

#include <dlfcn.h>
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
    return folder && fatal && strncmp(path, folder, strlen(folder)) == 0 && ++steps == strtol(fatal, NULL, 10);
}

static void step(const char *path)
{
    if (is_fatal_step(path))
        kill(getpid(), SIGKILL);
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
    if ((flags & O_CREAT) && !exists(path))
        step(path);
    return REAL(open)(path, flags, mode);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    char name[64];
    char path[PATH_MAX] = "";
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    bool is_fatal = readlink(name, path, sizeof path - 1) > 0 && is_fatal_step(path);
    ssize_t written = REAL(write)(fd, bytes, is_fatal ? size / 2 : size);
    if (is_fatal)
        kill(getpid(), SIGKILL);
    return written;
}

int mkdir(const char *path, mode_t mode)
{
    if (!exists(path))
        step(path);
    return REAL(mkdir)(path, mode);
}

int link(const char *from, const char *to)
{
    step(to);
    return REAL(link)(from, to);
}

int rename(const char *from, const char *to)
{
    step(to);
    return REAL(rename)(from, to);
}

int unlink(const char *path)
{
    if (exists(path))
        step(path);
    return REAL(unlink)(path);
}

int remove(const char *path)
{
    if (exists(path))
        step(path);
    return REAL(remove)(path);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
