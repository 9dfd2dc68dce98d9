"""Algorithm names, in any usual spelling."""

import re

from monpro.errors import InputError
from monpro.spec.domains import CURVES, GROUPS, Curve, Group
from monpro.spec.wire import Hash

HASHES = tuple(member.name.lower() for member in Hash)


def fold(name: str) -> str:
    """Drops what spellings differ in: letter case, separators, and the prefixes of "NIST P-256" and "SHA2-256"."""
    folded = re.sub(r"[\s_/-]", "", name.lower()).removeprefix("nist")
    return re.sub(r"^sha2(?=224|256|384|512)", "sha", folded)


def find_hash(name: str) -> str:
    """Gives hashlib's name for a hash."""
    if name in HASHES:
        return name
    for known in HASHES:
        if isinstance(name, str) and fold(name) == fold(known):
            return known
    raise InputError(f"unsupported hash {name!r:.80}: use one of {', '.join(HASHES)}")


def find_curve(name: str) -> Curve:
    for curve in CURVES:
        if fold(name) in map(fold, (curve.name, *curve.aliases)):
            return curve
    raise InputError(f"unsupported curve {name!r:.80}: use one of {', '.join(curve.name for curve in CURVES)}")


def find_group(name: str) -> Group:
    for group in GROUPS:
        if fold(name) == fold(group.name):
            return group
    raise InputError(f"unsupported group {name!r}: use one of {', '.join(group.name for group in GROUPS)}")
