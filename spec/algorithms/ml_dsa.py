"""ML-DSA (FIPS 204), pure. Its strings are the standard's encodings."""

from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.wire import BULK_BYTES, SIGNATURE_BYTES, number, string

SEED_BYTES = 32
MU_BYTES = 64
CONTEXT_BYTES = 255
PUBLIC_BYTES = {44: 1312, 65: 1952, 87: 2592}
EXPANDED_BYTES = {44: 2560, 65: 4032, 87: 4896}
SIGNATURE_SIZES = {44: 2420, 65: 3309, 87: SIGNATURE_BYTES}

ALGORITHM = Algorithm(
    kind=9,
    name="ml_dsa",
    title="ML-DSA",
    uses=Use.SIGN | Use.VERIFY,
    public=(string("encoded", PUBLIC_BYTES[87]),),
    # Either may be empty.
    secret=(string("seed", SEED_BYTES), string("expanded", EXPANDED_BYTES[87])),
    # With `is_mu` the input is the standard's mu, which has the context in it. No stored key is `deterministic`.
    parameters=(number("is_mu"), number("deterministic"), string("context", CONTEXT_BYTES)),
    input_bytes=BULK_BYTES,
    signature_bytes=SIGNATURE_BYTES,
    domains={name: f"ml-dsa-{name}" for name in PUBLIC_BYTES},
    is_slow=True,
    is_large=True,
    has_rules=True,
    is_optional=True,
)
