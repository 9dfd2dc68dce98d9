"""What a key file holds, and what is said when its parsers fail."""

import contextlib
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from monpro.errors import InputError
from monpro.keyfile.limits import TOO_DEEP
from monpro.keyfile.numbers import ParsedKey


@dataclass(frozen=True)
class KeyFile:
    """`carried` gives the file's certificates in its own order. It may have to decrypt them, so it is called late."""

    key: ParsedKey
    carried: Callable[[], list[bytes]] = field(default=list, repr=False)

    def certificates(self) -> list[bytes]:
        """In DER: the key's own certificate, then its issuers in order, then any others."""
        from monpro.keyfile.chain import in_order

        with refusing("a certificate in the key file is damaged"):
            return in_order(self.carried(), self.key)


@contextlib.contextmanager
def refusing(message: str) -> Iterator[None]:
    """Turns a parser's error into `message`, since the parsers' own messages may quote the key."""
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, struct.error):
        raise InputError(message) from None
