"""The table of mechanisms, and their parameters."""

import struct
from dataclasses import dataclass

from monpro.pkcs11.constants import CKD_NULL, CKF, CKK, CKM, CKR, CKZ_DATA_SPECIFIED
from monpro.pkcs11.material import RSA_BITS
from monpro.pkcs11.protocol import Mechanism, pack
from monpro.pkcs11.refusals import Refusal, require
from monpro.spec.domains import CURVES

HASHES: dict[int, str] = {
    CKM.SHA_1: "sha1",
    CKM.SHA224: "sha224",
    CKM.SHA256: "sha256",
    CKM.SHA384: "sha384",
    CKM.SHA512: "sha512",
    CKM.SHA512_224: "sha512_224",
    CKM.SHA512_256: "sha512_256",
}
_MASK_HASHES = {1: "sha1", 2: "sha256", 3: "sha384", 4: "sha512", 5: "sha224"}
GENERATORS: dict[object, CKM] = {
    CKK.RSA: CKM.RSA_PKCS_KEY_PAIR_GEN,
    CKK.EC: CKM.EC_KEY_PAIR_GEN,
    CKK.EC_EDWARDS: CKM.EC_EDWARDS_KEY_PAIR_GEN,
    CKK.EC_MONTGOMERY: CKM.EC_MONTGOMERY_KEY_PAIR_GEN,
}
_CURVE_BITS = [curve.field_bits for curve in CURVES]
_CURVE_25519 = (255, 255, CKF.HW | CKF.EC_F_P | CKF.EC_OID | CKF.EC_CURVENAME)
_SIZES_AND_FLAGS = {
    CKK.RSA: (RSA_BITS[0], RSA_BITS[-1], CKF.HW),
    CKK.EC: (min(_CURVE_BITS), max(_CURVE_BITS), CKF.HW | CKF.EC_F_P | CKF.EC_F_2M | CKF.EC_OID | CKF.EC_UNCOMPRESS),
    CKK.EC_EDWARDS: _CURVE_25519,
    CKK.EC_MONTGOMERY: _CURVE_25519,
}


@dataclass(frozen=True)
class Row:
    uses: CKF
    key_types: tuple[CKK, ...] = ()
    hash: str | None = None
    """With which the daemon hashes the data first."""
    is_pss: bool = False

    @property
    def info(self) -> bytes:
        least, most, flags = _SIZES_AND_FLAGS[self.key_types[0]] if self.key_types else (0, 0, 0)
        return pack(least, most, self.uses | flags)


_SIGNS = CKF.SIGN | CKF.VERIFY
MECHANISMS: dict[int, Row] = {
    CKM.RSA_PKCS: Row(_SIGNS | CKF.DECRYPT, (CKK.RSA,)),
    CKM.RSA_PKCS_PSS: Row(_SIGNS, (CKK.RSA,), is_pss=True),
    CKM.RSA_PKCS_OAEP: Row(CKF.ENCRYPT | CKF.DECRYPT, (CKK.RSA,)),
    CKM.ECDSA: Row(_SIGNS, (CKK.EC,)),
    CKM.EDDSA: Row(_SIGNS, (CKK.EC_EDWARDS,)),
    CKM.ECDH1_DERIVE: Row(CKF.DERIVE, (CKK.EC, CKK.EC_MONTGOMERY)),
    **{GENERATORS[key_type]: Row(CKF.GENERATE_KEY_PAIR, (key_type,)) for key_type in _SIZES_AND_FLAGS},
    **{mechanism: Row(CKF.DIGEST, hash=name) for mechanism, name in HASHES.items()},
}
for _hash in _MASK_HASHES.values():
    MECHANISMS[CKM[f"{_hash.upper()}_RSA_PKCS"]] = Row(_SIGNS, (CKK.RSA,), _hash)
    MECHANISMS[CKM[f"{_hash.upper()}_RSA_PKCS_PSS"]] = Row(_SIGNS, (CKK.RSA,), _hash, is_pss=True)
    MECHANISMS[CKM[f"ECDSA_{_hash.upper()}"]] = Row(_SIGNS, (CKK.EC,), _hash)


@dataclass(frozen=True)
class Padding:
    hash: str
    mask_hash: str
    salt_size: int = 0
    label: bytes = b""


def row_for(mechanism: Mechanism, use: CKF) -> Row:
    row = MECHANISMS.get(mechanism.type)
    if row is None or use not in row.uses:
        raise Refusal(CKR.MECHANISM_INVALID)
    return row


def no_parameter(mechanism: Mechanism) -> None:
    require(mechanism.parameter == b"", CKR.MECHANISM_PARAM_INVALID)


def pure_eddsa(mechanism: Mechanism) -> None:
    """Some callers spell out that there is no prehash and no context."""
    if mechanism.parameter != b"":
        prehash, context_size, _ = _fields("BLP", mechanism)
        require(not prehash and not context_size, CKR.MECHANISM_PARAM_INVALID)


def pss(mechanism: Mechanism) -> Padding:
    hash_id, mask_id, salt_size = _fields("LLL", mechanism)
    return Padding(*_hashes(hash_id, mask_id), salt_size)


def oaep(mechanism: Mechanism) -> Padding:
    hash_id, mask_id, source, _, size = _fields("LLLPL", mechanism)
    require(source == CKZ_DATA_SPECIFIED or source == size == 0, CKR.MECHANISM_PARAM_INVALID)
    return Padding(*_hashes(hash_id, mask_id), label=mechanism.string or b"")


def ecdh_peer(mechanism: Mechanism) -> bytes:
    kdf, shared_size, *_ = _fields("LLPLP", mechanism)
    require(kdf == CKD_NULL and not shared_size, CKR.MECHANISM_PARAM_INVALID)
    return mechanism.string or b""


def _fields(layout: str, mechanism: Mechanism) -> tuple[int, ...]:
    parameter = mechanism.parameter or b""
    require(len(parameter) == struct.calcsize(layout) and mechanism.string is not None, CKR.MECHANISM_PARAM_INVALID)
    return struct.unpack(layout, parameter)


def _hashes(hash_id: int, mask_id: int) -> tuple[str, str]:
    require(hash_id in HASHES and mask_id in _MASK_HASHES, CKR.MECHANISM_PARAM_INVALID)
    return HASHES[hash_id], _MASK_HASHES[mask_id]
