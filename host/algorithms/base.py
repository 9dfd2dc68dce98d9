"""What the host needs of an algorithm.

Its package defines `ALGORITHM`, and may have further modules, which are imported only when they are needed:

- `files`, with `FILES`, a `keyfile.forms.KeyFiles`
- `pkcs11`, with `KEY_TYPE`, a `pkcs11.key_types.TokenKeys`
- `adapter`, with `adapt(key, public)`, which gives a key of `cryptography`
- `checks`, with `checks()`, which gives the self-test's titles and functions
"""

import hashlib
import importlib
import importlib.util
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from monpro.errors import InputError
from monpro.keyfile.names import find_hash, fold
from monpro.keyfile.numbers import ParsedKey, PrivateKey, PublicKey
from monpro.spec.algorithm import SECRET_SIZE_BITS, Algorithm
from monpro.spec.wire import CipherMode, Hash

if TYPE_CHECKING:
    from monpro.key import Key

Fields = dict[str, int | bytes]
DEFAULT_HASH = "sha256"


@dataclass(frozen=True)
class Description:
    """What the device says of a key. `remark` is what the key's file said besides, if this host has read that."""

    domain: int = 0
    note: int = 0
    remark: bytes = b""


@dataclass(frozen=True)
class Options:
    """A caller's choices for a signature or an encryption. An algorithm refuses those that make no sense for it."""

    hash: str | None = None
    pss: bool = False
    raw: bool = False
    salt_size: int | None = None
    mgf1_hash: str | None = None
    is_digest_info: bool = False
    label: bytes = b""
    pkcs1: bool = False
    context: bytes = b""
    deterministic: bool = False


@dataclass(frozen=True)
class Plan:
    """How the device is asked for a signature, or to check one."""

    parameters: Fields = field(default_factory=dict)
    hash: str | None = None
    """With which the host hashes the message. With None the device gets the caller's bytes."""
    outward: Callable[[bytes], bytes] = bytes
    """Turns the device's form of a signature into the caller's."""
    inward: Callable[[bytes], bytes] = bytes
    """The reverse. It gives no bytes for a malformed one."""
    condense: Callable[[Callable[[], Any], Iterable[bytes]], tuple["Plan", bytes]] | None = None
    """Turns a message's pieces into one request's plan and input. Its first argument fetches the public key."""


@dataclass(frozen=True)
class CipherKind:
    row: Algorithm
    title: str
    mode: CipherMode
    block_size: int
    key_sizes: tuple[int, ...]
    safe_blocks: int | None = None
    """How many blocks NIST allows one key, if that is few."""

    @property
    def has_iv(self) -> bool:
        return self.mode != CipherMode.ECB

    @property
    def is_stream(self) -> bool:
        """Whether it takes any number of bytes, and so needs no padding."""
        return self.mode == CipherMode.CTR

    @property
    def key_rule(self) -> str:
        return f"{self.title} key has {' or '.join(map(str, self.key_sizes))}"


class HostAlgorithm:
    """A method is given only keys of `classes`."""

    row: Algorithm
    classes: tuple[type[ParsedKey], ...] = ()
    ciphers: Mapping[str, CipherKind] = {}
    signs_messages = False
    """Whether it takes no hash and no digest."""

    def part(self, module: str, name: str) -> Any:
        """Of one of the package's further modules, or None if it lacks that."""
        path = f"{__package__}.{self.row.name}.{module}"
        return getattr(importlib.import_module(path), name) if importlib.util.find_spec(path) else None

    def domain_named(self, name: str) -> int | None:
        """Of keys that are called so, in any usual spelling."""
        domains = self.row.domains or {0: self.row.name}
        return next((domain for domain, known in domains.items() if fold(known) == fold(name)), None)

    def describe(self, key: Any) -> Description:
        return Description()

    def parts_of(self, key: Any) -> Sequence[bytes]:
        """The public parts, which for a private key may be empty, and then any secret ones."""
        raise NotImplementedError

    def public_from(self, description: Description, parts: Sequence[bytes]) -> PublicKey:
        raise NotImplementedError

    def private_from(self, public: Any, secret_parts: Sequence[bytes]) -> PrivateKey:
        """For a key that the device has generated."""
        raise NotImplementedError

    def plan_signature(self, key: Description, options: Options, *, signs: bool) -> Plan:
        raise InputError(f"{self.name_of(key)} keys agree secrets; they cannot sign or verify")

    def plan_mac(self, key: Description, hash: str | None) -> tuple[Fields, int]:
        """For a secret key: the parameters but for `tag_size`, and the size of a whole tag."""
        raise NotImplementedError

    def plan_encryption(self, key: Description, options: Options) -> Fields:
        """Gives the parameters, also to decrypt."""
        raise InputError(f"encryption needs an RSA or AES key, and this one is {self.name_of(key)}")

    def encapsulated_size(self, key: Description) -> int | None:
        """Of a ciphertext, if the algorithm encapsulates secrets."""
        return None

    def sign_for_ssh(self, key: "Key", key_type: bytes, data: bytes, flags: int) -> tuple[bytes, bytes]:
        """The name of the signature's format, and its blob. `flags` are those of the agent's protocol."""
        return key_type, key.sign(data)

    def name_of(self, key: Description) -> str:
        return str(self.row.key_name(key.domain))

    def refuse_others_options(self, key: Description, options: Options, *own: str) -> None:
        """`own` are the options that this algorithm takes."""
        rules = {
            "pss": "PSS is for RSA keys",
            "raw": "raw signatures are for ECDSA keys",
            "is_digest_info": "a DigestInfo is for RSA keys",
            "context": "a context is for ML-DSA keys",
            "deterministic": "only an ML-DSA signature can be asked to be deterministic",
        }
        for option, rule in rules.items():
            if getattr(options, option) and option not in own:
                raise InputError(f"{rule}, and this one is {self.name_of(key)}")


class BlockCipher(HostAlgorithm):
    """Its MAC is CMAC."""

    block_size: int

    def plan_mac(self, key: Description, hash: str | None) -> tuple[Fields, int]:
        if hash is not None:
            raise InputError(f"the MAC of {self.row.title} keys is CMAC, which takes no hash")
        return {"mode": CipherMode.CMAC, "iv": b""}, self.block_size


def secret_size(domain: int) -> int:
    return domain % (1 << SECRET_SIZE_BITS)


def choose_hash(asked: str | None, default: str = DEFAULT_HASH) -> str:
    return default if asked is None else find_hash(asked)


def hash_code(name: str) -> Hash:
    return Hash[name.upper()]


@cache
def digest_size(name: str) -> int:
    return hashlib.new(name).digest_size
