"""`hoodlet ingest` against a broker of its own, which asks for passwords, compacts eagerly, and goes away."""

import json
import signal
import subprocess
import time

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from harness.kafka import Kafka, Keyed
from harness.monitor import Monitor
from harness.process import DEPS, LOOPBACK, free_ports, wait_until
from harness.streaming import TABLE_FLAGS, Stream, numbered, rows

PASSWORD = 'open "sesame";'
JAAS = "org.apache.kafka.common.security.{} required username='alice' password={};"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """The broker's, which signs itself. Its key is beside it."""
    path = tmp_path_factory.mktemp("tls") / "broker.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker -addext subjectAltName=IP:{LOOPBACK}"
    command = [DEPS / "build/bin/openssl", *request.split(), "-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(command, check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def secure_address():
    return f"{LOOPBACK}:{free_ports(1)[0]}"


@pytest.fixture(scope="module")
def kafka(tmp_path_factory, certificate, secure_address):
    folder = tmp_path_factory.mktemp("own-kafka")
    (folder / "keys.pem").write_text(certificate.with_suffix(".key").read_text() + certificate.read_text())
    plain_users = f"user_alice={json.dumps(PASSWORD)}".replace("\\", "\\\\")
    modules = "org.apache.kafka.common.security"
    settings = {
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "keys.pem",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": f"{modules}.plain.PlainLoginModule required {plain_users};",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": f"{modules}.scram.ScramLoginModule required;",
        "log.cleaner.backoff.ms": 100,
    }
    broker = Kafka(folder, more_listeners=[f"SASL_SSL://{secure_address}"], more_settings=settings)
    try:
        broker.start()
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        user = UserScramCredentialUpsertion("alice", scram, PASSWORD.encode())
        broker.admin.alter_user_scram_credentials([user])["alice"].result()
        yield broker
    finally:
        broker.stop()


def login_flags(spelling, mechanism, certificate, password=PASSWORD):
    settings = {"security.protocol": "SASL_SSL", "sasl.mechanism": mechanism}
    if spelling == "librdkafka":
        settings |= {"ssl.ca.location": certificate, "sasl.username": "alice", "sasl.password": password}
        return [part for key, value in settings.items() for part in ("-X", f"{key}={value}")]
    module = "plain.PlainLoginModule" if mechanism == "PLAIN" else "scram.ScramLoginModule"
    settings |= {"ssl.truststore.location": certificate, "ssl.truststore.type": "PEM"}
    settings["sasl.jaas.config"] = JAAS.format(module, json.dumps(password))
    return [part for key, value in settings.items() for part in ("-o", f"kafka.{key}={value}")]


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
@pytest.mark.parametrize("spelling", ["librdkafka", "spark"])
def test_tls_and_sasl_work_and_the_password_is_neither_shown_nor_stored(
    kafka, topic, stream, table, certificate, secure_address, spelling, mechanism
):
    kafka.produce(topic, rows("a/1/x"))
    flags = login_flags(spelling, mechanism, certificate)
    result = stream.catch_up("--brokers", secure_address, *flags, "--verbose", "-X", "debug=conf,security")
    assert stream.rows() == rows("a/1/x")
    assert mechanism in result.stderr
    assert "sesame" not in result.stdout + result.stderr
    assert [path for path in table.rglob("*") if path.is_file() and b"sesame" in path.read_bytes()] == []


def test_a_refused_login_gets_one_line_without_the_password(hoodlet, topic, table, certificate, secure_address):
    flags = login_flags("spark", "PLAIN", certificate, "wrong-sesame")
    [line] = Stream(hoodlet, table, secure_address, "--topic", topic).catch_up(*flags, status=1).stderr.splitlines()
    assert "Invalid username or password" in line
    assert "sesame" not in line
    assert not table.exists()


def test_a_broker_that_is_not_trusted_is_refused(stream, secure_address):
    assert "certificate verify failed" in stream.fail("--brokers", secure_address, "-X", "security.protocol=ssl")


def test_ssl_cert_file_is_trusted_unless_the_job_names_its_own_authorities(
    hoodlet, stream, certificate, secure_address
):
    hoodlet.env = {"SSL_CERT_FILE": str(certificate)}
    login = ["--brokers", secure_address, *login_flags("librdkafka", "PLAIN", certificate)]
    own = login.index(f"ssl.ca.location={certificate}")
    stream.catch_up(*login[: own - 1], *login[own + 1 :])
    login[own] = (
        f"ssl.ca.pem={(DEPS / 'build/ssl/cacert.pem').read_text().partition('-----END')[0]}-----END CERTIFICATE-----"
    )
    assert "certificate verify failed" in stream.fail(*login)


def test_gaps_in_a_compacted_topic_are_no_loss(kafka, stream_of):
    eager = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    topic = kafka.create_topic(config=eager)
    stream = stream_of("--topic", topic)
    messages = rows("a/0/old " * 3 + "a/1/x " + "c/0/old " * 3 + "b/1/y " + "c/0/old " * 12 + "c/1/z d/1/w")
    kafka.produce(topic, [Keyed(row["id"], row) for row in messages[:5]])
    stream.catch_up()
    kafka.produce(topic, [Keyed(row["id"], row) for row in messages[5:-1]])
    time.sleep(0.01)  # The last message opens a new segment; the newest one is never compacted.
    kafka.produce(topic, [Keyed("d", messages[-1])])

    def offsets_left():
        consumer = Consumer(kafka.client_settings() | {"group.id": topic})
        consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
        offsets = [message.offset() for message in consumer.consume(4, timeout=30)]
        consumer.close()
        return offsets

    wait_until(lambda: offsets_left() == [3, 7, 20, 21], "compaction")
    assert "warning" not in stream.catch_up("--max-offsets-per-trigger", 1).stderr
    assert stream.rows() == rows("a/1/x b/1/y c/1/z d/1/w")
    assert [checkpoint[topic] for checkpoint in stream.checkpoints()] == [[5], [8], [21], [22]]


def test_a_stream_outlasts_a_broker_restart_unless_what_it_read_was_lost(hoodlet, kafka, topic, stream, tmp_path):
    cut_topic = kafka.create_topic()
    cut_stream = Stream(hoodlet, tmp_path / "cut", kafka.brokers, *TABLE_FLAGS, "--topic", cut_topic)
    kafka.produce(cut_topic, numbered("a", 10))
    cut_running = cut_stream.start()
    cut_stream.wait_for_checkpoint(cut_running, {cut_topic: [10]})
    # It must not see the log while that is short: then only the leader's epoch tells.
    cut_running.process.send_signal(signal.SIGSTOP)

    kafka.produce(topic, numbered("a", 100))
    running = stream.start("--op", "insert", "--metrics", 0)
    monitor = Monitor(running)
    stream.wait_for_checkpoint(running, {topic: [100]})
    kafka.stop()
    kafka.lose_log(cut_topic)
    try:
        monitor.wait_for({"source_up": 0})
        assert "Kafka has not answered" in monitor.get("/readyz")[1]
    finally:
        kafka.start()
    kafka.produce(topic, numbered("b", 100))
    stream.wait_for_checkpoint(running, {topic: [200]})
    monitor.wait_for({"source_up": 1, "pipeline_ready": 1})
    assert running.terminate() == 0
    assert stream.rows() == numbered("a", 100) + numbered("b", 100)
    assert 1 <= running.log.count("warning") <= 4

    kafka.produce(cut_topic, numbered("b", 20))
    cut_running.process.send_signal(signal.SIGCONT)
    assert cut_running.wait() == 1
    assert "truncation" in cut_running.log
    assert cut_stream.rows() == numbered("a", 10)
