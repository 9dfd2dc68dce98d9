"""Algorithm names, in any usual spelling."""

import re

from monpro.errors import InputError
from monpro.keyfile.schema import RAW_KINDS, RAW_TITLES
from monpro.spec.domains import CURVES, GROUPS, Curve, Group
from monpro.spec.wire import Hash

HASHES = tuple(member.name.lower() for member in Hash)


def fold(name: str) -> str:
    """Drops what spellings differ in: letter case, separators, and the prefixes of "NIST P-256" and "SHA2-256"."""
    folded = re.sub(r"[\s_/-]", "", name.lower()).removeprefix("nist")
    return re.sub(r"^sha2(?=224|256|384|512)", "sha", folded)


def find_hash(name: str) -> str:
    """Gives hashlib's name for a hash."""
    for known in HASHES:
        if isinstance(name, str) and fold(name) == fold(known):
            return known
    raise InputError(f"unsupported hash {name!r:.80}: use one of {', '.join(HASHES)}")


def find_curve(name: str) -> Curve:
    for curve in CURVES:
        if fold(name) in map(fold, (curve.name, *curve.aliases)):
            return curve
    raise InputError(f"unsupported curve {name!r:.80}: use one of {', '.join(curve.name for curve in CURVES)}")


def find_point_curve(name: str) -> str:
    """Gives the usual name of a curve whose points may stand alone as public keys."""
    if not isinstance(name, str):
        raise InputError(f"a curve's name is a string, not {type(name).__name__}")
    for kind in RAW_KINDS:
        if fold(name) in (kind.name, kind.curve):
            return kind.name
    try:
        return find_curve(name).name
    except InputError as error:
        raise InputError(f"{error}, {RAW_TITLES.lower()}") from None


def find_group(name: str) -> Group:
    for group in GROUPS:
        if fold(name) == fold(group.name):
            return group
    raise InputError(f"unsupported group {name!r}: use one of {', '.join(group.name for group in GROUPS)}")
