"""Every way to install, by an ordinary user who has only make and Python, from a fresh clone of the last commit."""

import os
import pwd
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.process import DEPS, ROOT, environment
from harness.rows import parse_jsonl

pytestmark = [pytest.mark.soak, pytest.mark.xdist_group("installing"), pytest.mark.timeout(3600)]

SYSTEM_PATH = "/usr/bin:/bin"
IS_ROOT = os.getuid() == 0


class Newcomer:
    """Runs commands in a home of their own, where this checkout and its .deps look empty."""

    def __init__(self, home):
        self.home = home
        hide = "".join(f"mount -t tmpfs none {shlex.quote(str(path))}; " for path in (DEPS.resolve(), ROOT))
        namespace = ["unshare", "--mount", *([] if IS_ROOT else ["--map-root-user"])]
        self.launcher = [*namespace, "sh", "-ec", f'{hide} exec "$@"', "sh"]
        if IS_ROOT:
            nobody = pwd.getpwnam("nobody")
            self.owner = f"{nobody.pw_uid}:{nobody.pw_gid}"
            self.launcher += ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
        else:
            self.owner = f"{os.getuid()}:{os.getgid()}"
            self.launcher += ["unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}"]

    def clone(self, name):
        subprocess.run(["git", "clone", "--quiet", "--no-local", ROOT, self.home / name], check=True)
        subprocess.run(["chown", "-R", self.owner, self.home], check=True)

    def run(self, script):
        env = environment(HOME=str(self.home), TMPDIR=str(self.home), PATH=SYSTEM_PATH, PYTHONPATH="")
        command = [*self.launcher, "sh", "-ec", script]
        result = subprocess.run(command, cwd=self.home, env=env, capture_output=True, text=True, check=False)
        assert result.returncode == 0, (result.stdout + result.stderr)[-6000:]
        return result.stdout


@pytest.fixture(scope="module")
def newcomer():
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="hoodlet-newcomer-") as home:
        Path(home).chmod(0o755)
        user = Newcomer(Path(home))
        if any(shutil.which(tool, path=SYSTEM_PATH) for tool in ("micromamba", "mamba", "conda")):
            pytest.skip(f"NOT RUN: there is a conda in {SYSTEM_PATH}")
        if subprocess.run([*user.launcher, "true"], cwd=home, check=False).returncode != 0:
            pytest.skip("NOT RUN: needs leave to make a mount namespace")
        yield user


@pytest.fixture(scope="module")
def built(newcomer):
    """What one clone gave, which is then gone."""
    newcomer.clone("clone")
    demo = newcomer.run("cd clone; make demo")
    newcomer.run("""cd clone; make dist; make install PREFIX=~/prefix; mv dist ..
                    python3 -m venv ~/from-folder; ~/from-folder/bin/pip install .
                    cd; rm -rf clone""")
    return demo


def check_command(newcomer, kafka, topic, program):
    kafka.produce(topic, [{"id": n % 50, "ts": n} for n in range(100)])
    newcomer.run(f"mkdir {topic}")
    assert "san_francisco" in newcomer.run(f"cd {topic}; {program} demo")
    job = f"--brokers {kafka.brokers} --topic {topic} --key id --order-by ts --until-caught-up"
    answer = newcomer.run(f"cd {topic}; {program} ingest t {job}; {program} sql -t t 'select min(ts) as ts from t'")
    assert parse_jsonl(answer) == [{"ts": 50}]


def check_venv(newcomer, kafka, topic, venv):
    check_command(newcomer, kafka, topic, f"~/{venv}/bin/hoodlet")
    ingest = f"hoodlet.ingest('p', brokers='{kafka.brokers}', topic='{topic}', key='id', until_caught_up=True)"
    script = f"import hoodlet; {ingest}; print(hoodlet.Table('p').sql('select count(*) from p')[0][0])"
    assert newcomer.run(f"cd {topic}; ~/{venv}/bin/python -c {shlex.quote(script)}") == "50\n"


def test_make_demo(built):
    assert "san_francisco" in built


@pytest.mark.usefixtures("built")
def test_make_install(newcomer, kafka, topic):
    check_command(newcomer, kafka, topic, "~/prefix/bin/hoodlet")


@pytest.mark.usefixtures("built")
def test_the_tarball(newcomer, kafka, topic):
    newcomer.run("mkdir 'my tools'; tar -xzf dist/*.tar.gz -C 'my tools' --strip-components 1")
    check_command(newcomer, kafka, topic, "~/'my tools'/bin/hoodlet")


@pytest.mark.usefixtures("built")
def test_the_wheel(newcomer, kafka, topic):
    """Beside the PyArrow whose libarrow has the same name as ours."""
    newcomer.run("python3 -m venv from-wheel; from-wheel/bin/pip install dist/*.whl 'pyarrow==25.*'")
    check_venv(newcomer, kafka, topic, "from-wheel")


@pytest.mark.usefixtures("built")
def test_pip_install_of_the_folder(newcomer, kafka, topic):
    check_venv(newcomer, kafka, topic, "from-folder")


def test_pip_install_from_git(newcomer, kafka, topic):
    newcomer.clone("origin")
    newcomer.run("python3 -m venv from-git; from-git/bin/pip install git+file://$HOME/origin; rm -rf origin")
    check_venv(newcomer, kafka, topic, "from-git")
