#ifndef HL_STORAGE_HDFS_REQUEST_H
#define HL_STORAGE_HDFS_REQUEST_H

/* A WebHDFS request about a path of the table: sent to the active NameNode and on to a DataNode, tried until it is
 * answered, with Java's exceptions turned into our errors. */

#include <jansson.h>

#include "base/http.h"
#include "storage/hdfs/namenodes.h"
#include "storage/remote.h"

typedef struct hl_hdfs {
    hl_remote remote;
    hl_http *http;
    hl_namenodes namenodes;
    char *root;
    char *user;
    atomic_size_t active; /* Among the NameNodes. */
    atomic_bool uses_kerberos;
} hl_hdfs;

typedef struct hl_hdfs_request {
    const char *verb; /* For messages. */
    const char *method;
    const char *path;
    const char *query;          /* From the operation's name on, encoded. */
    const char *subject;        /* The path that messages name, if it is another. */
    const hl_spill *body_start; /* These two go to the DataNode. */
    hl_view body;
    bool is_fenced;

    hl_http_reply reply; /* The caller frees it. */
    bool was_repeated;   /* An earlier try may have had its effect. */
} hl_hdfs_request;

/* HL_NOT_FOUND and HL_EXISTS are as Java's exceptions say. */
HL_MUST_USE hl_status hl_hdfs_send(hl_hdfs *hdfs, hl_hdfs_request *request, hl_error *err);

/* The same, for a reply that is JSON with the member `name`, whose value the caller owns. It frees the reply. */
HL_MUST_USE hl_status hl_hdfs_ask(hl_hdfs *hdfs, hl_hdfs_request *request, const char *name, json_t **out,
                                  hl_error *err);

/* Appends the absolute path, encoded. */
void hl_hdfs_encode_path(const hl_hdfs *hdfs, const char *path, hl_buf *out);

#endif
