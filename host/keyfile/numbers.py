"""The numbers that a key file holds. Validating them is the device's job.

Each algorithm defines its own classes, and programs find them all here, as `RsaPublic` and so on.
"""

import dataclasses
import sys


class ParsedKey:
    """Its subclasses are frozen dataclasses, whose secret members stay out of `repr`."""


class PublicKey(ParsedKey):
    pass


class PrivateKey(ParsedKey):
    pass


def __getattr__(name: str) -> type:
    if not name.startswith("_"):
        from monpro.algorithms import each_algorithm

        for module in (type(algorithm).__module__ for algorithm in each_algorithm()):
            found = getattr(sys.modules[module], name, None)
            if isinstance(found, type) and dataclasses.is_dataclass(found) and found.__module__ == module:
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
