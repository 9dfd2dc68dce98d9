"""The table of algorithms. The firmware's dispatch, the host's names and the manual's tables come from it."""

from dataclasses import dataclass, field
from enum import Flag, IntEnum, auto

from monpro.spec.domains import CURVES, GROUPS


class KeyKind(IntEnum):
    RSA = 1
    EC = 2
    X25519 = 3
    DH = 4
    ED25519 = 5


class Scheme(IntEnum):
    PKCS1 = 1
    PSS = 2
    ECDSA = 3
    EDDSA = 4
    PKCS1_INFO = 5
    """PKCS #1 v1.5 of a DigestInfo that the host has made. The device still pads it."""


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
    LOOK_UP = auto()
    """This and the following work on a stored key's entry, and do not open the key."""
    ATTACH = auto()
    MANAGE = auto()
    AMEND = auto()
    """What the key's owner may do, and any admin."""


PRIVATE_USES = Use.SIGN | Use.DECRYPT | Use.DERIVE


@dataclass(frozen=True)
class Algorithm:
    """Its firmware is the folder `firmware/algorithms/NAME`; see `firmware/algorithms/algorithm.h`."""

    kind: KeyKind
    title: str
    uses: Use
    schemes: tuple[Scheme, ...] = ()
    """Of its signatures, the default first."""
    domains: dict[int, str] = field(default_factory=dict)
    """The names of its keys, by the code of their curve or group."""
    sizes: range = range(0)
    """Or the bits that its keys may have. Their names are then NAME-BITS."""
    can_generate: bool = True
    has_load_command: bool = False
    """Whether its keys have too many parts for `load_key`."""
    has_shares: bool = False
    """Whether a stored key is in RAM only as shares."""

    @property
    def name(self) -> str:
        return self.kind.name.lower()

    def key_name(self, domain: int) -> str | None:
        """None for a domain that the table lacks."""
        if self.sizes:
            return f"{self.name}-{domain}"
        return self.domains.get(domain) if self.domains else self.name

    @property
    def key_names(self) -> list[str]:
        return [f"{self.name}-BITS"] if self.sizes else list(self.domains.values()) or [self.name]


_SIGNS = Use.SIGN | Use.VERIFY
_ROWS = (
    Algorithm(
        KeyKind.RSA,
        "RSA",
        _SIGNS | Use.ENCRYPT | Use.DECRYPT,
        (Scheme.PKCS1, Scheme.PSS, Scheme.PKCS1_INFO),
        sizes=range(1024, 4097),
        has_load_command=True,
        has_shares=True,
    ),
    Algorithm(
        KeyKind.EC,
        "ECDSA and ECDH",
        _SIGNS | Use.DERIVE,
        (Scheme.ECDSA,),
        {curve.code: curve.name for curve in CURVES},
        has_shares=True,
    ),
    Algorithm(KeyKind.X25519, "X25519", Use.DERIVE, has_shares=True),
    Algorithm(
        KeyKind.DH,
        "Diffie-Hellman",
        Use.DERIVE,
        domains={group.code: group.name for group in GROUPS},
        can_generate=False,
    ),
    Algorithm(KeyKind.ED25519, "Ed25519", _SIGNS, (Scheme.EDDSA,)),
)
ALGORITHMS: dict[int, Algorithm] = {row.kind: row for row in _ROWS}
