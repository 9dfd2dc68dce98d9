"""HMAC. A key names its usual hash, and serves any other too."""

from monpro.algorithms.base import Description, Fields, HostAlgorithm, choose_hash, digest_size, hash_code
from monpro.spec.algorithms import hmac


class _Hmac(HostAlgorithm):
    row = hmac.ALGORITHM

    def plan_mac(self, key: Description, hash: str | None) -> tuple[Fields, int]:
        name = choose_hash(hash, self.name_of(key).removeprefix("hmac-"))
        return {"hash": hash_code(name)}, digest_size(name)


ALGORITHM = _Hmac()
