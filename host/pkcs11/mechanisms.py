"""The hashes' mechanisms, and the parameters of mechanisms."""

import struct

from monpro.pkcs11.constants import CKD_NULL, CKM, CKR
from monpro.pkcs11.protocol import Malformed, Mechanism, Reader
from monpro.pkcs11.refusals import Refusal, require

HASHES: dict[int, str] = {
    CKM.SHA_1: "sha1",
    CKM.SHA224: "sha224",
    CKM.SHA256: "sha256",
    CKM.SHA384: "sha384",
    CKM.SHA512: "sha512",
    CKM.SHA512_224: "sha512_224",
    CKM.SHA512_256: "sha512_256",
}
SIGNING_HASHES = ("sha1", "sha224", "sha256", "sha384", "sha512")
"""Those for which the standard has mechanisms that hash and sign."""


def no_parameter(mechanism: Mechanism) -> None:
    require(mechanism.parameter == b"", CKR.MECHANISM_PARAM_INVALID)


def ecdh_peer(mechanism: Mechanism) -> bytes:
    kdf, shared_size, *_ = fields_of("LLPLP", mechanism)
    require(kdf == CKD_NULL and not shared_size, CKR.MECHANISM_PARAM_INVALID)
    return mechanism.string or b""


def two_strings(mechanism: Mechanism) -> tuple[bytes, bytes]:
    reader = Reader(mechanism.string or b"")
    try:
        return reader.string(), reader.string()
    except Malformed:
        raise Refusal(CKR.MECHANISM_PARAM_INVALID) from None


def fields_of(layout: str, mechanism: Mechanism) -> tuple[int, ...]:
    parameter = mechanism.parameter or b""
    require(len(parameter) == struct.calcsize(layout) and mechanism.string is not None, CKR.MECHANISM_PARAM_INVALID)
    return struct.unpack(layout, parameter)
