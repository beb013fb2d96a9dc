#include "storage/hdfs/namenodes.h"

#include "storage/hadoop_settings.h"

#define RPC_KEY "dfs.namenode.rpc-address"

typedef struct search {
    const hl_properties *settings;
    const char *authority;
    const char *protocol; /* http or https */
    hl_namenodes *found;
} search;

static hl_view host_of(const char *address)
{
    const char *colon = strrchr(address, ':');
    return hl_view_at(address, colon && !strchr(colon, ']') ? (size_t)(colon - address) : strlen(address));
}

static bool is_on_host(const char *address, const char *authority)
{
    return hl_view_equal(host_of(address), host_of(authority));
}

/* `suffix` is what follows the key for one NameNode, such as ".service.nn1". */
static bool add_configured(const search *self, const char *suffix)
{
    const char *address = hl_hadoop_setting(self->settings, "dfs.namenode.%s-address%s", self->protocol, suffix);
    if (!address)
        return false;
    hl_view host = host_of(address);
    const char *port = address + host.size;
    /* It listens everywhere, so it is where its other port is. */
    if (is_on_host(address, "0.0.0.0")) {
        const char *rpc = *suffix ? hl_hadoop_setting(self->settings, RPC_KEY "%s", suffix) : NULL;
        host = host_of(rpc ? rpc : self->authority);
    }
    hl_vec_push(&self->found->urls, hl_format("%s://%.*s%s", self->protocol, (int)host.size, host.data, port));
    return true;
}

static void add_guessed(const search *self, const char *address)
{
    hl_view host = host_of(address);
    int port = strcmp(self->protocol, "https") == 0 ? 9871 : 9870;
    hl_vec_push(&self->found->urls, hl_format("%s://%.*s:%d", self->protocol, (int)host.size, host.data, port));
    self->found->is_guessed = true;
}

static bool add_member(const search *self, const char *suffix)
{
    if (add_configured(self, suffix))
        return true;
    const char *rpc = hl_hadoop_setting(self->settings, RPC_KEY "%s", suffix);
    if (rpc)
        add_guessed(self, rpc);
    return rpc != NULL;
}

static hl_status add_name_service(const search *self, hl_error *err)
{
    hl_names members = {0};
    hl_status status = HL_OK;
    hl_names_split(hl_hadoop_setting(self->settings, "dfs.ha.namenodes.%s", self->authority), ',', &members);
    for (size_t i = 0; status == HL_OK && i < HL_MAX(members.count, 1); i++) {
        char *suffix =
            hl_format(".%s%s%s", self->authority, members.count ? "." : "", members.count ? members.items[i] : "");
        if (!add_member(self, suffix) && members.count)
            status = hl_fail(err, HL_BAD_OPTION, "the name service %s needs the setting dfs.namenode.%s-address%s",
                             self->authority, self->protocol, suffix);
        free(suffix);
    }
    hl_names_free(&members);
    return status;
}

/* The authority of fs.defaultFS, or NULL if that is not HDFS. The caller owns the result. */
static char *default_authority(const hl_properties *settings)
{
    const char *url = hl_properties_get(settings, "fs.defaultFS");
    if (!url || !hl_text_starts_with(url, "hdfs://"))
        return NULL;
    url += strlen("hdfs://");
    return hl_text_of_view(hl_view_at(url, strcspn(url, "/")));
}

/* The settings at hand may be those of another cluster, whose tables must never be taken for this one's. */
static void add_by_host(const search *self, const char *home)
{
    for (size_t i = 0; i < self->settings->count; i++) {
        const hl_property *setting = &self->settings->items[i];
        if (hl_text_starts_with(setting->key, RPC_KEY) && strcmp(setting->value, self->authority) == 0 &&
            add_configured(self, setting->key + strlen(RPC_KEY)))
            return;
    }
    const char *address = hl_hadoop_setting(self->settings, "dfs.namenode.%s-address", self->protocol);
    bool is_this_cluster = address && (!home || is_on_host(home, self->authority) ||
                                       is_on_host(address, self->authority) || is_on_host(address, "0.0.0.0"));
    if (!is_this_cluster || !add_configured(self, ""))
        add_guessed(self, self->authority);
}

hl_status hl_namenodes_find(const hl_store_url *url, const hl_properties *settings, hl_namenodes *out, hl_error *err)
{
    char *home = default_authority(settings);
    const char *authority = *url->authority ? url->authority : home;
    if (!authority || !*authority) {
        free(home);
        return hl_fail(err, HL_BAD_OPTION,
                       "%s names no NameNode; write %s://HOST:PORT/%s, or set HADOOP_CONF_DIR to where fs.defaultFS is",
                       url->location, url->scheme, url->root);
    }
    const char *policy = hl_properties_get(settings, "dfs.http.policy");
    bool is_rpc = strcmp(url->scheme, "hdfs") == 0;
    bool uses_tls = is_rpc ? policy && strcmp(policy, "HTTPS_ONLY") == 0 : strcmp(url->scheme, "swebhdfs") == 0;
    const search self = {settings, authority, uses_tls ? "https" : "http", out};
    out->location = hl_format("%s://%s%s%s", url->scheme, authority, *url->root ? "/" : "", url->root);

    hl_status status = add_name_service(&self, err);
    if (status == HL_OK && out->urls.count == 0) {
        if (!is_rpc && *url->authority && authority[host_of(authority).size])
            hl_vec_push(&out->urls, hl_format("%s://%s", self.protocol, authority));
        else
            add_by_host(&self, home);
    }
    free(home);
    return status;
}

void hl_namenodes_free(hl_namenodes *namenodes)
{
    hl_names_free(&namenodes->urls);
    free(namenodes->location);
    *namenodes = (hl_namenodes){0};
}
