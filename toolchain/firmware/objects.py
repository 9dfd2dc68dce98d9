"""Keeps the firmware's object files in the cache, so that a change compiles only the sources that it reaches."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from monpro.toolchain.cache import cached

_DIRECTIVE = re.compile(r'(?m)^\s*#\s*include\b\s*(?:["<](.+?)[">])?')


def included_files(source: Path, folders: Sequence[Path]) -> list[Path] | None:
    """`source`, and all in `folders` or beside it that it may include, whatever the macros' values are.

    None if a macro names a file.
    """
    files = [source]
    for file in files:
        for name in _DIRECTIVE.findall(file.read_text()):
            if not name:
                return None
            for candidate in (folder / name for folder in (file.parent, *folders)):
                if candidate.is_file() and candidate.resolve() not in files:
                    files.append(candidate.resolve())
    return files


def cached_object(
    source: Path, folders: Sequence[Path], settings: Sequence[str], fresh: Path, compile_to: Callable[[Path], None]
) -> Path:
    """The object file, named like `fresh`. It is made at `fresh` only if it cannot be kept.

    `settings` must name all else that it depends on: the compiler, and the flags other than the include `folders`.
    """
    files = included_files(source, folders)
    if files is None:
        compile_to(fresh)
        return fresh
    name = "object" + "".join(fresh.suffixes)
    return cached("firmware-objects", [*settings, name, *files], lambda entry: compile_to(entry / name)) / name
