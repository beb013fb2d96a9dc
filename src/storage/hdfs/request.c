#include "storage/hdfs/request.h"

#define MAX_REPLY_BYTES (256 * HL_MIB)

typedef struct verdict {
    const char *sign; /* Part of an exception's name or message. */
    hl_status status;
    const char *cause;
} verdict;

static const verdict by_name[] = {
    {"FileNotFoundException", HL_NOT_FOUND},
    {"FileAlreadyExistsException", HL_EXISTS},
    {"ParentNotDirectoryException", HL_NOT_FOUND},
    {"StandbyException", HL_UNREACHABLE, "no NameNode that is known here is the active one"},
    {"ObserverRetryOnActiveException", HL_UNREACHABLE},
    {"RetriableException", HL_UNREACHABLE},
    {"AccessControlException", HL_IO, "the user lacks the permission; HADOOP_USER_NAME or kinit chooses another"},
    {"QuotaExceededException", HL_IO, "the folder's quota is used up"},
    {"ConnectException", HL_UNREACHABLE},
    {"TimeoutException", HL_UNREACHABLE},
    {"EOFException", HL_UNREACHABLE},
    {"BlockMissingException", HL_UNREACHABLE},
};

void hl_hdfs_encode_path(const hl_hdfs *hdfs, const char *path, hl_buf *out)
{
    char *whole = hl_path_join(hdfs->root, path);
    hl_buf_append_byte(out, '/');
    hl_url_encode(whole, "/", out);
    free(whole);
}

/* A DataNode passes a NameNode's exception on inside one of its own, so the message counts too. */
static verdict judge(int status, const char *name, const char *message, bool *is_final)
{
    /* One that is only starting says to try again. */
    *is_final = strstr(message, "is in safe mode") && !strstr(name, "RetriableException");
    if (*is_final)
        return (verdict){NULL, HL_UNREACHABLE, "HDFS is in safe mode, and takes no changes until it leaves that"};
    for (size_t i = 0; i < HL_COUNT(by_name); i++)
        if (strstr(name, by_name[i].sign))
            return by_name[i];
    if (strstr(message, "StandbyException") || strstr(message, "state standby"))
        return (verdict){NULL, HL_UNREACHABLE};
    if (strstr(message, "Permission denied"))
        return judge(status, "AccessControlException", "", is_final);
    if (status == 401)
        return (verdict){NULL, HL_IO, "it wants a Kerberos ticket that it accepts; run kinit"};
    /* The plain exception is what comes of a DataNode that is lost or full. */
    bool may_pass = status >= 500 || status == 429 || (strcmp(name, "IOException") == 0 && !strstr(message, "Offset="));
    if (!may_pass && !*name)
        return (verdict){NULL, HL_IO, "this is not a WebHDFS address; see dfs.namenode.http-address"};
    return (verdict){NULL, may_pass ? HL_UNREACHABLE : HL_IO};
}

