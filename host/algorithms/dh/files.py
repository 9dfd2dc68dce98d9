"""Diffie-Hellman's keys in the forms of PKCS #3 and of X9.42."""

from asn1crypto import core

from monpro.algorithms.dh import DhPrivate, DhPublic
from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.forms import KeyFiles
from monpro.spec.domains import GROUPS, Group

_PKCS3, _X942 = "1.2.840.113549.1.3.1", "1.2.840.10046.2.1"


class _DhFiles(KeyFiles):
    title = "Diffie-Hellman"
    oids = (_PKCS3, _X942)

    def read_public(self, identifier: bytes, content: bytes) -> DhPublic:
        return DhPublic(_group(*ber.algorithm(identifier)), ber.unsigned(content), identifier)

    def read_private(self, identifier: bytes, content: bytes, stated_public: bytes) -> DhPrivate:
        return DhPrivate(_group(*ber.algorithm(identifier)), ber.unsigned(content), identifier)

    def identifier(self, key: DhPublic) -> bytes:
        return key.identifier or ber.sequence(_PKCS3, ber.sequence(key.group.prime, key.group.generator))

    def public_content(self, key: DhPublic) -> bytes:
        return bytes(core.Integer(key.value).dump())

    def private_content(self, key: DhPrivate) -> bytes:
        return bytes(core.Integer(key.exponent).dump())


FILES = _DhFiles()


def is_x942(identifier: bytes) -> bool:
    return bool(identifier) and ber.algorithm(identifier)[0] == _X942


def x942_identifier(group: Group) -> bytes:
    return ber.sequence(_X942, ber.sequence(group.prime, group.generator, group.prime // 2))


def _group(oid: str, parameters: bytes) -> Group:
    prime, generator, *rest = ber.members(parameters)
    groups = {(group.prime, group.generator): group for group in GROUPS}
    group = groups.get((ber.unsigned(prime), ber.unsigned(generator)))
    if group is None:
        size, known = ber.unsigned(prime).bit_length(), ", ".join(group.name for group in GROUPS)
        raise InputError(f"unsupported Diffie-Hellman group of {size} bits: use one of {known}")
    if oid == _X942 and ber.unsigned(rest[0]) != group.prime // 2:
        raise InputError(f"the key file is damaged: the order that it states is not that of {group.name}")
    return group
