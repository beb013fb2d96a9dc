/* From URLs and settings to addresses. Nothing here makes a request. */

#include "storage/hadoop_settings.h"
#include "storage/hdfs/namenodes.h"
#include "storage/s3/transport.h"
#include "support/check.h"

/* `settings` is in the syntax of a properties file. */
static hl_options *options_of(const char *settings)
{
    hl_options *options = hl_options_new();
    hl_properties given = {0};
    assert_ok(hl_properties_parse(hl_view_of(settings), &given, &test_err));
    for (size_t i = 0; i < given.count; i++)
        assert_ok(hl_options_set(options, given.items[i].key, given.items[i].value, &test_err));
    hl_properties_free(&given);
    return options;
}

static void assert_holds(hl_buf *found, const char *wanted)
{
    if (!strstr(hl_buf_text(found), wanted))
        fail_msg("wanted '%s' in '%s'", wanted, found->data);
    hl_buf_free(found);
}

static void assert_namenodes(const char *location, const char *settings, const char *wanted)
{
    hl_options *options = options_of(settings);
    hl_store_url url = {0};
    hl_properties hadoop = {0};
    hl_namenodes namenodes = {0};
    hl_buf found = {0};
    assert_ok(hl_store_url_parse(location, &url, &test_err));
    assert_ok(hl_hadoop_settings_load(options, &hadoop, &test_err));
    if (hl_namenodes_find(&url, &hadoop, &namenodes, &test_err) != HL_OK)
        hl_buf_append_text(&found, test_err.message);
    for (size_t i = 0; i < namenodes.urls.count; i++)
        hl_buf_printf(&found, "%s%s", namenodes.urls.items[i], namenodes.is_guessed ? "?" : ";");
    assert_holds(&found, wanted);
    hl_namenodes_free(&namenodes);
    hl_properties_free(&hadoop);
    hl_store_url_free(&url);
    hl_options_free(options);
}

static void webhdfs_is_found_as_hadoop_finds_it(void **state)
{
    (void)state;
    const char *pair = "fs.defaultFS=hdfs://lake\n dfs.ha.namenodes.lake=a, b\n"
                       "dfs.namenode.rpc-address.lake.a=one:8020\n dfs.namenode.http-address.lake.a=0.0.0.0:1\n"
                       "dfs.namenode.rpc-address.lake.b=two:8020\n dfs.namenode.http-address.lake.b=two:2\n";
    assert_namenodes("hdfs://lake/t", pair, "http://one:1;http://two:2;");
    assert_namenodes("hdfs:///t", pair, "http://one:1;http://two:2;");
    assert_namenodes("hdfs:/t", pair, "http://one:1;http://two:2;");
    assert_namenodes("webhdfs://lake/t", pair, "http://one:1;http://two:2;");
    assert_namenodes("hdfs://two:8020/t", pair, "http://two:2;");
    assert_namenodes("hdfs://nn:8020/t", "", "http://nn:9870?");
    assert_namenodes("hdfs://nn:8020/t", "dfs.http.policy=HTTPS_ONLY", "https://nn:9871?");
    assert_namenodes("hdfs://nn:8020/t", "spark.hadoop.dfs.namenode.http-address=0.0.0.0:50070", "http://nn:50070;");
    assert_namenodes("swebhdfs://nn:14000/t", "", "https://nn:14000;");
    assert_namenodes("hdfs:///t", "", "names no NameNode");
    assert_namenodes("hdfs://lake/t", "dfs.ha.namenodes.lake=a", "needs the setting dfs.namenode.http-address.lake.a");
}

static void another_clusters_address_is_never_used(void **state)
{
    (void)state;
    assert_namenodes("hdfs://away:8020/t", "fs.defaultFS=hdfs://home:8020\n dfs.namenode.http-address=home:1",
                     "http://away:9870?");
}

static void assert_bucket(const char *location, const char *settings, const char *wanted)
{
    hl_options *options = options_of(settings);
    hl_store_url url = {0};
    hl_s3_settings s3 = {0};
    hl_buf found = {0};
    if (hl_store_url_parse(location, &url, &test_err) == HL_OK &&
        hl_s3_settings_read(&url, options, &s3, &test_err) == HL_OK) {
        char *host = hl_s3_settings_host(&s3, s3.region);
        hl_buf_printf(&found, "%s://%s/%s %s", s3.uses_tls ? "https" : "http", host, s3.is_path_style ? s3.bucket : "",
                      s3.region);
        free(host);
    } else {
        hl_buf_append_text(&found, test_err.message);
    }
    assert_null(strstr(hl_buf_text(&found), "hush"));
    assert_holds(&found, wanted);
    hl_s3_settings_free(&s3);
    hl_store_url_free(&url);
    hl_options_free(options);
}

