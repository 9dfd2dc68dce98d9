"""What an algorithm says of its keys in files. The readers and writers here name none."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from monpro.algorithms import algorithm_of, each_algorithm
from monpro.errors import InputError
from monpro.keyfile.numbers import ParsedKey, PrivateKey, PublicKey
from monpro.keyfile.web_key import WebKey

PARAMETERS_ONLY = "the key file holds only parameters, not a key"


class KeyFiles:
    """`identifier` is an AlgorithmIdentifier with one of the `oids`, and `content` the key's own bytes beside it."""

    title: str
    oids: tuple[str, ...]
    curves: Mapping[str, Sequence[str]] = {}
    """Those whose points may stand alone as public keys, with their other names."""
    web_key_type: str | None = None
    web_kinds: tuple[str, ...] = ()
    """The keys that can be written as JSON Web Keys, for a message. The next are those for OpenSSH."""
    ssh_kinds: tuple[str, ...] = ()

    def read_public(self, identifier: bytes, content: bytes) -> PublicKey:
        raise NotImplementedError

    def read_private(self, identifier: bytes, content: bytes, stated_public: bytes) -> PrivateKey:
        raise NotImplementedError

    def read_own_public(self, der: bytes, shape: str) -> PublicKey | None:
        """A form without an identifier, if `der` is that. `shape` has its fields' types, as `ber.shape` gives them."""
        return None

    def read_own_private(self, der: bytes, shape: str) -> PrivateKey | None:
        return None

    def read_web_key(self, key: WebKey) -> ParsedKey | None:
        """None if it is for another algorithm with the same `web_key_type`."""
        return None

    def curve_of(self, key: Any) -> str | None:
        return None

    def may_be_point(self, data: bytes, curve: str) -> bool:
        raise NotImplementedError

    def read_point(self, data: bytes, curve: str) -> PublicKey:
        raise NotImplementedError

    def identifier(self, key: Any) -> bytes:
        """Of a public key."""
        raise NotImplementedError

    def public_content(self, key: Any) -> bytes:
        raise NotImplementedError

    def private_content(self, key: Any) -> bytes:
        raise NotImplementedError

    def unrestricted(self, key: Any) -> PublicKey:
        """A public key without any limits that its file put on its use."""
        public: PublicKey = key
        return public


@cache
def each_form() -> list[KeyFiles]:
    return [files for algorithm in each_algorithm() if (files := algorithm.part("files", "FILES"))]


def forms_of(key: ParsedKey) -> KeyFiles:
    files: KeyFiles = algorithm_of(key).part("files", "FILES")
    return files


def unsupported(kind: str) -> InputError:
    return InputError(f"{kind:.80} keys are not supported: use {listed((files.title for files in each_form()), 'or')}")


def listed(words: Iterable[str], last: str) -> str:
    *first, final = dict.fromkeys(words)
    return f"{', '.join(first)} {last} {final}"
