"""ECDSA and ECDH in PKCS #11."""

import hashlib

from asn1crypto import core

from monpro.algorithms.ec import EcPrivate, EcPublic, points
from monpro.key import Key
from monpro.pkcs11.attributes import Attributes, string
from monpro.pkcs11.constants import CKA, CKF, CKK, CKM, CKR
from monpro.pkcs11.key_types import SIGNS, Offer, TokenKeys, integer, unwrapped
from monpro.pkcs11.mechanisms import SIGNING_HASHES, no_parameter
from monpro.pkcs11.operations import Operation, Signature
from monpro.pkcs11.protocol import Mechanism
from monpro.pkcs11.refusals import require
from monpro.spec import wire
from monpro.spec.domains import CURVES, Curve

_CURVES = {core.ObjectIdentifier(curve.oid).dump(): curve for curve in CURVES}
_HASH_OF_SIZE = {hashlib.new(name).digest_size: name for name in SIGNING_HASHES}
_OFFERS: dict[int, Offer] = {
    CKM.ECDSA: Offer(SIGNS),
    CKM.ECDH1_DERIVE: Offer(CKF.DERIVE),
    **{CKM[f"ECDSA_{name.upper()}"]: Offer(SIGNS, name) for name in SIGNING_HASHES},
}


class _EcKeys(TokenKeys):
    key_type, generator, offers = CKK.EC, CKM.EC_KEY_PAIR_GEN, _OFFERS
    bits = (min(curve.field_bits for curve in CURVES), max(curve.field_bits for curve in CURVES))
    flags = CKF.HW | CKF.EC_F_P | CKF.EC_F_2M | CKF.EC_OID | CKF.EC_UNCOMPRESS

    def describe(self, key: EcPublic) -> Attributes:
        curve, point = core.ObjectIdentifier(key.curve.oid), core.OctetString(key.point)
        return {CKA.EC_PARAMS: curve.dump(), CKA.EC_POINT: point.dump()}

    def name_to_generate(self, template: Attributes) -> str:
        return _curve(template).name

    def name_to_unwrap(self, template: Attributes) -> str:
        return _curve(template).name if CKA.EC_PARAMS in template else "ec"

    def private_key(self, template: Attributes) -> EcPrivate:
        return EcPrivate(_curve(template), integer(template, CKA.VALUE))

    def key_at(self, point: bytes, domain: Attributes) -> EcPublic:
        curve = _curve(domain)
        return points.from_encoding(curve, unwrapped(point, 1 + curve.field_bytes, 1 + 2 * curve.field_bytes))

    def start(self, key: Key, public: EcPublic, mechanism: Mechanism, use: CKF) -> Operation:
        no_parameter(mechanism)
        return _Ecdsa(key, public, _OFFERS[mechanism.type].hash)


KEY_TYPE = _EcKeys()


class _Ecdsa(Signature):
    def __init__(self, key: Key, public: EcPublic, hash_name: str | None) -> None:
        super().__init__(key, 2 * public.curve.order_bytes, hash_name)
        self._order_bits = public.curve.order.bit_length()

    def _sign(self, last: bytes) -> bytes:
        return self._key.sign_digest(*self._digest(last), raw=True)

    def _verify(self, last: bytes, signature: bytes) -> None:
        self._key.verify_digest(signature, *self._digest(last), raw=True)

    def _digest(self, last: bytes) -> tuple[bytes, str]:
        """The device takes digests of its hashes' sizes. Any other goes as 64 bytes that stand for the same number."""
        digest, bits = self._input(last), 8 * wire.DIGEST_BYTES
        require(digest, CKR.DATA_LEN_RANGE)
        if len(digest) not in _HASH_OF_SIZE:
            number = int.from_bytes(digest) >> max(0, 8 * len(digest) - self._order_bits)
            require(number.bit_length() <= bits, CKR.DATA_LEN_RANGE)
            digest = (number << max(0, bits - self._order_bits)).to_bytes(wire.DIGEST_BYTES)
        return digest, _HASH_OF_SIZE[len(digest)]


def _curve(template: Attributes) -> Curve:
    require(string(template, CKA.EC_PARAMS) in _CURVES, CKR.CURVE_NOT_SUPPORTED)
    return _CURVES[string(template, CKA.EC_PARAMS)]
