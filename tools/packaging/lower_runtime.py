"""usage: lower_runtime.py SUPPLEMENT FILE...

Makes ELF files load with GCC 12's C++ runtime. Each need for a newer version of it becomes one for its first
version, which the unversioned symbols of the library SUPPLEMENT meet.
"""

import struct
import subprocess
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

NEWEST = {"GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13)}


def is_too_new(version: str) -> bool:
    family, _, number = version.partition("_")
    return family in NEWEST and number[0].isdigit() and tuple(map(int, number.split("."))) > NEWEST[family]


def defined_symbols(path: Path) -> set[str]:
    with path.open("rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".dynsym").iter_symbols()
        return {symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF"}


def lower(path: Path, supplied: set[str]) -> bool:
    """Returns whether it changed the file."""
    data = bytearray(path.read_bytes())
    if not data.startswith(b"\x7fELF"):
        return False
    lowered = set()
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        needs = elf.get_section_by_name(".gnu.version_r")
        if needs is None:
            return False
        library_offset = needs["sh_offset"]
        for library, iterator in needs.iter_versions():
            versions = list(iterator)
            offset = library_offset + library["vn_aux"]
            for version in versions:
                if is_too_new(version.name):
                    old = next(other for other in versions if not is_too_new(other.name))
                    # Elf64_Vernaux starts with the name's hash, flags, an index and the name's offset.
                    struct.pack_into(
                        "<IHHI", data, offset, old["vna_hash"], 0, version["vna_other"], old["vna_name"]
                    )
                    lowered.add(version["vna_other"])
                offset += version["vna_next"]
            library_offset += library["vn_next"]
        if not lowered:
            return False
        indices = elf.get_section_by_name(".gnu.version").iter_symbols()
        if missing := {symbol.name for symbol in indices if symbol["ndx"] in lowered} - supplied:
            sys.exit(f"{path.name} also needs {', '.join(sorted(missing))}; add that to newer_runtime.cpp")
    path.write_bytes(data)
    return True


if __name__ == "__main__":
    supplement, *files = map(Path, sys.argv[1:])
    symbols = defined_symbols(supplement)
    for file in files:
        if lower(file, symbols):
            subprocess.run(["patchelf", "--add-needed", supplement.name, file], check=True)
