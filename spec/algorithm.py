"""What every algorithm says of itself. Each has a module in `algorithms/`, and other code names none of them."""

from dataclasses import dataclass, field
from enum import Flag, auto

from monpro.spec.wire import INTEGER_BYTES, Field


class Use(Flag):
    """What a request does with a key that the device holds. Every key can be described and erased."""

    NONE = 0
    DESCRIBE = auto()
    ERASE = auto()
    SIGN = auto()
    VERIFY = auto()
    ENCRYPT = auto()
    DECRYPT = auto()
    DERIVE = auto()
    SECRET = auto()
    """Goes with any use of a secret key, all of which need the secret."""
    UNWRAP = auto()
    EXPORT = auto()
    """The key is wrapped under another."""
    WRAP = auto()
    COPY = auto()
    """Into the store. Only a key without a name allows it."""
    LOOK_UP = auto()
    """This and the following work on a stored key's entry, and do not open the key."""
    ATTACH = auto()
    MANAGE = auto()
    AMEND = auto()
    """What the key's owner may do, and any admin."""


PRIVATE_USES = Use.SIGN | Use.DECRYPT | Use.DERIVE | Use.SECRET | Use.UNWRAP | Use.EXPORT
SECRET_SIZE_BITS = 8
"""The low bits of a secret key's domain are its size in bytes. In a request, 0 there stands for any size."""


@dataclass(frozen=True)
class LongData:
    """What `start`, `update` and `finish` do with an algorithm's keys."""

    uses: Use
    places: int
    """How many such operations may be under way, over all connections."""
    signing_passes: int = 0
    """How often a message to sign must come. It is 0 for a secret key, which is needed only at the start."""


@dataclass(frozen=True)
class Algorithm:
    """Its firmware is `firmware/algorithms/NAME/`, and its host's side `host/algorithms/NAME/`."""

    kind: int
    """Flashes and backups hold it, so it never changes."""
    name: str
    title: str
    uses: Use
    """What one request can do with a key."""
    public: tuple[Field, ...]
    """A key's public parts, which are strings. A secret key has none, and is known by a random identity."""
    secret: tuple[Field, ...]
    parameters: tuple[Field, ...] = ()
    input_bytes: int = INTEGER_BYTES
    """The longest input of one request."""
    signature_bytes: int = INTEGER_BYTES
    long_data: LongData | None = None
    domains: dict[int, str] = field(default_factory=dict)
    """The names of its keys, by the code of their curve or group. Of several with one name, the first is usual."""
    sizes: range = range(0)
    """Or the bits that its keys may have. Their names are then NAME-BITS."""
    note: dict[str, range] = field(default_factory=dict)
    """The bits of each part of the word that the device keeps with a key. Bit 1 is the device's own."""
    constants: dict[str, int] = field(default_factory=dict)
    """For its firmware, as NAME_CONSTANT."""
    can_generate: bool = True
    is_slow: bool = False
    """Whether making a key may take minutes, and a signature long enough that batches gain nothing."""
    is_large: bool = False
    """Whether its keys may be so large that the device holds fewer than it has slots."""
    has_shares: bool = False
    """Whether a stored key is in RAM only as shares."""
    has_rules: bool = False
    """Whether a key's note, or the parameters, can forbid a request."""
    is_optional: bool = False
    """Whether a build may lack it."""

    @property
    def is_secret(self) -> bool:
        return not self.public

    def key_name(self, domain: int) -> str | None:
        """None for a domain that it lacks."""
        if self.sizes:
            return f"{self.name}-{domain}"
        return self.domains.get(domain) if self.domains else self.name

    @property
    def key_names(self) -> list[str]:
        return [f"{self.name}-BITS"] if self.sizes else list(dict.fromkeys(self.domains.values())) or [self.name]

    def pack_note(self, **parts: int) -> int:
        return sum(value << self.note[name].start for name, value in parts.items())

    def unpack_note(self, note: int) -> dict[str, int]:
        return {name: note >> bits.start & (1 << len(bits)) - 1 for name, bits in self.note.items()}
