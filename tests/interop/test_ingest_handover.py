"""Streams that pass between Java Hudi and Hoodlet. Spark writes the keys that its streaming jobs would leave."""

from harness.rows import sorted_rows
from harness.streaming import numbered

DDL = "id string, ts long, v string"
TABLE = {
    "hoodie.table.name": "events",
    "hoodie.datasource.write.recordkey.field": "id",
    "hoodie.datasource.write.precombine.field": "ts",
    "hoodie.datasource.write.operation": "insert",
    "hoodie.metadata.enable": "false",
}


def write_with_extras(spark, table, rows, prefix, extras):
    spark.write(table, rows, DDL, TABLE | {"hoodie.datasource.write.commitmeta.key.prefix": prefix} | extras)


def test_streamers_position_is_taken_up_and_its_notes_are_kept(spark, kafka, topic, stream_of, table):
    stream = stream_of("--topic", topic, "--op", "insert")
    notes = {"deltastreamer.checkpoint.reset_key": f"{topic},0:1", "deltastreamer.checkpoint.ignore_key": "once"}
    for start in (0, 4):
        kafka.produce(topic, numbered("k", 4, start))
        position = {"deltastreamer.checkpoint.key": f"{topic},0:{start + 2}"}
        write_with_extras(spark, table, numbered("k", 2, start), "deltastreamer", position | notes)
        stream.catch_up("--max-offsets-per-trigger", 1)
    assert stream.commits()[-1].items() >= (notes | {"deltastreamer.checkpoint.key": f"{topic},0:8"}).items()
    assert sorted_rows(spark.read(table)) == numbered("k", 8)


def test_a_position_beyond_the_log_is_refused_even_without_a_topic_id(spark, kafka, topic, stream, table):
    kafka.produce(topic, numbered("k", 2))
    write_with_extras(spark, table, numbered("a", 5), "deltastreamer", {"deltastreamer.checkpoint.key": f"{topic},0:5"})
    assert "offset 5 is wanted, but the log ends at 2" in stream.fail()


def test_a_table_that_spark_streamed_into_does_not_start_again_by_itself(spark, kafka, topic, stream_of, table):
    stream = stream_of("--topic", topic, "--op", "insert")
    kafka.produce(topic, numbered("k", 3))
    batch_id = {"_hudi_streaming_sink_checkpoint": '{"default_single_writer":"1"}'}
    write_with_extras(spark, table, numbered("k", 2), "_", batch_id)
    assert "Spark Structured Streaming" in stream.fail("-o", "startingOffsets=earliest", status=2)

    stream.catch_up("--reset-offsets", "--starting-offsets", f'{{"{topic}":{{"0":2}}}}')
    kafka.produce(topic, numbered("k", 1, start=3))
    stream.catch_up()
    assert sorted_rows(spark.read(table)) == numbered("k", 4)


def test_spark_reads_a_table_whose_first_commit_is_only_a_position(spark, hoodlet, kafka, topic, table):
    command = ("ingest", table, "--brokers", kafka.brokers, "--topic", topic, "--key", "id", "--until-caught-up")
    hoodlet.run(*command, "--starting-offsets", "latest")
    kafka.produce(topic, numbered("k", 2))
    hoodlet.run(*command)
    assert sorted_rows(spark.read(table)) == numbered("k", 2)
