"""What the key store and its hosts agree on: roles, policies and the log's words."""

from enum import IntEnum, IntFlag

FLASH_DATA_START = 0x3C0000
"""From here up, a board's flash is the store's. Every supported part's bitstream ends below it."""
BLOCK_MAGIC = b"MPek"
"""Starts each block of records, in every format."""
FIRST_USER = "admin"
STORED_HANDLE = 1 << 31
"""Set in the handle of a key that has an owner: a stored one, or a volatile one beside a store.

Such a handle lasts as long as its key.
"""


class Role(IntEnum):
    OPERATOR = 1
    AUDITOR = 2
    ADMIN = 3


class Access(IntEnum):
    """Who may send a command, on a device that has a store. A stored key's policy comes on top."""

    ANYONE = 0
    KEEPER = 2
    """An operator or an admin."""
    KEEPER_IF_NAMED = 3
    LOG_READER = 4
    """An auditor or an admin."""
    ADMIN = 5
    USER_OR_BEFORE_INIT = 6
    """Without a working store, anyone."""
    ADMIN_OR_UART = 7
    """Before `init`, anyone on the UART."""
    SELF_OR_ADMIN = 8


class Logging(IntEnum):
    """How a command that is allowed enters the audit log. One that is refused always does."""

    NEVER = 0
    EACH = 1
    BATCHED = 2


class Policy(IntFlag):
    """Of a stored key. 0 allows everything."""

    NO_SIGN = 1
    NO_DERIVE = 2
    NO_DECRYPT = 4
    NO_BACKUP = 8
    PROTECTED = 16
    """It cannot be deleted."""
    GENERATED = 32
    """The device sets this for a key that it made and did not export."""
    PRIVATE = 64
    """And this for one that has a secret."""
    VOLATILE = 128
    """A named key that is only in RAM."""
    NO_ENCRYPT = 1 << 8
    NO_WRAP = 1 << 9
    NO_UNWRAP = 1 << 10
    USES = NO_SIGN | NO_DERIVE | NO_DECRYPT | NO_ENCRYPT | NO_WRAP | NO_UNWRAP
    EXPORTABLE = 1 << 11
    """It may be wrapped. That is chosen when it is made."""
    HEDGED = 1 << 12
    """Its Ed25519 nonces take random bytes too."""
    BACKED_UP = 1 << 13
    """It has been in a backup. The device alone sets this and the following."""
    WRAPPED = 1 << 14
    RESTORED = 1 << 15
    FROM_FORMAT_1 = 1 << 16
    """That format did not vouch for a key's origin, and kept no history."""
    APPROVALS = 0x7F << 24
    """A number: how many admins besides its owner must agree to each use."""


class StoreFlag(IntFlag):
    NO_BACKUP = 1
    ERASE_ON_TAMPER = 2


class StoreState(IntEnum):
    ABSENT = 0
    """A build without a store, or a simulator without a flash file."""
    EMPTY = 1
    READY = 2
    DAMAGED = 3
    NEWER = 4
    NO_FLASH = 5


class Attachment(IntEnum):
    """Public bytes beside a stored key, which the device does not read."""

    CERTIFICATES = 0
    ATTRIBUTES = 1


class Found(IntFlag):
    """What a search says of a row."""

    WITHOUT_CERTIFICATES = 1
    """The key has that attachment, and the row does not. So too the following."""
    WITHOUT_ATTRIBUTES = 2
    CHANGED = 4
    GONE = 8
    """The row has only a handle, whose low bits are the slot that is now empty."""
    UNFRAMED = 16
    """The search had no frame for keys of this shape, and has passed the others over."""


class Result(IntEnum):
    OK = 0
    DENIED = 1
    FAILED = 2


class Event(IntEnum):
    """Actions in the log that are no opcode."""

    VARIOUS = 0
    """Refusals without a login, once there are many."""
    WRAP_WITH = 0xA2
    """This and the next are uses of the key under which another is wrapped."""
    UNWRAP_WITH = 0xA3
    REPAIR = 0xF0
    """Its detail is a `Part`."""
    LOSS = 0xF1
    MIGRATE = 0xF2
    CERTIFICATE = 0xF3
    ATTRIBUTES = 0xF4
    USER_BACKUP = 0xF5
    USER_RESTORE = 0xF6
    REQUEST = 0xF7
    """For approval. Its sequence number is the request's. Its detail, and in `request` the action, are what waits."""
    EXPIRE = 0xF8
    SIGN_MESSAGE = 0xF9
    """A signature that was approved by the SHA-512 of its input."""
    TAMPER = 0xFF


class Item(IntEnum):
    """What an item of a backup is."""

    USER = 1
    KEY = 2


class Part(IntEnum):
    """What a record of the flash holds."""

    STORE = 0
    SETTINGS = 1
    USER = 2
    KEY = 3
    CERTIFICATES = 4
    ATTRIBUTES = 5


class Remark(IntEnum):
    """A detail of one byte in the log."""

    NONE = 0
    ALREADY_THERE = 1
    REMOVED = 2
    RESTORED = 3
    ENROLLED_ANEW = 4
    LOSSES_MADE_GOOD = 5


class Form(IntEnum):
    """How a PIN or a backup's secret is read before it is stretched."""

    AS_TYPED = 0
    """Only in what format 1 made."""
    NORMALISED = 1
    SHARES = 2
