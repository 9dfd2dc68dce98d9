"""RSA (RFC 8017)."""

from enum import IntEnum

from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.wire import DIGEST_BYTES, number, string


class Scheme(IntEnum):
    PKCS1 = 1
    """It signs a digest, or decrypts with implicit rejection."""
    PSS = 2
    PKCS1_INFO = 3
    """It signs a DigestInfo that the host has made. The device still pads it."""
    OAEP = 4


ANY_SALT = 0xFFFFFFFF
"""As a `salt_size` to verify with."""

ALGORITHM = Algorithm(
    kind=1,
    name="rsa",
    title="RSA",
    uses=Use.SIGN | Use.VERIFY | Use.ENCRYPT | Use.DECRYPT | Use.WRAP | Use.UNWRAP,
    public=(string("n"), string("e")),
    secret=tuple(map(string, ("d", "p", "q", "dp", "dq", "qinv"))),
    parameters=(*map(number, ("scheme", "hash", "mask_hash", "salt_size")), string("label_digest", DIGEST_BYTES)),
    sizes=range(1024, 4097),
    # Of an RSA-PSS key. A hash of 0 is any, and the salt is the shortest plus one, or 0 for any.
    note={"pss_only": range(1), "pss_hash": range(4, 8), "pss_mask_hash": range(8, 12), "pss_salt": range(16, 32)},
    constants={"any_salt": ANY_SALT} | {f"scheme_{scheme.name.lower()}": scheme.value for scheme in Scheme},
    is_slow=True,
    has_shares=True,
    has_rules=True,
)
