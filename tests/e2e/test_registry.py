"""Avro that is framed with the ids of a schema registry."""

import base64
import json
import ssl
import subprocess
from contextlib import closing

import pytest

from harness.kafka import Keyed
from harness.process import DEPS, LOOPBACK
from harness.registry import MockRegistry, Registry, framed
from harness.streaming import Stream, dead_letters


def record(*fields, name="event"):
    return {"type": "record", "name": name, "fields": list(fields)}


FIELDS = ({"name": "id", "type": "string"}, {"name": "ts", "type": "long"}, {"name": "v", "type": "string"})
OLD = record(*FIELDS)
NEW = record(*FIELDS, {"name": "qty", "type": "int", "default": 0})


def event(key, **more):
    return {"id": key, "ts": 1, "v": "x", **more}


def quantities(stream):
    return [(row["id"], row["qty"]) for row in stream.rows()]


@pytest.fixture
def mock():
    with closing(MockRegistry()) as registry:
        registry.add(11, OLD)
        registry.add(12, NEW)
        yield registry


@pytest.fixture
def avro(hoodlet, table, kafka, topic, mock):
    flags = ("--topic", topic, "--format", "avro", "--key", "id", "--order-by", "ts", "--registry", mock.url)
    return Stream(hoodlet, table, kafka.brokers, *flags)


def test_a_real_registry_gives_each_message_its_own_schema_and_older_ones_defaults(kafka, topic, avro, tmp_path):
    with closing(Registry(tmp_path)) as registry:
        old, new = (registry.register("events-value", schema) for schema in (OLD, NEW))
        kafka.produce(
            topic, [framed(old, OLD, event("a")), framed(new, NEW, event("b", qty=4)), framed(old, OLD, event("c"))]
        )
        avro.catch_up("--registry", registry.url)
        assert quantities(avro) == [("a", 0), ("b", 4), ("c", 0)]

        # This run meets no message of the new schema, and has the URL as Hudi Streamer spells it.
        kafka.produce(topic, [framed(old, OLD, event("d")), framed(4242, OLD, event("e")), b"{}"])
        assert "Confluent's API" in avro.fail("--registry", f"{registry.url}/wrong", status=2)
        avro.catch_up("--registry", f"{registry.url}/subjects/events-value/versions/latest", "--dead-letters", "dead")
    assert quantities(avro) == [("a", 0), ("b", 4), ("c", 0), ("d", 0)]
    unknown, unframed = (letter["reason"] for letter in dead_letters(tmp_path / "dead"))
    assert "no schema with the id 4242" in unknown
    assert "first byte is 0x7b" in unframed


def test_a_new_field_is_dropped_unless_the_table_evolves(kafka, topic, avro):
    kafka.produce(topic, [framed(11, OLD, event("a"))])
    avro.catch_up()
    kafka.produce(topic, [framed(12, NEW, event("b", qty=4))])
    assert "qty" in avro.catch_up().stderr
    assert avro.rows() == [event("a"), event("b")]
    kafka.produce(topic, [framed(12, NEW, event("c", qty=5)), framed(11, OLD, event("d"))])
    avro.catch_up("--evolve")
    assert quantities(avro) == [("a", None), ("b", None), ("c", 5), ("d", 0)]


def test_a_running_stream_widens_the_table_for_a_new_schema(kafka, topic, avro, mock):
    wider = record(*FIELDS, {"name": "qty", "type": "long"}, {"name": "note", "type": ["null", "string"]})
    mock.add(13, wider)
    kafka.produce(topic, [framed(12, NEW, event("a", qty=1))])
    running = avro.start("--evolve")
    avro.wait_for_checkpoint(running, {topic: [1]})
    kafka.produce(topic, [framed(13, wider, event("b", qty=2**40, note=None))])
    avro.wait_for_checkpoint(running, {topic: [2]})
    assert avro.rows() == [event("a", qty=1, note=None), event("b", qty=2**40, note=None)]


def test_the_schema_option_gives_aliases_and_defaults_at_any_depth(kafka, topic, avro, mock):
    price = {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}
    written = record(*FIELDS, {"name": "item", "type": record({"name": "sku", "type": "string"}, name="item")})
    item = record(
        {"name": "sku", "type": "string"}, {"name": "price", "type": price, "default": "\x07\xcf"}, name="item"
    )
    wanted = record(*FIELDS[:2], {"name": "text", "type": "string", "aliases": ["v"]}, {"name": "item", "type": item})
    mock.add(13, written)
    kafka.produce(topic, [framed(13, written, event(key, item={"sku": "s"})) for key in "ab"])
    avro.catch_up("--schema", json.dumps(wanted))
    assert avro.rows() == [{"id": key, "ts": 1, "text": "x", "item": {"sku": "s", "price": "19.99"}} for key in "ab"]


