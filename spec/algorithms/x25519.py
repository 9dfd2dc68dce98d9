"""X25519 (RFC 7748). Its strings are little-endian."""

from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.wire import string

KEY_BYTES = 32

ALGORITHM = Algorithm(
    kind=3,
    name="x25519",
    title="X25519",
    uses=Use.DERIVE,
    public=(string("u", KEY_BYTES),),
    secret=(string("scalar", KEY_BYTES),),
    has_shares=True,
)
