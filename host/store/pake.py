"""The prover's side of SPAKE2+ (RFC 9383), with P-256, SHA-256, HKDF and HMAC."""

import hashlib
import hmac
import secrets
from typing import NamedTuple

from Cryptodome.PublicKey.ECC import EccPoint
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from monpro.spec.domains import CURVES
from monpro.spec.store_texts import PAKE_M, PAKE_N, PAKE_W0, PAKE_W1

_CURVE = next(curve for curve in CURVES if curve.name == "P-256")
_BYTES = 32


class Agreement(NamedTuple):
    """`shared` counts only once the verifier has sent its confirmation."""

    own_confirmation: bytes
    verifiers_confirmation: bytes
    shared: bytes


def scalars_of(secret: bytes) -> tuple[int, int]:
    """w0 and w1, from a stretched password."""
    w0, w1 = (int.from_bytes(hmac.digest(secret, purpose, "sha512")) % _CURVE.order for purpose in (PAKE_W0, PAKE_W1))
    return w0, w1


class Prover:
    """`names` are the context, the prover's identity and the verifier's. `x` is random unless it is given."""

    def __init__(self, scalars: tuple[int, int], names: tuple[bytes, bytes, bytes], x: int | None = None) -> None:
        (self._w0, self._w1), self._names = scalars, names
        self._x = 1 + secrets.randbelow(_CURVE.order - 1) if x is None else x
        self.share = _encode(EccPoint(_CURVE.x, _CURVE.y) * self._x + _decode(PAKE_M) * self._w0)

    def agree(self, verifiers_share: bytes) -> Agreement | None:
        """Sections 3.3 and 3.4. None if the share is no point of the curve."""
        try:
            unmasked = _decode(verifiers_share) + -(_decode(PAKE_N) * self._w0)
        except ValueError:
            return None
        points = (self.share, verifiers_share, _encode(unmasked * self._x), _encode(unmasked * self._w1))
        parts = (*self._names, PAKE_M, PAKE_N, *points, self._w0.to_bytes(_BYTES))
        main_key = hashlib.sha256(b"".join(len(part).to_bytes(8, "little") + part for part in parts)).digest()
        keys = HKDF(SHA256(), 2 * _BYTES, None, b"ConfirmationKeys").derive(main_key)
        return Agreement(
            hmac.digest(keys[:_BYTES], verifiers_share, "sha256"),
            hmac.digest(keys[_BYTES:], self.share, "sha256"),
            HKDF(SHA256(), _BYTES, None, b"SharedKey").derive(main_key),
        )


def _decode(encoded: bytes) -> EccPoint:
    point = EccPoint(int.from_bytes(encoded[1 : 1 + _BYTES]), int.from_bytes(encoded[1 + _BYTES :]))
    if _encode(point) != encoded or point.is_point_at_infinity():
        raise ValueError("not a point")
    return point


def _encode(point: EccPoint) -> bytes:
    return b"\4" + b"".join(int(coordinate).to_bytes(_BYTES) for coordinate in point.xy)
