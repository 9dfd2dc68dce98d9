"""Checks that the includes of drivers/ and firmware/ point one way. docs/architecture.md has the layers."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
# From the bottom up. A file may include its own folder's headers and those of the layers below. "firmware" is what lies
# directly in that folder.
LAYERS = (
    ("drivers",),
    ("firmware",),
    ("firmware/hash",),
    ("firmware/random",),
    ("firmware/arithmetic",),
    ("firmware/algorithms",),
    ("firmware/sealing",),
    ("firmware/keys", "firmware/link"),
    ("firmware/store",),
    ("firmware/service", "firmware/library"),
    ("firmware/ports",),
)
_LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def _part_of(file: Path) -> str:
    return "/".join(file.parent.parts[: 2 if file.parts[0] == "firmware" else 1])


def _includes(root: Path) -> Iterator[tuple[Path, Path]]:
    """Generated headers are not in the tree, and any layer may use them."""
    for source in sorted(path for name in ("drivers", "firmware") for path in (root / name).rglob("*.[chS]")):
        for name in re.findall(r'(?m)^\s*#\s*include\s*["<](.+?)[">]', source.read_text()):
            places = (folder / name for folder in (source.parent, root / "firmware", root / "drivers"))
            if header := next((place for place in places if place.is_file()), None):
                yield source.relative_to(root), header.resolve().relative_to(root.resolve())


def breaches(root: Path = ROOT) -> Iterator[str]:
    """A source and its header count as one module, and no modules may include each other in a circle."""
    modules: TopologicalSorter[Path] = TopologicalSorter()
    for source, header in _includes(root):
        user, used = _part_of(source), _part_of(header)
        if unknown := {user, used} - _LEVELS.keys():
            yield f"{min(unknown)} is in no layer"
        elif user != used and _LEVELS[used] >= _LEVELS[user]:
            yield f"{source} includes {header}, which is not in a lower layer"
        if source.with_suffix("") != header.with_suffix(""):
            modules.add(source.with_suffix(""), header.with_suffix(""))
    try:
        modules.prepare()
    except CycleError as error:
        yield f"these include each other: {', '.join(sorted(set(map(str, error.args[1]))))}"


if __name__ == "__main__":
    sys.exit("\n".join(breaches()) or 0)
