"""Fixtures for end-to-end and interop tests. A peer starts when a test first asks for it, and lasts the session."""

import signal
import subprocess
from contextlib import ExitStack, closing
from functools import cache, partial

import pytest

from harness.hdfs import Hdfs
from harness.hoodlet import Hoodlet
from harness.kafka import Kafka
from harness.metastore import Metastore
from harness.process import DEPS, ROOT
from harness.proxy import Proxy
from harness.s3 import S3
from harness.spark import Spark
from harness.streaming import TABLE_FLAGS, Stream


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A shell's background job ignores SIGINT, and children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def hoodlet(tmp_path):
    with closing(Hoodlet(tmp_path)) as program:
        yield program


@pytest.fixture
def table(tmp_path):
    """Where to put a table; nothing is there yet."""
    return tmp_path / "events"


@pytest.fixture(scope="session")
def killer(tmp_path_factory):
    """A library to preload, built from harness/kill_at_step.c, which says how to aim it."""
    library = tmp_path_factory.mktemp("killer") / "kill_at_step.so"
    compiler = DEPS / "build/bin/x86_64-conda-linux-gnu-gcc"
    source = ROOT / "tests/harness/kill_at_step.c"
    subprocess.run([compiler, "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return library


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """A broker shared by all tests: each makes its own topics, and one that stops the broker starts it again."""
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


def serving(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    yield from serving(S3(tmp_path_factory.mktemp("s3")))


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    yield from serving(Hdfs(tmp_path_factory.mktemp("hdfs")))


@pytest.fixture(params=["s3", "hdfs"])
def store(request, hoodlet):
    """Each remote store in turn, with `hoodlet` led to it. `store.new_table()` is a URL."""
    server = request.getfixturevalue(request.param)
    hoodlet.env = server.env()
    return server


@pytest.fixture
def proxy_of(hoodlet):
    """`proxy_of(store)` leads `hoodlet` through a new proxy of that store."""
    with ExitStack() as running:

        def start(server, **settings):
            proxy = running.enter_context(closing(Proxy(server.port, **settings)))
            hoodlet.env = server.env(proxy.port)
            return proxy

        yield start


@pytest.fixture(scope="session")
def metastore(tmp_path_factory):
    """A Hive metastore shared by all tests: each uses a database of its own."""
    with closing(Metastore(tmp_path_factory.mktemp("metastore"))) as server:
        server.wait()
        yield server


@pytest.fixture
def database(metastore):
    """The name of a database that does not exist yet."""
    return metastore.new_database_name()


@pytest.fixture(scope="session")
def spark_with_hudi(tmp_path_factory):
    """`spark_with_hudi("0.15.0")` is the session's Spark for that release of Hudi."""
    with ExitStack() as running:

        @cache
        def start(release):
            return running.enter_context(closing(Spark(release, tmp_path_factory.mktemp(f"spark-{release}-"))))

        yield start


@pytest.fixture(scope="session")
def spark(spark_with_hudi):
    """Spark with the newest Hudi."""
    return spark_with_hudi("1.2.0")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data, such as tables written by Java Hudi, that may stand beside the repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"NOT RUN: needs the outside test data in {folder}")
    return folder


@pytest.fixture
def topic(kafka):
    """A new topic with one partition."""
    return kafka.create_topic()


@pytest.fixture
def stream_of(hoodlet, table, kafka):
    """`stream_of("--topic", name)` feeds `table`, whose columns are id (the key), ts (the ordering) and v."""
    return partial(Stream, hoodlet, table, kafka.brokers, *TABLE_FLAGS)


@pytest.fixture
def stream(stream_of, topic):
    return stream_of("--topic", topic)
