"""HMAC (FIPS 198-1). A key's domain has its usual hash above its size."""

from monpro.spec.algorithm import SECRET_SIZE_BITS, Algorithm, LongData, Use
from monpro.spec.wire import CIPHER_CONTEXTS, Hash, number, string

KEY_SIZES = range(16, 129)
_USUAL_SIZES = {Hash.SHA256: 32, Hash.SHA384: 48, Hash.SHA512: 64}

ALGORITHM = Algorithm(
    kind=8,
    name="hmac",
    title="HMAC",
    uses=Use.NONE,
    public=(),
    secret=(string("key", KEY_SIZES[-1]),),
    parameters=(number("hash"), number("tag_size")),
    long_data=LongData(Use.SIGN | Use.VERIFY, CIPHER_CONTEXTS),
    domains={
        code << SECRET_SIZE_BITS | size: f"hmac-{code.name.lower()}"
        for code, usual in _USUAL_SIZES.items()
        for size in (usual, *KEY_SIZES)
    },
    constants={"least_key_bytes": KEY_SIZES[0]},
    is_optional=True,
)
