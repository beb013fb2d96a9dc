"""Installs what a make target needs under .deps, using nothing but the standard library.

Each part records what it was installed from, and is touched again only when that changes.
"""

from __future__ import annotations

import argparse
import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEPS = (ROOT / ".deps").resolve()

RATTLER = "py-rattler==0.30.0"
# The oldest PySpark under test does not import on later Pythons.
TEST_PYTHONS = ((3, 11), (3, 12))
PYSPARKS = ("3.5.7", "3.3.4")
REGISTRY = "io.apicurio:apicurio-registry-app:2.3.1.Final:tar.gz:all"

# Folder under .deps/jars: Maven artifacts that come with their dependencies.
JARS_WITH_DEPENDENCIES = {
    "kafka": ["org.apache.kafka:kafka_2.13:4.1.1", "org.slf4j:slf4j-simple:1.7.36"],
}
# Folder under .deps/jars: Maven artifacts that come alone.
JARS = {
    "hudi-1.2.0": ["org.apache.hudi:hudi-spark3.5-bundle_2.12:1.2.0"],
    "hudi-1.0.2": ["org.apache.hudi:hudi-spark3.5-bundle_2.12:1.0.2"],
    "hudi-0.15.0": ["org.apache.hudi:hudi-spark3.5-bundle_2.12:0.15.0"],
    "hudi-0.12.2": ["org.apache.hudi:hudi-spark3.3-bundle_2.12:0.12.2"],
    "spark-kafka": [
        "org.apache.spark:spark-sql-kafka-0-10_2.12:3.5.7",
        "org.apache.spark:spark-token-provider-kafka-0-10_2.12:3.5.7",
        "org.apache.kafka:kafka-clients:3.4.1",
        "org.apache.commons:commons-pool2:2.11.1",
    ],
    "spark-s3": ["org.apache.hadoop:hadoop-aws:3.3.4", "com.amazonaws:aws-java-sdk-bundle:1.12.262"],
    "hdfs": [
        "org.apache.hadoop:hadoop-client-minicluster:3.3.4",
        "org.slf4j:slf4j-api:1.7.36",
        "org.slf4j:slf4j-reload4j:1.7.36",
        "ch.qos.reload4j:reload4j:1.2.22",
    ],
}


def run(*command: str | Path, **env: str) -> None:
    if subprocess.run(command, env={**os.environ, **env}, check=False).returncode != 0:
        sys.exit(f"install.py: this failed: {' '.join(map(str, command))}")


def ensure(name: str, wanted: Sequence[str], install: Callable[[Path, Sequence[str]], None]) -> Path:
    """Returns .deps/NAME, after calling `install` unless it already holds what is `wanted`."""
    folder = DEPS / name
    stamp = folder / ".installed"
    text = "\n".join(wanted)

    def current() -> bool:
        return stamp.exists() and stamp.read_text() == text

    if not current():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{folder}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not current():
                print(f"Installing .deps/{name}", flush=True)
                install(folder, wanted)
                stamp.write_text(text)
    return folder


