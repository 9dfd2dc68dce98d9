"""ECDSA and ECDH (FIPS 186-5). A point is as in SEC 1, and a signature is r and s, each as long as the order."""

from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.domains import CURVES
from monpro.spec.wire import number, string

ALGORITHM = Algorithm(
    kind=2,
    name="ec",
    title="ECDSA and ECDH",
    uses=Use.SIGN | Use.VERIFY | Use.DERIVE,
    public=(string("point"),),
    secret=(string("scalar"),),
    parameters=(number("hash"),),
    domains={curve.code: curve.name for curve in CURVES},
    signature_bytes=2 * max(curve.order_bytes for curve in CURVES),
    has_shares=True,
)
