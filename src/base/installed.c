#include "base/installed.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buf.h"

static pthread_once_t authorities_once = PTHREAD_ONCE_INIT;
static const char *authorities; /* Written under `authorities_once`. */

/* Whether there is a `name` in the folder of the library that has `symbol`. */
static bool find_beside(const char *symbol, const char *name, char out[PATH_MAX])
{
    Dl_info library;
    const char *slash = dladdr(dlsym(RTLD_DEFAULT, symbol), &library) ? strrchr(library.dli_fname, '/') : NULL;
    return slash &&
           snprintf(out, PATH_MAX, "%.*s/%s", (int)(slash - library.dli_fname), library.dli_fname, name) < PATH_MAX &&
           access(out, R_OK) == 0;
}

static void find_authorities(void)
{
    static const char *const of_systems[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat, Amazon Linux */
        "/etc/ssl/ca-bundle.pem",             /* SUSE */
    };
    static char shipped[PATH_MAX];
    for (size_t i = 0; !authorities && i < HL_COUNT(of_systems); i++)
        authorities = access(of_systems[i], R_OK) == 0 ? of_systems[i] : NULL;
    if (!authorities && find_beside("curl_easy_init", "cacert.pem", shipped))
        authorities = shipped;
}

const char *hl_trusted_authorities(void)
{
    const char *given = getenv("SSL_CERT_FILE");
    if (given && *given)
        return given;
    pthread_once(&authorities_once, find_authorities);
    return authorities;
}

static void set_sasl_path(void)
{
    enum {
        SASL_PATH_TYPE_PLUGIN = 0
    };
    char folder[PATH_MAX];
    if (!getenv("SASL_PATH") && find_beside("sasl_set_path", "sasl2", folder))
        ((int (*)(int, char *))dlsym(RTLD_DEFAULT, "sasl_set_path"))(SASL_PATH_TYPE_PLUGIN, folder);
}

void hl_find_sasl_plugins(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_sasl_path);
}
