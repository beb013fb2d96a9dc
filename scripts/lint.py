"""Runs every linter, or with --fix the formatters, on the files given or on the whole project."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".deps/venv/bin"
TOOLCHAIN = (ROOT / ".deps/build").resolve()
CODE_FOLDERS = ("bench", "examples", "fuzz", "include", "python", "scripts", "src", "tests")

Command = list[str | Path]


def tidy_commands(files: list[Path]) -> list[Command]:
    """One command for each of `files` that CMake compiles, slowest first so that no core waits at the end."""
    if not files:
        return []
    compiled = {Path(entry["file"]) for entry in json.loads((ROOT / "build/compile_commands.json").read_text())}
    sources = sorted(compiled.intersection(files), key=lambda path: (path.suffix == ".c", -path.stat().st_size))
    # The commands were written for conda's GCC: tell Clang where its headers are, and to pass over its own flags.
    compiler_flags = [
        f"--sysroot={TOOLCHAIN}/x86_64-conda-linux-gnu/sysroot",
        f"--gcc-toolchain={TOOLCHAIN}",
        "-Wno-unknown-warning-option",
        "-Wno-ignored-optimization-argument",
    ]
    extra = [f"--extra-arg={flag}" for flag in compiler_flags]
    return [[TOOLS / "clang-tidy", "--quiet", "-p", ROOT / "build", *extra, source] for source in sources]


def passes(command: Command) -> bool:
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="rewrite the files' layout and imports")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT / name for name in CODE_FOLDERS])
    arguments = parser.parse_args()
    paths = [path.resolve() for path in arguments.paths]
    files = [file for path in paths for file in ([path] if path.is_file() else path.rglob("*"))]
    native = [file for file in files if file.suffix in (".c", ".cpp", ".h", ".hpp")]
    python = [file for file in files if file.suffix == ".py"]
    if not native and not python:
        parser.error("found no C, C++ or Python file there")

    commands: list[Command] = []
    if native:
        commands.append([TOOLS / "clang-format", *(["-i"] if arguments.fix else ["--dry-run", "--Werror"]), *native])
    if python:
        commands.append([TOOLS / "ruff", "check", *(["--fix-only"] if arguments.fix else []), *python])
        commands.append([TOOLS / "ruff", "format", *([] if arguments.fix else ["--diff"]), *python])
    if not arguments.fix:
        commands += [[TOOLS / "mypy"]] if python else []
        commands += tidy_commands(native)

    # Formatters rewrite the same files, so they take turns.
    with ThreadPoolExecutor(1 if arguments.fix else len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    if failures:
        sys.exit(f"lint: {failures} of {len(commands)} checks failed")


if __name__ == "__main__":
    main()
