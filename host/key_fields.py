"""Keys as the fields of requests and replies."""

import re
from dataclasses import dataclass

from monpro.algorithms import algorithm_for, algorithm_of, each_algorithm
from monpro.algorithms.base import Fields, HostAlgorithm
from monpro.errors import DeviceError, InputError
from monpro.keyfile.names import fold
from monpro.keyfile.numbers import ParsedKey
from monpro.link.message import encode_fields
from monpro.spec.algorithm import Algorithm
from monpro.spec.algorithms import ALGORITHMS


@dataclass(frozen=True)
class KeyType:
    """`domain` is the code of the curve or group, or the key's bits."""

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
    def row(self) -> Algorithm:
        return ALGORITHMS[self.kind]

    @property
    def host(self) -> HostAlgorithm:
        return algorithm_for(self.kind)


def type_to_generate(name: str) -> KeyType:
    name = name if isinstance(name, str) else repr(name)
    algorithms = [algorithm for algorithm in each_algorithm() if algorithm.row.can_generate]
    for algorithm in algorithms:
        if not (row := algorithm.row).sizes:
            if (domain := algorithm.domain_named(name)) is not None:
                return KeyType(row.kind, domain)
        elif sized := re.fullmatch(rf"{row.name}:?([0-9]{{1,9}})", fold(name)):
            if int(sized[1]) not in row.sizes[::2]:
                bounds = f"from {row.sizes[0]} to {row.sizes[-1]}"
                raise InputError(f"a new {row.title} key has an even number of bits {bounds}")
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