def pip_install(python: Path, *arguments: str | Path) -> None:
    run(python, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--disable-pip-version-check", *arguments)


def install_venv(python: str | Path, folder: Path, requirements: Sequence[str]) -> None:
    if not (folder / "bin/pip").exists():
        run(python, "-m", "venv", folder)
    pip_install(folder / "bin/python", *requirements)


def install_conda(folder: Path, specs: Sequence[str]) -> None:
    cache = DEPS / "cache"
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        venv = ensure("rattler", [RATTLER], partial(install_venv, sys.executable))
        run(venv / "bin/python", ROOT / "scripts/rattler_install.py", folder, cache, *specs)
        return
    verb = "install" if (folder / "conda-meta").exists() else "create"
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    run(tool, verb, *options, "--prefix", folder, *specs, CONDA_PKGS_DIRS=str(cache))


def install_pyspark(python: Path, folder: Path, requirements: Sequence[str]) -> None:
    pip_install(python, "--upgrade", "--no-compile", "--target", folder, *requirements)


def install_jars(folder: Path, artifacts: Sequence[str], *, alone: bool) -> None:
    exclusions = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
    tags = ("groupId", "artifactId", "version", "type", "classifier")

    def spell(artifact: str) -> str:
        return "".join(f"<{tag}>{part}</{tag}>" for tag, part in zip(tags, artifact.split(":"), strict=False))

    dependencies = "".join(f"<dependency>{spell(each)}{exclusions if alone else ''}</dependency>" for each in artifacts)
    java_home = find_java()
    maven = shutil.which("mvn") or ensure("maven", ["maven=3.9", "openjdk=17"], install_conda) / "bin/mvn"
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        pom = Path(scratch, "pom.xml")
        pom.write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{spell('hoodlet:peers:1')}"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
        settings = [f"-Dmaven.repo.local={DEPS}/cache/maven", f"-DoutputDirectory={folder}", "-DincludeScope=runtime"]
        env = {"JAVA_HOME": str(java_home)}
        # Behind a proxy with its own authority, Java alone ignores the variable that pip and conda obey.
        if bundle := os.environ.get("SSL_CERT_FILE"):
            run(java_home / "bin/java", ROOT / "scripts/TrustStore.java", bundle, f"{scratch}/trust.jks")
            env["MAVEN_OPTS"] = f"-Djavax.net.ssl.trustStore={scratch}/trust.jks {os.environ.get('MAVEN_OPTS', '')}"
        run(maven, "--batch-mode", "--quiet", "-Djansi.noreset=true", "--file", pom, *settings, goal, **env)


def install_archive(folder: Path, artifacts: Sequence[str]) -> None:
    install_jars(folder, artifacts, alone=True)
    (archive,) = folder.iterdir()
    shutil.unpack_archive(archive, folder)
    archive.unlink()


def install_debian(folder: Path, packages: Sequence[str]) -> None:
    """Unpacks the packages, with those that they need and the system lacks. It takes no root and changes no system."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # Under root, apt downloads as another user.
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        settings = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1"]
        apt = ["apt-get", "-qq", *(f"--option={setting}" for setting in settings)]
        run(*apt, "update")
        run(*apt, "install", "--download-only", "--no-install-recommends", *packages)
        for archive in Path(scratch, "archives").glob("*.deb"):
            run("dpkg-deb", "--extract", archive, folder)


def find_java() -> Path:
    """Returns .deps/java, a link to a JDK 17: Kafka 4 needs no less, and Spark 3 takes no more."""
    link = DEPS / "java"
    if not (link / "bin/java").exists():
        java = shutil.which("java")
        banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr if java else ""
        if java is None or 'version "17' not in banner or not Path(java).resolve().with_name("javac").exists():
            java = str(ensure("openjdk", ["openjdk=17"], install_conda) / "bin/java")
        link.unlink(missing_ok=True)
        link.symlink_to(Path(java).resolve().parent.parent)
    return link


def build() -> None:
    dependencies = (ROOT / "environment.yml").read_text().partition("dependencies:")[2]
    ensure("build", re.findall(r"^ *- *(\S+)", dependencies, re.MULTILINE), install_conda)


def tools() -> None:
    python = Path(sys.executable)
    if sys.version_info[:2] not in TEST_PYTHONS:
        python = ensure("python", ["python=3.11"], install_conda) / "bin/python"
    requirements = re.findall(r"^\w\S+", (ROOT / "scripts/requirements.txt").read_text(), re.MULTILINE)
    ensure("venv", requirements, partial(install_venv, python))


def peers() -> None:
    tools()
    find_java()
    for name, artifacts in JARS_WITH_DEPENDENCIES.items():
        ensure(f"jars/{name}", artifacts, partial(install_jars, alone=False))
    for name, artifacts in JARS.items():
        ensure(f"jars/{name}", artifacts, partial(install_jars, alone=True))
    ensure("registry", [REGISTRY], install_archive)
    ensure("seaweedfs", ["seaweedfs=4.18"], install_conda)
    # conda-forge has neither promtool nor Chromium. Without apt, the tests look for these on the PATH.
    if shutil.which("apt-get"):
        ensure("debian", ["prometheus", "chromium-headless-shell"], install_debian)
    for version in PYSPARKS:
        ensure(f"pyspark-{version}", [f"pyspark=={version}"], partial(install_pyspark, DEPS / "venv/bin/python"))


def clang() -> None:
    ensure("clang", ["clang=23.1", "clangxx=23.1", "compiler-rt=23.1"], install_conda)


def main() -> None:
    parts = {"build": build, "tools": tools, "peers": peers, "clang": clang}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="+",
        choices=parts,
        help="build: compilers and libraries; tools: linters and pytest; peers: Java and the servers that tests run; "
        "clang: the compiler that has libFuzzer",
    )
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    main()
