"""AES (FIPS 197)."""

from monpro.spec.algorithm import Algorithm, LongData, Use
from monpro.spec.wire import CIPHER_CONTEXTS, number, string

BLOCK_BYTES = 16

ALGORITHM = Algorithm(
    kind=7,
    name="aes",
    title="AES",
    uses=Use.NONE,
    public=(),
    secret=(string("key", 32),),
    parameters=(number("mode"), string("iv", BLOCK_BYTES)),
    long_data=LongData(Use.ENCRYPT | Use.DECRYPT, CIPHER_CONTEXTS),
    can_generate=False,
    is_optional=True,
)
