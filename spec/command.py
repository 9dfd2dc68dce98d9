"""What every command says of itself: its fields, who may send it, whether it may be repeated, and its route."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic

from monpro.spec.algorithm import Use
from monpro.spec.replies import Reply, ReplyT, fields_of
from monpro.spec.store import Access, Logging
from monpro.spec.wire import Field, Sealing

_STORE_OPCODES = range(0x60, 0xB0)


class Repeat(Enum):
    """Whether a host may send a command again on a new connection, when it does not know if the first one ran."""

    NEVER = auto()
    ALWAYS = auto()
    """It changes nothing, or only what ends with its connection."""
    UNLESS_NAMED = auto()
    WITHOUT_HANDLE = auto()
    """Only if it brings its own key: a handle may mean another key after a reset."""


class Route(Enum):
    """Which of its boards `monpro serve` sends a command to."""

    KEY = auto()
    """The least busy one that has the key."""
    OPERATION = auto()
    """The one on which the operation started."""
    CLOSE = auto()
    """The one that has what it erases."""
    NAME = auto()
    """One that has the key which the name means."""
    ANY = auto()
    """The least busy one."""
    FIRST = auto()
    """The first one that is up."""
    FREE = auto()
    """The first one that is not searching for a key."""
    HOME = auto()
    """The same one for as long as that is up, since answers from two would make no sense together."""
    ITSELF = auto()
    """None in particular: `serve` composes the answer."""
    CHANGE = auto()
    """The one that the client has chosen. It is sent once."""
    NAMING = auto()
    """As a change, after which its names may mean other keys. A key without a name goes to any board."""
    SWEEPING = auto()
    """As a change, after which any of the board's keys may be gone."""
    REFUSED = auto()
    """None: a sealed request would hide from `serve` whose handles it names."""


@dataclass(frozen=True, eq=False)
class Command(Generic[ReplyT]):
    """The firmware's handler is `handle_NAME`."""

    opcode: int
    name: str
    summary: str
    request: tuple[Field, ...]
    reply_type: type[ReplyT]
    route: Route
    repeat: Repeat = Repeat.NEVER
    access: Access = Access.ANYONE
    use: Use = Use.NONE
    """Of the key that its `handle`, or else its `name`, stands for."""
    second_use: Use = Use.NONE
    """Of the key that its field `second` stands for."""
    secret: bool = False
    """Whether the device erases its stack afterwards."""
    sealing: Sealing = Sealing.CHACHA
    logging: Logging = Logging.NEVER
    needs_quorum: bool = False
    """Wrapping and deleting a key of the store need it too, and so does each use of a key that has approvals."""
    action: str = ""
    """What the audit log calls it, if not its name."""
    closer: "Command[Reply] | None" = None
    """What erases the key without a name, or the operation, that it makes."""
    batch_of: "Command[Reply] | None" = None
    """It is that command, once for each string in its last field."""

    @property
    def reply(self) -> tuple[Field, ...]:
        return fields_of(self.reply_type)

    @property
    def needs_store(self) -> bool:
        """A build without a store does not have it."""
        return self.opcode in _STORE_OPCODES
