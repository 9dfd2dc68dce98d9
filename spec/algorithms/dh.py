"""Diffie-Hellman in the safe-prime groups of RFC 3526 and RFC 7919."""

from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.domains import GROUPS
from monpro.spec.wire import string

ALGORITHM = Algorithm(
    kind=4,
    name="dh",
    title="Diffie-Hellman",
    uses=Use.DERIVE,
    public=(string("value"),),
    secret=(string("exponent"),),
    domains={group.code: group.name for group in GROUPS},
    # OpenSSL keeps keys in the form of X9.42 apart from those of PKCS #3.
    note={"is_x942": range(1)},
    can_generate=False,
    has_shares=True,
)
