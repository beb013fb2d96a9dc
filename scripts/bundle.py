"""Makes build/package: the installed tree, with every library that it needs, so that it works wherever it is put.

The libraries get names of their own. The loader takes two libraries of one name for the same, and a Python process
already has a libstdc++, an OpenSSL and perhaps a libarrow, of other releases.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from elf_symbols import isolate_symbols

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
TREE = BUILD / "package"
TOOLCHAIN = (ROOT / ".deps").resolve() / "build"
LIBRARIES = TOOLCHAIN / "lib"
SCRIPTS = [ROOT / "scripts/bundle.py", ROOT / "scripts/elf_symbols.py"]
PRIVATE = "lib/hoodlet"
LICENSES = "share/doc/hoodlet/third-party"

# These are opened by name while the program runs, so they keep their names.
LOADED_LATER = ("libduckdb.so", "libmicrohttpd.so.12", "sasl2/libgssapiv2.so")
AUTHORITIES = "ssl/cacert.pem"
TERMINALS = ("alacritty", "dumb", "foot", "linux", "putty", "rxvt", "screen", "tmux", "vt100", "vt220", "xterm")
# In place of the toolchain's folder, where some libraries look for settings and plug-ins. On another machine, anybody
# might be able to make that one.
NEUTRAL_PREFIX = b"/opt/hoodlet"


def tool(name: str, *arguments: str | Path) -> str:
    return subprocess.run([TOOLCHAIN / "bin" / name, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def needed_by(binary: Path) -> list[str]:
    """All but glibc's, which the toolchain keeps elsewhere."""
    return [name for name in tool("patchelf", "--print-needed", binary).split() if (LIBRARIES / name).exists()]


def private_name(name: str) -> str:
    return name if name in LOADED_LATER else name.replace(".so", "-hoodlet.so", 1)


def forget_toolchain(image: bytearray) -> None:
    prefix = os.fsencode(TOOLCHAIN)
    for text in list(re.finditer(re.escape(prefix) + b"[^\0]*", image)):
        image[text.start() : text.end()] = text[0].replace(prefix, NEUTRAL_PREFIX).ljust(len(text[0]), b"\0")


def relocate(source: Path, target: Path, tree: Path, *edits: str) -> None:
    """Copies a binary, so that it finds the private libraries of `tree`."""
    renames = [word for name in needed_by(source) for word in ("--replace-needed", name, private_name(name))]
    run_path = f"$ORIGIN/{os.path.relpath(tree / PRIVATE, target.parent)}"
    target.parent.mkdir(parents=True, exist_ok=True)
    tool("x86_64-conda-linux-gnu-strip", "--strip-unneeded", "-o", target, source)
    tool("patchelf", *renames, *edits, "--force-rpath", "--set-rpath", run_path, target)
    image = bytearray(target.read_bytes())
    isolate_symbols(image)
    forget_toolchain(image)
    target.write_bytes(image)
    target.chmod(0o755)


def find_libraries(binaries: list[Path]) -> list[str]:
    names = [*LOADED_LATER, *sorted({name for binary in binaries for name in needed_by(binary)})]
    for name in names:
        names += [other for other in needed_by(LIBRARIES / name) if other not in names]
    return names


def copy_licenses(files: set[str], folder: Path) -> None:
    """Of each conda package that one of `files` came from."""
    folder.mkdir(parents=True)
    lines = ["Hoodlet ships these packages from conda-forge, where their recipes name their sources.", ""]
    for record in sorted(TOOLCHAIN.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if files.isdisjoint(package["files"]):
            continue
        lines.append(f"{package['name']} {package['version']}: {package['license']}")
        texts = Path(package["extracted_package_dir"], "info/licenses")
        installed = [TOOLCHAIN / name for name in package["files"] if name.startswith("share/licenses/")]
        if texts.is_dir() or not installed:
            shutil.copytree(texts, folder / package["name"])
        for text in installed:
            (folder / package["name"]).mkdir(exist_ok=True)
            shutil.copy(text, folder / package["name"])
    (folder / "README").write_text("\n".join(lines) + "\n")


def third_party_tree(binaries: list[Path]) -> Path:
    """Made again only when the packages or the scripts change."""
    packages = sorted(record.name for record in TOOLCHAIN.glob("conda-meta/*.json"))
    recipe = repr((packages, list(map(needed_by, binaries)), [script.read_text() for script in SCRIPTS]))
    tree = BUILD / "third-party" / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    if tree.exists():
        return tree
    shutil.rmtree(tree.parent, ignore_errors=True)
    draft = tree.with_name("draft")
    names = find_libraries(binaries)

    def copy(name: str) -> None:
        target = draft / PRIVATE / private_name(name)
        relocate(LIBRARIES / name, target, draft, "--set-soname", target.name)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(copy, names))
    shutil.copy(TOOLCHAIN / AUTHORITIES, draft / PRIVATE)
    for description in TOOLCHAIN.glob("share/terminfo/*/*"):
        if description.name.startswith(TERMINALS) and bytes(TOOLCHAIN) not in description.read_bytes():
            folder = draft / PRIVATE / "terminfo" / description.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(description, folder)
    sources = {str((LIBRARIES / name).resolve().relative_to(TOOLCHAIN)) for name in names}
    copy_licenses({*sources, AUTHORITIES}, draft / LICENSES)
    return draft.rename(tree)


def is_current(binaries: list[Path]) -> bool:
    """So that `sudo make install` leaves nothing of root's here."""
    sources = [*binaries, *SCRIPTS, TOOLCHAIN / "conda-meta", *ROOT.glob("include/**/*"), *ROOT.glob("cmake/*")]
    return TREE.exists() and all(source.stat().st_mtime < TREE.stat().st_mtime for source in sources)


def main() -> None:
    # So that the package can be imported from the checkout.
    link = ROOT / "python/hoodlet/_bundle"
    if not link.is_symlink():
        link.symlink_to(os.path.relpath(TREE, link.parent))
    own = {BUILD / "hoodlet": "bin/hoodlet", BUILD / "libhoodlet.so.0": "lib/libhoodlet.so.0"}
    if is_current(list(own)):
        return
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        draft = Path(scratch, "package")
        tool("cmake", "--install", BUILD, "--prefix", draft)
        for source, name in own.items():
            relocate(source, draft / name, draft)
        shutil.copytree(third_party_tree(list(own)), draft, copy_function=os.link, dirs_exist_ok=True)
        shutil.rmtree(TREE, ignore_errors=True)
        draft.rename(TREE)
        TREE.touch()


if __name__ == "__main__":
    main()
