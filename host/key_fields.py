"""Keys as the fields of requests and replies."""

import re
from dataclasses import dataclass

from monpro.algorithms import algorithm_for, algorithm_of, each_algorithm
from monpro.algorithms.base import Fields, HostAlgorithm, secret_size
from monpro.errors import DeviceError, InputError
from monpro.keyfile.names import fold
from monpro.keyfile.numbers import ParsedKey
from monpro.link.message import encode_fields
from monpro.spec.algorithm import Algorithm
from monpro.spec.algorithms import ALGORITHMS

_FEW_SIZES = 3


@dataclass(frozen=True)
class KeyType:
    """`domain` is the code of the curve or group, or the key's bits, or has a secret key's size."""

    kind: int
    domain: int = 0

    @classmethod
    def of(cls, key: ParsedKey) -> "KeyType":
        algorithm = algorithm_of(key)
        return cls(algorithm.row.kind, algorithm.describe(key).domain)

    @property
    def algorithm(self) -> str:
        """Raises for a type that only a newer device has."""
        name = ALGORITHMS[self.kind].key_name(self.domain) if self.kind in ALGORITHMS else None
        if name is None:
            raise DeviceError("the device has a kind of key that this version of monpro does not know")
        return name

    @property
    def secret_size(self) -> int:
        """In bytes, of a secret key."""
        return secret_size(self.domain)

    @property
    def row(self) -> Algorithm:
        return ALGORITHMS[self.kind]

    @property
    def host(self) -> HostAlgorithm:
        return algorithm_for(self.kind)


def type_to_generate(name: str, size: int | None = None) -> KeyType:
    key_type = _type_named(name, [algorithm for algorithm in each_algorithm() if algorithm.row.can_generate])
    if key_type.row.sizes and key_type.domain not in (sizes := key_type.row.sizes)[::2]:
        raise InputError(f"a new {key_type.row.title} key has an even number of bits from {sizes[0]} to {sizes[-1]}")
    return key_type if size is None else secret_type(name, size)


def type_to_unwrap(name: str, size: int | None = None) -> KeyType:
    """Its domain is 0 for a family's name, and a secret key's size is 0 unless the name or `size` gives it."""
    if size is not None:
        return secret_type(name, size)
    family = next((row for row in ALGORITHMS.values() if fold(row.name) == fold(str(name))), None)
    if family and (not family.is_secret or all(secret_size(domain) == domain for domain in family.domains)):
        return KeyType(family.kind)
    key_type = _type_named(name, each_algorithm())
    has_many_sizes = key_type.row.is_secret and len(secret_types(name)) > 1
    return KeyType(key_type.kind, key_type.domain - key_type.secret_size) if has_many_sizes else key_type


def secret_types(name: str) -> dict[int, KeyType]:
    """Those of that name, by their sizes. "aes" stands for all three."""
    rows, folded = [row for row in ALGORITHMS.values() if row.is_secret], fold(str(name))
    types = [KeyType(row.kind, domain) for row in rows for domain in row.domains]
    found = [each for each in types if fold(each.algorithm) == folded]
    found = found or [each for each in types if each.row.name == folded and each.domain == each.secret_size]
    if not found:
        names = ", ".join(known for row in rows for known in row.key_names)
        raise InputError(f"{name!r:.80} is no algorithm of secret keys: use one of {names}")
    return {each.secret_size: each for each in sorted(found, key=lambda each: each.secret_size)}


def secret_rule(name: str) -> str:
    """Says which sizes such a key has, without the unit."""
    sizes = list(secret_types(name))
    choice = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > _FEW_SIZES else " or ".join(map(str, sizes))
    return f"{'a' if name[0].isdigit() else 'an'} {name.upper()} key has {choice}"


def secret_type(name: str, size: int) -> KeyType:
    if not isinstance(size, int) or size not in (types := secret_types(name)):
        raise InputError(f"{secret_rule(name)} bytes, not {size!r}", "unsupported_size")
    return types[size]


def _type_named(name: str, algorithms: list[HostAlgorithm]) -> KeyType:
    name = name if isinstance(name, str) else repr(name)
    for algorithm in algorithms:
        if not (row := algorithm.row).sizes:
            if (domain := algorithm.domain_named(name)) is not None:
                return KeyType(row.kind, domain)
        elif sized := re.fullmatch(rf"{row.name}:?([0-9]{{1,9}})", fold(name)):
            return KeyType(row.kind, int(sized[1]))
    names = ", ".join(known for algorithm in algorithms for known in algorithm.row.key_names)
    raise InputError(f"unsupported algorithm {name!r}: use one of {names}")


def load_fields(key: ParsedKey) -> Fields:
    """Those of `load_key`, but for the name and the policy."""
    algorithm = algorithm_of(key)
    row, description, parts = algorithm.row, algorithm.describe(key), algorithm.parts_of(key)
    fields = (*row.public, *row.secret)[: len(parts)]
    encoded = encode_fields(fields, {field.name: part for field, part in zip(fields, parts, strict=True)})
    return {"kind": row.kind, "domain": description.domain, "note": description.note, "parts": encoded}
