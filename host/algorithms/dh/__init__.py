"""Diffie-Hellman's keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from monpro.algorithms.base import Description, HostAlgorithm
from monpro.arguments import as_natural, big_endian
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.spec.algorithms import dh
from monpro.spec.domains import GROUPS, Group

_GROUPS = {group.code: group for group in GROUPS}


@dataclass(frozen=True)
class DhPublic(PublicKey):
    """`identifier` is the AlgorithmIdentifier of the key's file, if any: OpenSSL keeps X9.42 keys apart by it."""

    group: Group
    value: int
    identifier: bytes = field(default=b"", compare=False, repr=False)


@dataclass(frozen=True)
class DhPrivate(PrivateKey):
    group: Group
    exponent: int = field(repr=False)
    identifier: bytes = field(default=b"", compare=False, repr=False)


class _Dh(HostAlgorithm):
    row = dh.ALGORITHM
    classes = (DhPublic, DhPrivate)

    def describe(self, key: DhPublic | DhPrivate) -> Description:
        from monpro.algorithms.dh.files import is_x942

        return Description(key.group.code, self.row.pack_note(is_x942=is_x942(key.identifier)), key.identifier)

    def parts_of(self, key: DhPublic | DhPrivate) -> list[bytes]:
        if isinstance(key, DhPublic):
            return [big_endian(as_natural(key.value, "the Diffie-Hellman value"))]
        words = (as_natural(key.exponent, "the private key").bit_length() + 63) // 64
        return [b"", big_endian(key.exponent, 8 * max(4, words))]

    def public_from(self, description: Description, parts: Sequence[bytes]) -> DhPublic:
        from monpro.algorithms.dh.files import x942_identifier

        group, identifier = _GROUPS[description.domain], description.remark
        if not identifier and self.row.unpack_note(description.note)["is_x942"]:
            identifier = x942_identifier(group)
        return DhPublic(group, int.from_bytes(parts[0]), identifier)


ALGORITHM = _Dh()
