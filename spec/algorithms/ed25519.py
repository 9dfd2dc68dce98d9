"""Ed25519 (RFC 8032). The device hashes the message itself. Its strings are little-endian."""

from monpro.spec.algorithm import Algorithm, LongData, Use
from monpro.spec.domains import X25519_PRIME
from monpro.spec.wire import PIECE_BYTES, string

KEY_BYTES = 32
D = -121665 * pow(121666, -1, X25519_PRIME) % X25519_PRIME
ORDER = 2**252 + 27742317777372353535851937790883648493
BASE = (
    0x216936D3CD6E53FEC0A4E231FDD6DC5C692CC7609525A7B2C9562D608F25D51A,
    4 * pow(5, -1, X25519_PRIME) % X25519_PRIME,
)

ALGORITHM = Algorithm(
    kind=5,
    name="ed25519",
    title="Ed25519",
    uses=Use.SIGN | Use.VERIFY,
    public=(string("point", KEY_BYTES),),
    secret=(string("seed", KEY_BYTES),),
    input_bytes=PIECE_BYTES,
    signature_bytes=2 * KEY_BYTES,
    long_data=LongData(Use.SIGN | Use.VERIFY, places=3, signing_passes=2),
    is_optional=True,
    has_shares=True,
)
