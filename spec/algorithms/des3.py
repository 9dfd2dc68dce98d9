"""Triple DES (SP 800-67), with two or three keys. Parity bits are ignored."""

from monpro.spec.algorithm import Algorithm, LongData, Use
from monpro.spec.wire import CIPHER_CONTEXTS, number, string

BLOCK_BYTES = 8

ALGORITHM = Algorithm(
    kind=6,
    name="des3",
    title="3DES",
    uses=Use.NONE,
    public=(),
    secret=(string("key", 24),),
    parameters=(number("mode"), string("iv", BLOCK_BYTES), number("tag_size")),
    long_data=LongData(Use.ENCRYPT | Use.DECRYPT | Use.SIGN | Use.VERIFY, CIPHER_CONTEXTS),
    domains={24: "3des", 16: "3des"},
    has_rules=True,
    is_optional=True,
)
