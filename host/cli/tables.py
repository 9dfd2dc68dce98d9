"""Lists on standard output."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any


def print_json(items: Iterable[Any]) -> None:
    print(json.dumps(list(items), default=asdict, indent=2))


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