def test_references_are_followed_and_other_kinds_of_schema_are_bad(kafka, topic, avro, mock):
    place = record({"name": "city", "type": "string"}, name="geo.place")
    mock.replies["/subjects/geo%2Fplace/versions/3"] = {"schema": json.dumps(place)}
    reference = {"name": "geo.place", "subject": "geo/place", "version": 3}
    mock.add(13, record(*FIELDS, {"name": "at", "type": "geo.place"}), references=[reference])
    mock.add(14, "message Event {}", schemaType="PROTOBUF")
    row = event("a", at={"city": "Oslo"})
    kafka.produce(topic, [framed(13, record(*FIELDS, {"name": "at", "type": place}), row)])
    avro.catch_up()
    assert avro.rows() == [row]
    kafka.produce(topic, [framed(14, OLD, event("b"))])
    assert "schema id 14: it is a schema for PROTOBUF" in avro.fail()


def test_tombstones_have_avro_keys(kafka, topic, avro, mock):
    key = record(FIELDS[0], name="key")
    mock.add(1, key)
    mock.add(2, "string")
    kafka.produce(topic, [framed(11, OLD, event(name)) for name in "abcd"])
    kafka.produce(topic, [Keyed(each, None) for each in (framed(1, key, {"id": "a"}), framed(2, "string", "b"), "c")])
    avro.catch_up("--tombstones", "delete")
    assert avro.rows() == [event("d")]


def test_an_outage_is_waited_out_or_stops_the_run_but_makes_no_dead_letter(kafka, topic, avro, mock, tmp_path):
    kafka.produce(topic, [framed(11, OLD, event("a"))])
    mock.failures += [503, 429]
    avro.catch_up()
    assert mock.requests[:3] == ["/schemas/ids/11"] * 3

    kafka.produce(topic, [framed(11, OLD, event("b"))])
    with closing(MockRegistry()) as gone:
        pass
    error = avro.fail("--registry", gone.url, "--registry-timeout", "300ms", "--dead-letters", "dead", status=75)
    assert gone.url in error
    assert dead_letters(tmp_path / "dead") == []
    assert avro.checkpoint() == {topic: [1]}

    avro.catch_up("--registry", f"{gone.url},{mock.url}")
    assert avro.rows() == [event("a"), event("b")]


def test_credentials_reach_the_registry_and_nothing_else(kafka, topic, avro, mock, table):
    mock.authorization = "Basic " + base64.b64encode(b"reader:s3cret").decode()
    kafka.produce(topic, [framed(11, OLD, event("a"))])
    in_url = ("--registry", mock.url.replace("//", "//reader:s3cret-not@"))
    as_option = ("-o", "basic.auth.user.info=reader:s3cret", "-o", "basic.auth.credentials.source=USER_INFO")
    runs = [avro.catch_up(*in_url, status=2), avro.catch_up(*in_url, *as_option, "--dry-run", status=None)]
    runs.append(avro.catch_up(*as_option))
    assert "401" in runs[0].stderr
    assert avro.rows() == [event("a")]
    assert not any("s3cret" in run.stdout + run.stderr for run in runs)
    assert not any(b"s3cret" in path.read_bytes() for path in table.rglob("*") if path.is_file())


def test_tls_checks_both_sides(kafka, topic, avro, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = f"req -x509 -newkey ed25519 -nodes -subj /CN=registry -addext subjectAltName=IP:{LOOPBACK}".split()
    subprocess.run([DEPS / "build/bin/openssl", *request, "-out", certificate, "-keyout", key], check=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED
    kafka.produce(topic, [framed(11, OLD, event("a"))])
    with closing(MockRegistry(tls)) as registry:
        registry.add(11, OLD)
        assert "certificate" in avro.fail("--registry", registry.url)
        settings = {"ca": certificate, "certificate": certificate, "key": key}
        flags = [
            word for name, path in settings.items() for word in ("-o", f"schema.registry.ssl.{name}.location={path}")
        ]
        avro.catch_up("--registry", registry.url, *flags)
    assert avro.rows() == [event("a")]