static void a_bucket_is_addressed_as_its_endpoint_allows(void **state)
{
    (void)state;
    assert_bucket("s3://b/t", "", "https://b.s3.eu-west-1.amazonaws.com/ eu-west-1");
    assert_bucket("s3://b.c/t", "fs.s3a.endpoint=s3.amazonaws.com", "https://s3.eu-west-1.amazonaws.com/b.c ");
    assert_bucket("S3A://b/t", "fs.s3a.endpoint.region=cn-north-1", "https://b.s3.cn-north-1.amazonaws.com.cn/ ");
    assert_bucket("s3a://b/t", "fs.s3a.endpoint=http://minio:9000/", "http://minio:9000/b ");
    assert_bucket("s3a://b/t", "fs.s3a.endpoint=10.1.2.3\n fs.s3a.connection.ssl.enabled=false", "http://10.1.2.3/b ");
    assert_bucket("s3a://b/t", "fs.s3a.endpoint=s.example", "https://b.s.example/ ");
    assert_bucket("s3a://b/t", "fs.s3a.endpoint=s.example\n fs.s3a.path.style.access=true", "https://s.example/b ");
    assert_bucket("s3a://b/t", "fs.s3a.endpoint=all\n fs.s3a.bucket.b.endpoint=own", "https://own/b ");
    assert_bucket("oss://b/t", "fs.oss.endpoint=oss-cn-beijing-internal.example",
                  "https://b.oss-cn-beijing-internal.example/ cn-beijing");
    assert_bucket("oss://b.oss-cn-beijing.example/t", "", "https://b.oss-cn-beijing.example/ cn-beijing");
}

static void bad_settings_are_named_without_their_secrets(void **state)
{
    (void)state;
    assert_bucket("oss://b/t", "", "needs an endpoint");
    assert_bucket("s3:///t", "", "name of a bucket");
    assert_bucket("s3://b/t/../u", "", "'..'");
    assert_bucket("s3a://key:hush@b/t", "", "holds credentials");
    assert_bucket("s3a://key:hush/hush@b/t", "", "holds credentials");
    assert_bucket("s3a://b/t", "fs.s3a.endpoint=http://key:hush@host", "HOST[:PORT]");
    assert_bucket("s3a://b/t", "fs.s3a.secret.key=hush", "only one is set");
    assert_bucket("s3a://b/t", "fs.s3a.encryption.algorithm=SSE-C\n fs.s3a.encryption.key=hush", "SSE-C");
}

static void site_files_have_includes_and_variables(void **state)
{
    hl_storage *storage = *state;
    const char *core = "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='more.xml'/>"
                       "<property><name> a </name><value>\n ${b}:${env.AWS_REGION} </value></property></configuration>";
    const char *more = "<configuration><property><name>b</name><value>x</value></property></configuration>";
    assert_ok(storage->ops->create(storage, "core-site.xml", hl_view_of(core), &test_err));
    assert_ok(storage->ops->create(storage, "more.xml", hl_view_of(more), &test_err));
    setenv("HADOOP_CONF_DIR", storage->location, 1);
    hl_options *options = hl_options_new();
    hl_properties settings = {0};
    assert_ok(hl_hadoop_settings_load(options, &settings, &test_err));
    assert_string_equal(hl_properties_get(&settings, "a"), "x:eu-west-1");

    assert_ok(storage->ops->create(storage, "hdfs-site.xml", hl_view_of("<configuration>\n<a></b>"), &test_err));
    assert_fails(hl_hadoop_settings_load(options, &settings, &test_err), HL_BAD_OPTION,
                 "hdfs-site.xml cannot be read as XML, at line 2");
    unsetenv("HADOOP_CONF_DIR");
    hl_properties_free(&settings);
    hl_options_free(options);
}

int main(void)
{
    const char *const unset[] = {"HADOOP_CONF_DIR", "HADOOP_HOME", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"};
    for (size_t i = 0; i < HL_COUNT(unset); i++)
        unsetenv(unset[i]);
    setenv("AWS_CONFIG_FILE", "/dev/null", 1);
    setenv("AWS_REGION", "eu-west-1", 1);
    hl_s3_library_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(webhdfs_is_found_as_hadoop_finds_it),
        cmocka_unit_test(another_clusters_address_is_never_used),
        cmocka_unit_test(a_bucket_is_addressed_as_its_endpoint_allows),
        cmocka_unit_test(bad_settings_are_named_without_their_secrets),
        storage_test(site_files_have_includes_and_variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
