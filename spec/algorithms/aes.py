"""AES (FIPS 197), in the modes of SP 800-38A, B, D and F."""

from monpro.spec.algorithm import Algorithm, LongData, Use
from monpro.spec.wire import CIPHER_CONTEXTS, number, string

BLOCK_BYTES = 16
NONCE_BYTES = 12
"""Of a GCM nonce that the device draws."""
MAX_NONCE_BYTES = 256
GCM_TAG_SIZES = (4, 8, 12, 13, 14, 15, 16)

ALGORITHM = Algorithm(
    kind=7,
    name="aes",
    title="AES",
    uses=Use.WRAP | Use.UNWRAP,
    public=(),
    secret=(string("key", 32),),
    parameters=(number("mode"), string("iv", MAX_NONCE_BYTES), number("tag_size")),
    long_data=LongData(Use.ENCRYPT | Use.DECRYPT | Use.SIGN | Use.VERIFY, CIPHER_CONTEXTS),
    domains={size: f"aes-{8 * size}" for size in (16, 24, 32)},
    constants={"nonce_bytes": NONCE_BYTES, "gcm_tag_sizes": sum(1 << size for size in GCM_TAG_SIZES)},
    has_rules=True,
    is_optional=True,
)
