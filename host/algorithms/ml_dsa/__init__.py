"""ML-DSA's keys and signatures."""

import hashlib
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from monpro.algorithms.base import Description, Options, Plan
from monpro.algorithms.lattice import LatticeAlgorithm, LatticePrivate, LatticePublic
from monpro.errors import InputError
from monpro.link.message import error_named
from monpro.spec.algorithms import ml_dsa

WHOLE_MESSAGE_BYTES = 512
"""A longer message crosses the link as its mu."""

_HASH_IN_EXPANDED = slice(64, 128)


@dataclass(frozen=True)
class MlDsaPublic(LatticePublic):
    pass


@dataclass(frozen=True)
class MlDsaPrivate(LatticePrivate):
    pass


def plan_for_mu(*, deterministic: bool = False) -> Plan:
    return Plan({"is_mu": True, "deterministic": deterministic, "context": b""})


def start_mu(public: MlDsaPublic, context: bytes) -> Any:
    """A SHAKE that takes the message next (FIPS 204, algorithms 2 and 7). It lets a long one stay on the host."""
    return hashlib.shake_256(_hash_of(public.encoded) + bytes([0, len(context)]) + context)


def _hash_of(encoded: bytes) -> bytes:
    return hashlib.shake_256(encoded).digest(ml_dsa.MU_BYTES)


def _condense(options: Options, public: Callable[[], MlDsaPublic], pieces: Iterable[bytes]) -> tuple[Plan, bytes]:
    head, pieces = b"", iter(pieces)
    while len(head) <= WHOLE_MESSAGE_BYTES:
        if (piece := next(pieces, None)) is None:
            return Plan({"is_mu": False, "deterministic": options.deterministic, "context": options.context}), head
        head += piece
    shake = start_mu(public(), options.context)
    for piece in itertools.chain([head], pieces):
        shake.update(piece)
    return plan_for_mu(deterministic=options.deterministic), shake.digest(ml_dsa.MU_BYTES)


class _MlDsa(LatticeAlgorithm):
    row = ml_dsa.ALGORITHM
    classes = (MlDsaPublic, MlDsaPrivate)
    signs_messages = True

    def parts_of(self, key: LatticePublic | LatticePrivate) -> list[bytes]:
        """All three parts do not fit in a request. But the device checks the public key's hash in the expanded key."""
        if not (isinstance(key, LatticePrivate) and key.encoded and key.expanded):
            return super().parts_of(key)
        if _hash_of(key.encoded) != key.expanded[_HASH_IN_EXPANDED]:
            raise error_named("inconsistent_key")
        return [b"", key.seed, key.expanded]

    def plan_signature(self, key: Description, options: Options, *, signs: bool) -> Plan:
        self.refuse_others_options(key, options, "context", "deterministic")
        if len(options.context) > ml_dsa.CONTEXT_BYTES:
            raise InputError(f"a context has at most {ml_dsa.CONTEXT_BYTES} bytes, not {len(options.context)}")
        return Plan(condense=partial(_condense, options))


ALGORITHM = _MlDsa()