static const char *text_of(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

/* The rest of a DataNode's URL may hold a token. */
static hl_view server_of(const char *url)
{
    const char *host = strstr(url, "://");
    return hl_view_at(url, host ? (size_t)(host + 3 - url) + strcspn(host + 3, "/?") : 0);
}

static hl_status fail_as_replied(hl_http_reply *reply, bool *is_final, hl_error *err)
{
    json_t *content = json_loadb(hl_buf_text(&reply->body), reply->body.size, 0, NULL);
    const json_t *exception = json_object_get(content, "RemoteException");
    const char *name = text_of(exception, "exception");
    const char *message = text_of(exception, "message");
    verdict found = judge(reply->status, name, message, is_final);
    /* A stack trace may follow. */
    int shown = (int)HL_MIN(strcspn(message, "\n"), 400);
    hl_error_set(err, found.status, "%d%s%.64s%s%.*s%s%s%s", reply->status, *name ? " " : "", name, shown ? " (" : "",
                 shown, message, shown ? ")" : "", found.cause ? ": " : "", found.cause ? found.cause : "");
    json_decref(content);
    return found.status;
}

static hl_status exchange(hl_hdfs *hdfs, hl_http_request sent, hl_http_reply *reply, bool *is_final, hl_error *err)
{
    static const char *const headers[] = {"Content-Type: application/octet-stream", "X-XSRF-Header: true", NULL};
    sent.headers = headers;
    sent.reply_limit = MAX_REPLY_BYTES;
    hl_status status = hl_http_send(hdfs->http, &sent, reply, err);
    if (status == HL_OK)
        hdfs->remote.is_up = true;
    bool is_redirect = status == HL_OK && reply->status == 307 && reply->location;
    if (status == HL_OK && reply->status >= 300 && !is_redirect)
        status = fail_as_replied(reply, is_final, err);
    if (status != HL_OK)
        hl_error_add_context(err, "%.*s %s", HL_VIEW_ARGS(server_of(sent.url)),
                             reply->status ? "answered" : "did not answer");
    return status;
}

static hl_status ask_namenode(hl_hdfs *hdfs, hl_hdfs_request *request, bool *is_final, hl_error *err)
{
    size_t active = hdfs->active;
    bool uses_kerberos = hdfs->uses_kerberos;
    hl_buf url = {0};
    hl_buf_printf(&url, "%s/webhdfs/v1", hdfs->namenodes.urls.items[active]);
    hl_hdfs_encode_path(hdfs, request->path, &url);
    hl_buf_printf(&url, "?op=%s", request->query);
    if (!uses_kerberos) {
        hl_buf_append_text(&url, "&user.name=");
        hl_url_encode(hdfs->user, "", &url);
    }
    const hl_http_request sent = {request->method, hl_buf_text(&url), .uses_kerberos = uses_kerberos};
    hl_status status = exchange(hdfs, sent, &request->reply, is_final, err);
    hl_buf_free(&url);
    if (request->reply.status == 401 && !uses_kerberos) {
        hdfs->uses_kerberos = true;
        return ask_namenode(hdfs, request, is_final, err);
    }
    /* Of the threads that fail together, only one moves on. */
    if (status == HL_UNREACHABLE && !*is_final)
        atomic_compare_exchange_strong(&hdfs->active, &active, (active + 1) % hdfs->namenodes.urls.count);
    return status;
}

static hl_status try_once(hl_hdfs *hdfs, hl_hdfs_request *request, bool *is_final, hl_error *err)
{
    hl_status status = ask_namenode(hdfs, request, is_final, err);
    bool has_body = request->body.size || (request->body_start && request->body_start->size);
    if (status != HL_OK || (request->reply.status != 307 && !has_body))
        return status;
    if (request->reply.status != 307)
        return hl_fail(err, HL_IO, "the NameNode named no DataNode to send it to");
    char *url = hl_text_copy(request->reply.location);
    const hl_http_request sent = {request->method, url, .body_start = request->body_start, .body = request->body,
                                  .uses_kerberos = hdfs->uses_kerberos && !strstr(url, "delegation=")};
    status = exchange(hdfs, sent, &request->reply, is_final, err);
    if (status == HL_OK && request->reply.status == 307)
        status = hl_fail(err, HL_IO, "%.*s redirects once more", HL_VIEW_ARGS(server_of(url)));
    free(url);
    return status;
}

hl_status hl_hdfs_send(hl_hdfs *hdfs, hl_hdfs_request *request, hl_error *err)
{
    hl_status status = hl_remote_check_path(&hdfs->remote, request->path, err);
    if (status != HL_OK)
        return status;
    bool is_final = false;
    bool was_answered = hdfs->remote.is_up;
    if (strchr(request->path, ':'))
        status = hl_fail(err, HL_NOT_FOUND, "no name on HDFS can hold ':'");
    else
        for (hl_tries tries = {&hdfs->remote, request->is_fenced}; !is_final && hl_tries_next(&tries, &status, err);) {
            status = try_once(hdfs, request, &is_final, err);
            request->was_repeated |= status == HL_UNREACHABLE && !is_final;
            was_answered |= request->reply.status != 0;
        }
    if (status == HL_UNREACHABLE && !was_answered && hdfs->namenodes.is_guessed)
        hl_error_add_context(err, "WebHDFS is not at its default port; set HADOOP_CONF_DIR, or give "
                                  "-o dfs.namenode.http-address=HOST:PORT");
    if (status != HL_OK)
        hl_remote_blame(&hdfs->remote, request->verb, request->subject ? request->subject : request->path, err);
    return status;
}

hl_status hl_hdfs_ask(hl_hdfs *hdfs, hl_hdfs_request *request, const char *name, json_t **out, hl_error *err)
{
    hl_status status = hl_hdfs_send(hdfs, request, err);
    hl_buf *body = &request->reply.body;
    json_t *content = status == HL_OK ? json_loadb(hl_buf_text(body), body->size, 0, NULL) : NULL;
    *out = json_incref(json_object_get(content, name));
    if (status == HL_OK && !*out) {
        status = hl_fail(err, HL_IO, "the reply is not one of WebHDFS; see dfs.namenode.http-address");
        hl_remote_blame(&hdfs->remote, request->verb, request->path, err);
    }
    json_decref(content);
    hl_http_reply_free(&request->reply);
    return status;
}
