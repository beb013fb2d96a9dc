#include "storage/s3/settings.h"

#include <aws/common/string.h>
#include <aws/sdkutils/aws_profile.h>
#include <strings.h>

#include "storage/hadoop_settings.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

typedef struct sources {
    hl_properties hadoop;
    const char *bucket;
    bool is_oss;
} sources;

/* The setting for this bucket, else that for all. Aliyun's connector has names of its own for some. */
static const char *setting(const sources *from, const char *name, const char *oss_name)
{
    const char *value = from->is_oss && oss_name ? hl_hadoop_setting(&from->hadoop, "fs.oss.%s", oss_name) : NULL;
    value = value ? value : hl_hadoop_setting(&from->hadoop, "fs.s3a.bucket.%s.%s", from->bucket, name);
    return value ? value : hl_hadoop_setting(&from->hadoop, "fs.s3a.%s", name);
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static bool is_true(const char *value, bool otherwise)
{
    return value ? strcasecmp(value, "true") == 0 : otherwise;
}

/* A value of the current profile in ~/.aws/config, or NULL. The caller owns the result. */
static char *profile_value(const char *key)
{
    struct aws_allocator *allocator = aws_default_allocator();
    struct aws_string *path = aws_get_config_file_path(allocator, NULL);
    struct aws_string *name = aws_get_profile_name(allocator, NULL);
    struct aws_string *wanted = aws_string_new_from_c_str(allocator, key);
    struct aws_profile_collection *profiles =
        path ? aws_profile_collection_new_from_file(allocator, path, AWS_PST_CONFIG) : NULL;
    const struct aws_profile *profile = profiles && name ? aws_profile_collection_get_profile(profiles, name) : NULL;
    const struct aws_profile_property *property = profile ? aws_profile_get_property(profile, wanted) : NULL;
    char *value = property ? hl_text_copy(aws_string_c_str(aws_profile_property_get_value(property))) : NULL;
    aws_profile_collection_release(profiles);
    aws_string_destroy(wanted);
    aws_string_destroy(name);
    aws_string_destroy(path);
    return value;
}

static hl_status read_endpoint(const sources *from, hl_s3_settings *out, hl_error *err)
{
    char *in_profile = profile_value("endpoint_url");
    const char *endpoint = either(either(setting(from, "endpoint", "endpoint"), hl_environment("AWS_ENDPOINT_URL_S3")),
                                  either(hl_environment("AWS_ENDPOINT_URL"), in_profile));
    out->uses_tls = is_true(setting(from, "connection.ssl.enabled", "connection.secure.enabled"), true);
    if (endpoint && (hl_text_starts_with(endpoint, "http://") || hl_text_starts_with(endpoint, "https://"))) {
        out->uses_tls = hl_text_starts_with(endpoint, "https");
        endpoint = strstr(endpoint, "://") + strlen("://");
    }
    size_t size = endpoint ? strspn(endpoint, NAME_BYTES ":[]") : 0;
    bool is_bad = endpoint && (size == 0 || endpoint[size + strspn(endpoint + size, "/")]);
    /* Hadoop's default stands for Amazon as a whole. */
    if (endpoint && !hl_view_equal(hl_view_at(endpoint, size), hl_view_of("s3.amazonaws.com")))
        out->host = hl_text_of_view(hl_view_at(endpoint, size));
    free(in_profile);
    if (is_bad)
        return hl_fail(err, HL_BAD_OPTION,
                       "the endpoint, from fs.s3a.endpoint, fs.oss.endpoint or AWS_ENDPOINT_URL, must be "
                       "[http[s]://]HOST[:PORT] and nothing more");
    if (from->is_oss && !out->host)
        return hl_fail(err, HL_BAD_OPTION,
                       "oss://%s needs an endpoint, such as -o fs.oss.endpoint=oss-cn-hangzhou.aliyuncs.com",
                       from->bucket);
    return HL_OK;
}

/* Whether a bucket's name can be put in front of the host's. */
static bool takes_subdomain(const hl_s3_settings *settings)
{
    const char *host = settings->host;
    bool is_address = host && (strchr(host, ':') || !strchr(host, '.') || !host[strspn(host, "0123456789.")]);
    const char *bucket = settings->bucket;
    return !is_address && !bucket[strspn(bucket, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static hl_status read_region(const sources *from, hl_s3_settings *out, hl_error *err)
{
    const char *host = out->host;
    out->region = hl_text_copy(setting(from, "endpoint.region", NULL));
    if (!out->region && host && hl_text_starts_with(host, "oss-")) {
        out->region = hl_text_of_view(hl_view_at(host + strlen("oss-"), strcspn(host + strlen("oss-"), ".:")));
        if (hl_text_ends_with(out->region, "-internal"))
            *strrchr(out->region, '-') = '\0';
    }
    if (!out->region)
        out->region = hl_text_copy(either(hl_environment("AWS_REGION"), hl_environment("AWS_DEFAULT_REGION")));
    out->region = out->region ? out->region : profile_value("region");
    out->region = out->region ? out->region : hl_text_copy("us-east-1");
    if (out->region[strspn(out->region, NAME_BYTES)])
        return hl_fail(err, HL_BAD_OPTION, "'%s' is not the name of a region", out->region);
    return HL_OK;
}

static hl_status read_credentials(const sources *from, hl_s3_settings *out, hl_error *err)
{
    const char *provider = setting(from, "aws.credentials.provider", NULL);
    out->is_anonymous = provider && !strchr(provider, ',') && strstr(provider, ".AnonymousAWSCredentialsProvider");
    out->access_key = hl_text_copy(setting(from, "access.key", "accessKeyId"));
    out->secret_key = hl_text_copy(setting(from, "secret.key", "accessKeySecret"));
    out->session_token = hl_text_copy(setting(from, "session.token", "securityToken"));
    if (!out->access_key != !out->secret_key)
        return hl_fail(err, HL_BAD_OPTION, "%s go together, and only one is set",
                       from->is_oss ? "fs.oss.accessKeyId and fs.oss.accessKeySecret"
                                    : "fs.s3a.access.key and fs.s3a.secret.key");
    return HL_OK;
}

static hl_status read_encryption(const sources *from, hl_s3_settings *out, hl_error *err)
{
    const char *algorithm =
        either(setting(from, "encryption.algorithm", NULL), setting(from, "server-side-encryption-algorithm", NULL));
    if (!algorithm)
        return HL_OK;
    if (strcmp(algorithm, "AES256") == 0) {
        out->encryption = "AES256";
    } else if (strcmp(algorithm, "SSE-KMS") == 0) {
        out->encryption = "aws:kms";
        out->encryption_key = hl_text_copy(
            either(setting(from, "encryption.key", NULL), setting(from, "server-side-encryption.key", NULL)));
    } else {
        return hl_fail(err, HL_BAD_OPTION, "fs.s3a.encryption.algorithm is %s; only AES256 and SSE-KMS are supported",
                       algorithm);
    }
    return HL_OK;
}

hl_status hl_s3_settings_read(const hl_store_url *url, const hl_options *options, hl_s3_settings *out, hl_error *err)
{
    if (!*url->authority || url->authority[strspn(url->authority, NAME_BYTES)])
        return hl_fail(err, HL_BAD_OPTION, "%s does not begin with the name of a bucket, as %s://BUCKET/PATH does",
                       url->location, url->scheme);
    sources from = {.bucket = url->authority, .is_oss = strcmp(url->scheme, "oss") == 0};
    /* Aliyun's tools also write oss://BUCKET.ENDPOINT/PATH. */
    out->bucket = hl_text_of_view(hl_view_at(url->authority, strcspn(url->authority, from.is_oss ? "." : "")));
    const char *endpoint_in_url = url->authority + strlen(out->bucket);
    hl_status status = hl_hadoop_settings_load(options, &from.hadoop, err);
    if (*endpoint_in_url)
        hl_properties_set(&from.hadoop, "fs.oss.endpoint", endpoint_in_url + 1);
    if (status == HL_OK)
        status = read_endpoint(&from, out, err);
    if (status == HL_OK)
        status = read_region(&from, out, err);
    if (status == HL_OK)
        status = read_credentials(&from, out, err);
    if (status == HL_OK)
        status = read_encryption(&from, out, err);
    out->is_path_style = is_true(setting(&from, "path.style.access", NULL), false) || !takes_subdomain(out);
    hl_properties_free(&from.hadoop);
    return status;
}

char *hl_s3_settings_host(const hl_s3_settings *settings, const char *region)
{
    const char *bucket = settings->is_path_style ? "" : settings->bucket;
    const char *dot = settings->is_path_style ? "" : ".";
    if (settings->host)
        return hl_format("%s%s%s", bucket, dot, settings->host);
    return hl_format("%s%ss3.%s.amazonaws.com%s", bucket, dot, region, hl_text_starts_with(region, "cn-") ? ".cn" : "");
}

void hl_s3_settings_free(hl_s3_settings *settings)
{
    free(settings->bucket);
    free(settings->host);
    free(settings->region);
    free(settings->access_key);
    free(settings->secret_key);
    free(settings->session_token);
    free(settings->encryption_key);
    *settings = (hl_s3_settings){0};
}
