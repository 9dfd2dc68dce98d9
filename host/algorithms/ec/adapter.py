"""An elliptic-curve key on the device as a key of `cryptography`."""

from typing import Any

from cryptography.hazmat.primitives.asymmetric import ec

from monpro.adapter import OnDevice, Unsupported, digest_for
from monpro.algorithms.ec import EcPublic
from monpro.key import Key
from monpro.keyfile.objects import curve_object


def adapt(key: Key, public: EcPublic) -> ec.EllipticCurvePrivateKey:
    return _EcKey(key, ec.EllipticCurvePublicKey.from_encoded_point(curve_object(public.curve), public.point))


class _EcKey(OnDevice, ec.EllipticCurvePrivateKey):
    def __init__(self, key: Key, public: ec.EllipticCurvePublicKey) -> None:
        super().__init__(key)
        self._public = public

    @property
    def curve(self) -> ec.EllipticCurve:
        return self._public.curve

    @property
    def key_size(self) -> int:
        return self._public.key_size

    def public_key(self) -> ec.EllipticCurvePublicKey:
        return self._public

    def sign(self, data: Any, signature_algorithm: ec.EllipticCurveSignatureAlgorithm) -> bytes:
        if not isinstance(signature_algorithm, ec.ECDSA):
            raise Unsupported("an elliptic-curve key signs only with ECDSA")
        return self._key.sign_digest(*digest_for(data, signature_algorithm.algorithm))

    def exchange(self, algorithm: ec.ECDH, peer_public_key: ec.EllipticCurvePublicKey) -> bytes:
        if not isinstance(algorithm, ec.ECDH):
            raise Unsupported("an elliptic-curve key agrees secrets only by ECDH")
        return self._key.exchange(peer_public_key)
