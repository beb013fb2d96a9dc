"""What is installed: the tree under a prefix, the C library, the wheel, the manual page and the completions."""

import os
import re
import subprocess
import sys
import zipfile
from collections import Counter

import pytest

from harness.process import DEPS, ROOT, environment
from harness.rows import parse_jsonl

pytestmark = pytest.mark.xdist_group("packages")

TOOLS = (DEPS / "build/bin").resolve()
GCC = TOOLS / "x86_64-conda-linux-gnu-gcc"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def run(*command, cwd=None, **env):
    result = subprocess.run(command, cwd=cwd, env=environment(**env), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed twice, as an upgrade is, and then moved."""
    first = tmp_path_factory.mktemp("prefix") / "first"
    for _ in range(2):
        run(sys.executable, ROOT / "scripts/distribute.py", "install", first)
    return first.rename(first.with_name("moved"))


@pytest.fixture
def trips(kafka, topic, hoodlet):
    """A topic of trips, and how many each city has."""
    sent = parse_jsonl(hoodlet.run("generate", "trips", "-n", 200).stdout)
    kafka.produce(topic, sent)
    return topic, Counter(trip["city"] for trip in sent)


def test_the_command_needs_only_its_own_folder_and_glibc(prefix, kafka, trips, tmp_path):
    topic, cities = trips
    traced = {"cwd": tmp_path, "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "loader")}
    job = ["--brokers", kafka.brokers, "--topic", topic, "--key", "uuid", "--until-caught-up"]
    run(prefix / "bin/hoodlet", "ingest", "t", *job, "--sql", "select uuid, city from source", **traced)
    rows = parse_jsonl(run(prefix / "bin/hoodlet", "read", "t", cwd=tmp_path))
    assert Counter(row["city"] for row in rows) == cities

    (trace,) = tmp_path.glob("loader.*")
    loaded = re.findall(r"calling init: (.*)", trace.read_text())
    ours = {path.rpartition("/")[2] for path in loaded if path.startswith(str(prefix))}
    others = {path.rpartition("/")[2].partition(".")[0] for path in loaded if not path.startswith(str(prefix))}
    assert {"libduckdb.so", "libgssapiv2.so"} < ours
    glibc = {"ld-linux-x86-64", "libc", "libm", "libdl", "libpthread", "librt", "libresolv", "libutil"}
    # AWS's library opens libnuma where there is one.
    assert {name for name in others if not name.startswith(("libnss_", "libnuma"))} <= glibc


def test_the_shell_knows_the_terminal(prefix, tmp_path):
    ours, theirs = os.openpty()
    with os.fdopen(ours, "r+b", buffering=0) as terminal:
        env = environment(TERM="xterm-256color", HOME=str(tmp_path))
        shell = subprocess.Popen([prefix / "bin/hoodlet", "sql"], stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        shown = b""
        while b"hoodlet> " not in shown:
            shown += terminal.read(4096)
        shell.kill()
        shell.wait()
    assert b"termcap" not in shown


def test_no_file_points_into_the_folder_of_the_build(prefix):
    folder = bytes(TOOLS.parent)
    assert [path for path in prefix.rglob("*") if path.is_file() and folder in path.read_bytes()] == []


def test_the_licences_of_the_libraries_come_along(prefix):
    folder = prefix / "share/doc/hoodlet/third-party"
    listed = re.findall(r"^(\S+) \S+: ", (folder / "README").read_text(), re.MULTILINE)
    assert {"libarrow", "libduckdb", "librdkafka", "libstdcxx", "openssl", "ca-certificates"} < set(listed)
    assert [name for name in listed if not any((folder / name).iterdir())] == []


def test_the_library_exports_what_its_headers_declare_and_nothing_else(prefix):
    headers = sorted(prefix.glob("include/hoodlet/**/*.h"))
    text = "".join(header.read_text() for header in headers)
    declared = set(re.findall(r"^HL_PUBLIC [^(]*\b(hl_\w+)\(", text, re.MULTILINE))
    listing = run(TOOLS / "x86_64-conda-linux-gnu-nm", "-D", "--defined-only", prefix / "lib/libhoodlet.so")
    assert {line.split()[2] for line in listing.splitlines()} == declared
    assert {"hl_read", "hl_write", "hl_ingest"} < declared

    together = (prefix / "include/hoodlet/hoodlet.h").read_text()
    assert {header.name for header in headers if header.name not in together} == {"arrow.h", "error.h", "hoodlet.h"}
    run(GCC, "-std=c99", *STRICT, "-fsyntax-only", f"-I{prefix}/include", "-xc", *headers)
    run(
        GCC,
        "-std=c++11",
        *STRICT,
        "-fsyntax-only",
        f"-I{prefix}/include",
        "-xc++",
        prefix / "include/hoodlet/hoodlet.h",
    )


def build_with_pkg_config(prefix, folder):
    flags = run(TOOLS / "pkg-config", "--cflags", "--libs", "hoodlet", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    run(GCC, *STRICT, ROOT / "examples/c/top_cities.c", "-o", folder / "top_cities", *flags.split())


def build_with_cmake(prefix, folder):
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_COMPILER={GCC}", f"-DCMAKE_MAKE_PROGRAM={TOOLS}/ninja"]
    run(TOOLS / "cmake", "-S", ROOT / "examples/c", "-B", folder, "-G", "Ninja", *settings)
    run(TOOLS / "cmake", "--build", folder)


@pytest.mark.parametrize("build", [build_with_pkg_config, build_with_cmake])
def test_the_c_example_builds_against_the_installed_library(prefix, kafka, trips, tmp_path, build):
    topic, cities = trips
    build(prefix, tmp_path)
    rows = parse_jsonl(run(tmp_path / "top_cities", kafka.brokers, topic, cwd=tmp_path))
    assert {row["city"]: row["trips"] for row in rows} == cities


def test_a_cpp_program_keeps_its_own_standard_library_beside_ours(prefix, tmp_path):
    (tmp_path / "main.cpp").write_text("""
        #include <hoodlet/hoodlet.h>
        #include <iostream>
        int main() {
            hl_error err;
            hl_sql *sql;
            ArrowArrayStream rows;
            hl_options *options = hl_options_new();
            if (hl_sql_open(options, &sql, &err) || !hl_sql_execute(sql, "select nothing", &rows, &err))
                return 1;
            std::cout << 1.5 << std::endl;
            return hl_sql_execute(sql, "select 2.5e0 as x", &rows, &err) || hl_rows_print(&rows, options, 1, &err);
        }""")
    flags = run(TOOLS / "pkg-config", "--cflags", "--libs", "hoodlet", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    run(TOOLS / "x86_64-conda-linux-gnu-g++", "main.cpp", *flags.split(), cwd=tmp_path)
    assert run(tmp_path / "a.out").split() == ["1.5", '{"x":2.5}']


def test_pip_installs_the_wheel_with_its_command(tmp_path):
    script = f"import distribute, pathlib; distribute.write_wheel(pathlib.Path(), {zipfile.ZIP_STORED})"
    run(sys.executable, "-c", script, cwd=tmp_path, PYTHONPATH=str(ROOT / "scripts"))
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", site, wheel)
    write = "import hoodlet; hoodlet.write('t', {'id': [1, 2]}, key='id'); print(hoodlet.__file__)"
    assert run(sys.executable, "-c", write, cwd=tmp_path, PYTHONPATH=str(site)).startswith(str(site))
    query = ["sql", "-t", "t", "select max(id) as id from t"]
    assert parse_jsonl(run(site / "bin/hoodlet", *query, cwd=tmp_path, PYTHONPATH=str(site))) == [{"id": 2}]
    assert (site / "hoodlet/py.typed").exists()
    assert list(site.glob("hoodlet-*.dist-info/licenses/third-party/libarrow/*"))


def test_the_manual_page_and_the_completions_know_every_flag_of_the_help(prefix, hoodlet):
    flags = re.findall(r"^  (--?[\w-]+)", hoodlet.run("ingest", "--help").stdout, re.MULTILINE)
    assert {"--brokers", "-X", "--config"} < set(flags)
    share = prefix / "share"
    manual = (share / "man/man1/hoodlet.1").read_text().replace("\\-", "-").replace("\\&", "")
    zsh = (share / "zsh/site-functions/_hoodlet").read_text()
    fish = (share / "fish/vendor_completions.d/hoodlet.fish").read_text()
    for flag in flags:
        assert f"\\fB{flag}\\fR" in manual
        assert f"{flag}[" in zsh
        assert re.search(rf"from ingest' -[ls] {flag.lstrip('-')} ", fish)

    def complete(line):
        *before, word = line.split(" ")
        script = f"""source "$0"; COMP_WORDS=({line}); COMP_CWORD={len(before)}
                     _hoodlet hoodlet '{word}' '{before[-1]}'; echo "${{COMPREPLY[@]}}" """
        return run("bash", "-c", script, share / "bash-completion/completions/hoodlet").split()

    assert complete("hoodlet ing") == ["ingest"]
    assert complete("hoodlet ingest -") == ["--help", *flags]
    assert complete("hoodlet write t --type ") == ["cow", "mor"]
    assert complete("hoodlet generate ") == ["trips", "orders", "dns"]
    assert complete("hoodlet read ") == []
    assert "not for 'csh'" in hoodlet.run("completions", "csh", status=2).stderr
