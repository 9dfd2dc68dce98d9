"""ML-KEM (FIPS 203). Its strings are the standard's encodings.

`encrypt` takes no input and encapsulates: it gives the secret and then the ciphertext. `derive` and
`decapsulate` give that secret again.
"""

from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.wire import string

SEED_BYTES = 64
SECRET_BYTES = 32
PUBLIC_BYTES = {512: 800, 768: 1184, 1024: 1568}
EXPANDED_BYTES = {512: 1632, 768: 2400, 1024: 3168}
CIPHERTEXT_BYTES = {512: 768, 768: 1088, 1024: 1568}

ALGORITHM = Algorithm(
    kind=10,
    name="ml_kem",
    title="ML-KEM",
    uses=Use.ENCRYPT | Use.DERIVE,
    public=(string("encoded", PUBLIC_BYTES[1024]),),
    # Either may be empty.
    secret=(string("seed", SEED_BYTES), string("expanded", EXPANDED_BYTES[1024])),
    input_bytes=CIPHERTEXT_BYTES[1024],
    domains={name: f"ml-kem-{name}" for name in PUBLIC_BYTES},
    is_large=True,
    is_optional=True,
)
