"""Keeps the loader from mixing the symbols of a bundled library with those of another copy in the same process."""

from __future__ import annotations

import struct
from collections.abc import Iterator

# Section types and symbol bindings, from elf.h.
DYNAMIC_SYMBOLS, VERSIONS_DEFINED, VERSIONS_NEEDED = 11, 0x6FFFFFFD, 0x6FFFFFFE
WEAK, UNIQUE = 2, 10
SYMBOL_SIZE = 24

# Of libraries that have state of their own, and that many programs link too. Not libgcc: a process has one unwinder.
PRIVATE_VERSIONS = (b"GLIBCXX_", b"CXXABI_", b"OPENSSL_", b"CURL_")


def word(image: bytearray, at: int) -> int:
    return int.from_bytes(image[at : at + 4], "little")


def chain(image: bytearray, at: int, next_field: int) -> Iterator[int]:
    yield at
    while step := word(image, at + next_field):
        at += step
        yield at


def elf_hash(name: bytes) -> int:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value & 0xF0000000) >> 24) & 0x0FFFFFFF
    return value


def rename_version(image: bytearray, name_at: int, hash_at: int) -> None:
    """To lower case, which takes no more room. A reference binds only to a symbol of the version that it names."""
    name = bytes(image[name_at : image.index(0, name_at)])
    if name.upper().startswith(PRIVATE_VERSIONS):
        image[name_at : name_at + len(name)] = name.lower()
        struct.pack_into("<I", image, hash_at, elf_hash(name.lower()))


def isolate_symbols(image: bytearray) -> None:
    """Of a 64-bit, little-endian ELF file. It must be done to every file of the bundle."""
    (table,) = struct.unpack_from("<Q", image, 0x28)
    entry_size, count = struct.unpack_from("<HH", image, 0x3A)
    sections = [struct.unpack_from("<4xI16xQQI", image, table + index * entry_size) for index in range(count)]
    for kind, start, size, link in sections:
        if kind == DYNAMIC_SYMBOLS:
            # A unique symbol is shared by name among all libraries, whatever their versions and scopes.
            for info in range(start + 4, start + size, SYMBOL_SIZE):
                if image[info] >> 4 == UNIQUE:
                    image[info] = WEAK << 4 | image[info] & 0xF
        elif kind == VERSIONS_DEFINED:
            for version in chain(image, start, 16):
                rename_version(image, sections[link][1] + word(image, version + word(image, version + 12)), version + 8)
        elif kind == VERSIONS_NEEDED:
            for library in chain(image, start, 12):
                for version in chain(image, library + word(image, library + 8), 12):
                    rename_version(image, sections[link][1] + word(image, version + 8), version)
