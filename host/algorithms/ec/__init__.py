"""Keys on the Weierstrass curves, for ECDSA and ECDH."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from monpro.algorithms.base import Description, HostAlgorithm, Options, Plan, choose_hash, hash_code
from monpro.arguments import as_natural, big_endian
from monpro.errors import InputError
from monpro.keyfile.names import find_curve
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.spec.algorithms import ec
from monpro.spec.domains import CURVES, Curve

if TYPE_CHECKING:
    from monpro.key import Key

SSH_HASHES = {"P-256": "sha256", "P-384": "sha384", "P-521": "sha512"}
_CURVES = {curve.code: curve for curve in CURVES}


@dataclass(frozen=True)
class EcPublic(PublicKey):
    """`point` is in SEC 1 form, of the right length: uncompressed, or on a binary curve possibly compressed."""

    curve: Curve
    point: bytes


@dataclass(frozen=True)
class EcPrivate(PrivateKey):
    """`point` is the public point that the file states, if any, for the device to check."""

    curve: Curve
    scalar: int = field(repr=False)
    point: bytes = field(default=b"", compare=False)


class _Ec(HostAlgorithm):
    row = ec.ALGORITHM
    classes = (EcPublic, EcPrivate)

    def domain_named(self, name: str) -> int | None:
        with suppress(InputError):
            return find_curve(name).code
        return None

    def describe(self, key: EcPublic | EcPrivate) -> Description:
        return Description(key.curve.code)

    def parts_of(self, key: EcPublic | EcPrivate) -> list[bytes]:
        if isinstance(key, EcPublic):
            return [key.point]
        return [key.point, big_endian(as_natural(key.scalar, "the private key"), key.curve.order_bytes)]

    def public_from(self, description: Description, parts: Sequence[bytes]) -> EcPublic:
        return EcPublic(_CURVES[description.domain], *parts)

    def private_from(self, public: EcPublic, secret_parts: Sequence[bytes]) -> EcPrivate:
        return EcPrivate(public.curve, int.from_bytes(secret_parts[0]), public.point)

    def plan_signature(self, key: Description, options: Options, *, signs: bool) -> Plan:
        self.refuse_others_options(key, options, "raw")
        name = choose_hash(options.hash)
        if options.raw:
            return Plan({"hash": hash_code(name)}, name)
        from monpro.algorithms.ec.signatures import to_der, to_fixed_width

        return Plan({"hash": hash_code(name)}, name, to_der, partial(to_fixed_width, _CURVES[key.domain].order_bytes))

    def sign_for_ssh(self, key: "Key", key_type: bytes, data: bytes, flags: int) -> tuple[bytes, bytes]:
        from monpro.ssh_agent.encoding import mpint

        both = key.sign(data, SSH_HASHES[key.algorithm], raw=True)
        return key_type, mpint(both[: len(both) // 2]) + mpint(both[len(both) // 2 :])


ALGORITHM = _Ec()
