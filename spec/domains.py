"""The elliptic curves and Diffie-Hellman groups, read from `curves.toml` and `groups.toml`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True)
class Curve:
    """A Weierstrass curve with its base point (x, y). Bit i of a binary field's element is the coefficient of x^i."""

    name: str
    code: int
    aliases: tuple[str, ...]
    oid: str
    field: Literal["prime", "binary"]
    modulus: int
    a: int
    b: int
    x: int
    y: int
    order: int
    cofactor: int

    @property
    def field_bits(self) -> int:
        return self.modulus.bit_length() - (self.field == "binary")

    @property
    def field_bytes(self) -> int:
        return (self.field_bits + 7) // 8

    @property
    def order_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8


@dataclass(frozen=True)
class Group:
    """The squares modulo a safe prime."""

    name: str
    code: int
    generator: int
    prime: int

    @property
    def prime_bytes(self) -> int:
        return (self.prime.bit_length() + 7) // 8


def _rows(table: str, *hexadecimal: str) -> list[dict[str, Any]]:
    rows = tomllib.loads(Path(__file__).with_name(f"{table}s.toml").read_text())[table]
    return [row | {column: int("".join(row[column].split()), 16) for column in hexadecimal} for row in rows]


def _curve(aliases: list[str], **columns: Any) -> Curve:
    return Curve(aliases=tuple(aliases), **columns)


CURVES = tuple(_curve(**row) for row in _rows("curve", "modulus", "a", "b", "x", "y", "order"))
X25519_PRIME = 2**255 - 19
X25519_A = 486662
X25519_BASE_U = 9
GROUPS = tuple(Group(**row) for row in _rows("group", "prime"))
