"""The wire format. The firmware's parser, the host's codec and the tables of docs/wire.md are made from this file.

A host and a device work together only if they have the same `VERSION`. The codes that the flash and backups hold never
change: opcodes in the log, key kinds, roles and policies.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from enum import IntEnum, IntFlag
from functools import cache
from typing import Annotated, Generic, Literal, TypeVar, get_args, get_type_hints

from monpro.spec.algorithms import KeyKind as KeyKind
from monpro.spec.algorithms import Scheme as Scheme
from monpro.spec.algorithms import Use
from monpro.spec.store import Access, Attachment, Event, Item, Logging, Policy, Result, Role, StoreFlag, StoreState

VERSION = 2
BAUD_RATE = 1_000_000
FAST_BAUD_RATE = 3_000_000
UDP_PORT = 19792
NOISE_PROTOCOL = "Noise_NNpsk0_25519_ChaChaPoly_SHA256"
NOISE_PROLOGUE = "MonPro link"


@dataclass(frozen=True)
class Limit:
    name: str
    value: int
    meaning: str


LIMITS: list[Limit] = []


def _limit(name: str, value: int, meaning: str) -> int:
    LIMITS.append(Limit(name, value, meaning))
    return value


FRAGMENT_BYTES = _limit("fragment_bytes", 1024, "Data in one packet")
MESSAGE_BYTES = _limit("message_bytes", 4160, "One request or reply")
BULK_BYTES = _limit("bulk_bytes", 4096, "The longest string")
INTEGER_BYTES = _limit("integer_bytes", 512, "A modulus, an exponent or an operand")
POLYNOMIAL_DEGREE = _limit("polynomial_degree", 571, "The degree of a binary field's polynomial")
DIGEST_BYTES = _limit("digest_bytes", 64, "A digest")
NAME_BYTES = _limit("name_bytes", 32, "A key's name")
KEY_SLOTS = _limit("key_slots", 8, "Keys on the device, over all connections")
CIPHER_CONTEXTS = _limit("cipher_contexts", 8, "Open ciphers, over all connections")
CONNECTIONS = _limit("connections", 41, "Open connections: one on the UART, the others on the network")
SMALL_CONNECTIONS = _limit("small_connections", 6, "The same on a small part, which also has no window")
WINDOW = _limit("window", 8, "Requests in flight on one connection")
WINDOW_BYTES = _limit("window_bytes", 6 * FRAGMENT_BYTES, "Their sizes together, unless there is only one")
STREAMS = _limit("streams", 3, "Ed25519 messages of more than one piece under way, over all connections")
PIECE_BYTES = _limit("piece_bytes", 3968, "One piece of an Ed25519 message")
LINK_KEY_BYTES = _limit("link_key_bytes", 32, "The network link's key")
REPLAY_WINDOW = _limit("replay_window", 32, "How many of the newest nonces may arrive out of order")
HEARTBEAT_CYCLES = _limit("heartbeat_cycles", 1 << 18, "Between `BUSY` packets while a request runs")
PATIENCE_MS = _limit("patience_ms", 5000, "Silence after which either side gives a request up")
LEASE_MS = _limit("lease_ms", 30000, "Silence after which a connection may be ended and its keys erased")
SHORT_LEASE_MS = _limit("short_lease_ms", 5000, "The same while another host waits, as the library offers it")
STORED_KEYS = _limit("stored_keys", 1024, "Keys in the store, if the flash has room")
USERS = _limit("users", 128, "Users of the store")
LOGINS = _limit("logins", 72, "Logins at once. A further one ends the one that has been idle longest")
WRONG_PINS = _limit("wrong_pins", 10, "Wrong PINs in a row that lock a user, or make an admin wait")
LABEL_BYTES = _limit("label_bytes", 64, "The store's label")
ATTACHMENT_BYTES = _limit("attachment_bytes", 16000, "A key's certificates, or its attributes")
BATCH_USES = _limit("batch_uses", 1024, "Uses or refusals that one entry of the audit log counts")


class Packet(IntEnum):
    """The kinds of packet. The device sends those from 0x80 up."""

    OPEN = 0x01
    REQUEST = 0x02
    FETCH = 0x03
    RELEASE = 0x04
    CLOSE = 0x05
    STREAM = 0x06
    FASTER = 0x07
    DONE = 0x80
    CONTINUE = 0x81
    REPLY = 0x82
    BUSY = 0x83
    REFUSED = 0x84


class Datagram(IntEnum):
    INITIATION = 1
    RESPONSE = 2
    DATA = 3
    WAIT = 4


class Busy(IntEnum):
    """What a `BUSY` packet says of the host's own request."""

    WAITING = 0
    RUNNING = 1


class Hash(IntEnum):
    """In lower case, these are the names that `hashlib` uses."""

    SHA1 = 1
    SHA224 = 2
    SHA256 = 3
    SHA384 = 4
    SHA512 = 5
    SHA512_224 = 6
    SHA512_256 = 7


class CipherMode(IntEnum):
    DES3_CBC = 1
    DES3_ECB = 2
    AES_CBC = 3
    AES_ECB = 4
    AES_CTR = 5


class Entropy(IntEnum):
    """What feeds the random generator."""

    FAILED = 0
    RING_OSCILLATORS = 1
    OPERATING_SYSTEM = 2
    SEEDED = 3


# Each becomes `enum NAME` in C, with members `PREFIX_MEMBER`.
ENUMERATIONS: tuple[tuple[str, str, type[IntEnum] | type[IntFlag]], ...] = (
    ("packet_kind", "PACKET", Packet),
    ("datagram_kind", "DATAGRAM", Datagram),
    ("busy", "BUSY", Busy),
    ("hash_id", "HASH", Hash),
    ("key_kind", "KEY", KeyKind),
    ("scheme", "SCHEME", Scheme),
    ("cipher_mode", "CIPHER", CipherMode),
    ("entropy_origin", "ENTROPY", Entropy),
    ("role", "ROLE", Role),
    ("policy", "POLICY", Policy),
    ("store_flag", "STORE_FLAG", StoreFlag),
    ("store_state", "STORE", StoreState),
    ("attachment", "ATTACHMENT", Attachment),
    ("result", "RESULT", Result),
    ("event", "EVENT", Event),
    ("item", "ITEM", Item),
)

ANY_SALT = 0xFFFFFFFF

KEY_FLAGS = {"pss_only": range(1), "pss_hash": range(4, 8), "pss_mask_hash": range(8, 12), "pss_salt": range(16, 32)}
"""The bits of each part of a key's `note`. A hash of 0 is any, and the salt is the shortest plus one, or 0 for any."""
VOLATILE_NOTE = 2
"""The device adds this to the `note` of a named key that is only in RAM."""


@dataclass(frozen=True)
class Status:
    """`exit_status` is the command line's: 1 not valid, 2 bad input, 3 device or link fault."""

    code: int
    name: str
    exit_status: Literal[0, 1, 2, 3]
    message: str


STATUSES = (
    Status(0x00, "ok", 0, "done"),
    Status(0x01, "invalid_signature", 1, "the signature is not valid"),
    Status(0x02, "invalid_ciphertext", 1, "the ciphertext is not valid"),
    Status(0x10, "out_of_range", 2, "a value is out of range"),
    Status(0x11, "unsupported_size", 2, "the size of the key or operand is not supported"),
    Status(0x12, "unsupported_curve", 2, "the curve is not supported"),
    Status(0x13, "unsupported_group", 2, "the Diffie-Hellman group is not supported"),
    Status(0x14, "unsupported_hash", 2, "the hash is not supported"),
    Status(0x15, "bad_key", 2, "the key is not valid: a value is out of range"),
    Status(0x16, "inconsistent_key", 2, "the parts of the key do not agree"),
    Status(0x17, "bad_point", 2, "the public point is not on the curve"),
    Status(0x18, "wrong_subgroup", 2, "the public point is outside the curve's prime-order subgroup"),
    Status(0x19, "zero_secret", 2, "the peer's key has low order: the shared secret would be all zero"),
    Status(0x1A, "bad_peer", 2, "the peer's Diffie-Hellman value is out of range"),
    Status(0x1B, "peer_mismatch", 2, "the peer's key is of another kind, curve or group"),
    Status(0x1C, "message_too_long", 2, "the message is too long for this key and hash"),
    Status(0x1D, "key_too_small", 2, "the key is too small for this hash and padding"),
    Status(0x1E, "wrong_key_kind", 2, "this kind of key cannot do that"),
    Status(0x1F, "not_private", 2, "this needs a private key"),
    Status(0x20, "stale_handle", 2, "the key or cipher is no longer on the device"),
    Status(0x21, "unknown_name", 2, "the device has no key of that name"),
    Status(0x22, "name_taken", 2, "the device already has a key of that name"),
    Status(0x23, "bad_name", 2, f"a key's name is 1 to {NAME_BYTES} letters, digits, dots, dashes or underscores"),
    Status(0x24, "forbidden", 2, "the key's restrictions do not allow this"),
    Status(0x25, "login_needed", 2, "this needs a login, and no PIN was given"),
    Status(0x26, "wrong_pin", 2, "the PIN is wrong"),
    Status(0x27, "user_locked", 2, f"the user is locked after {WRONG_PINS} wrong PINs; an admin can unlock them"),
    Status(0x28, "must_wait", 2, f"after {WRONG_PINS} wrong PINs an admin has to wait"),
    Status(0x29, "unknown_user", 2, "the device has no user of that name"),
    Status(0x2A, "user_taken", 2, "the device already has a user of that name"),
    Status(0x2B, "wrong_role", 2, "the user's role does not allow this"),
    Status(0x2C, "not_owner", 2, "the key belongs to another user"),
    Status(0x2D, "protected", 2, "the key is protected from deletion; an admin can unprotect it"),
    Status(0x2E, "last_admin", 2, "the last admin cannot be deleted"),
    Status(0x2F, "owns_keys", 2, "the user still owns keys; delete them or give them to another user"),
    Status(0x30, "partial_block", 2, "the data is not a whole number of blocks"),
    Status(0x31, "message_changed", 2, "the message changed between Ed25519's two passes over it; nothing was signed"),
    Status(0x32, "streams_full", 3, f"the device is already taking {STREAMS} long Ed25519 messages; try again later"),
    Status(0x33, "no_ed25519", 3, "the device was built without Ed25519"),
    Status(0x34, "not_lasting", 2, "there is no key store to keep the key: see `monpro init`, or give --volatile"),
    Status(0x35, "not_stored", 2, "this is only for a stored key, and that one is volatile"),
    Status(0x36, "has_protected", 2, "the store has protected keys; unprotect them first, or use --button"),
    Status(0x40, "malformed", 3, "the device could not parse the request"),
    Status(0x41, "unknown_command", 3, "the device's firmware does not have this command"),
    Status(0x42, "wrong_version", 3, "the device speaks another version of the wire format"),
    Status(0x43, "no_connection", 3, "the connection has ended (reset, wipe or long silence) and its keys are erased"),
    Status(0x44, "too_many_connections", 3, "the device has no room for another network connection"),
    Status(0x45, "reply_lost", 3, "the request ran, but its reply was not collected in time"),
    Status(0x46, "slots_full", 3, f"all {KEY_SLOTS} key slots are in use; close or delete a key"),
    Status(0x47, "fault", 3, "the device detected a fault and withheld the result"),
    Status(0x48, "key_damaged", 3, "the key was damaged in the device's memory and has been erased"),
    Status(0x49, "engine_hung", 3, "an engine did not finish and was reset"),
    Status(0x4A, "trap", 3, "the device reset itself after a trap, bus fault or hang; its keys are erased"),
    Status(0x4B, "no_entropy", 3, "the entropy source failed its health tests"),
    Status(0x4C, "no_engine", 3, "the device was built without the engine for this"),
    Status(0x4D, "cancelled", 3, "the request was stopped because its client went away"),
    Status(0x4E, "tampered", 3, "the device's tamper input fired; its keys are erased"),
    Status(0x50, "ciphers_full", 3, f"all {CIPHER_CONTEXTS} cipher contexts are in use; close one"),
    Status(0x51, "reply_too_long", 3, f"the reply would have more than {MESSAGE_BYTES} bytes"),
    Status(0x52, "slots_busy", 3, f"all {KEY_SLOTS} key slots are in use, some by other clients"),
    Status(0x60, "no_store", 2, "the device has no key store yet; `monpro init` makes one"),
    Status(0x61, "store_exists", 2, "the device already has a key store"),
    Status(0x62, "store_absent", 2, "the device has no flash for keys; a simulator needs --flash or MONPRO_FLASH"),
    Status(0x63, "keys_in_ram", 2, "the device has named keys in RAM; delete them first"),
    Status(0x64, "login_ended", 2, "the login has ended"),
    Status(0x65, "no_backup", 2, "it was made with --no-backup"),
    Status(0x66, "bad_backup", 2, "the backup was altered, or has another passphrase"),
    Status(0x67, "not_pressed", 2, "the device's button was not pressed"),
    Status(0x68, "uart_only", 2, "before `init`, only the UART can change the settings"),
    Status(0x69, "store_full", 3, "the key store is full"),
    Status(0x6A, "no_flash", 3, "the device's flash does not answer, or has less than 4 MiB"),
    Status(0x6B, "write_failed", 3, "the device's flash is write-protected or worn out"),
    Status(0x6C, "record_damaged", 3, "its record in the flash is damaged; an admin can delete or restore it"),
    Status(0x6D, "store_damaged", 3, "the key store is damaged and does not mount; it was left as it is"),
    Status(0x6E, "store_newer", 3, "the key store is from a newer release; upgrade the device's bitstream"),
    Status(0x6F, "overtaken", 3, "another client's write came in between; try again"),
)


@dataclass(frozen=True)
class Field:
    """A 32-bit number or, with a `limit`, a string of at most that many bytes."""

    name: str
    limit: int | None = None
    is_optional: bool = False
    """A number that the first release lacks, at the end. It is 0 where it is left out."""


def number(name: str) -> Field:
    return Field(name)


def string(name: str, limit: int = INTEGER_BYTES) -> Field:
    return Field(name, limit)


_POLYNOMIAL_BYTES = POLYNOMIAL_DEGREE // 8 + 1
_Integer = Annotated[bytes, INTEGER_BYTES]
_Bulk = Annotated[bytes, BULK_BYTES]


@dataclass(frozen=True)
class Reply:
    """A subclass lists a reply's fields in their order: an `int` is a number, and `bytes` carry their limit.

    One with a default is optional.
    """


def _fields_of(reply_type: type[Reply]) -> tuple[Field, ...]:
    hints = get_type_hints(reply_type, include_extras=True)
    return tuple(
        Field(each.name, (get_args(hints[each.name]) or (int, None))[1], each.default is not MISSING)
        for each in fields(reply_type)
    )


fields_of: Callable[..., tuple[Field, ...]] = cache(_fields_of)


@dataclass(frozen=True)
class InfoReply(Reply):
    build: Annotated[bytes, 1024]
    entropy: int
    key_slots: int
    free_key_slots: int
    connections: int
    uptime_low: int = 0
    uptime_high: int = 0


@dataclass(frozen=True)
class HandleReply(Reply):
    handle: int


@dataclass(frozen=True)
class KeyReply(HandleReply):
    kind: int
    domain: int
    is_private: int
    note: int


@dataclass(frozen=True)
class GeneratedKeyReply(KeyReply):
    p_tests: int
    q_tests: int
    secret: _Integer
    p: _Integer
    q: _Integer
    dp: _Integer
    dq: _Integer
    qinv: _Integer


@dataclass(frozen=True)
class StreamReply(Reply):
    stream: int


@dataclass(frozen=True)
class NamesReply(Reply):
    names: _Bulk


@dataclass(frozen=True)
class PublicKeyReply(Reply):
    public_value: _Integer
    e: _Integer


@dataclass(frozen=True)
class SignatureReply(Reply):
    signature: _Integer


@dataclass(frozen=True)
class CiphertextReply(Reply):
    ciphertext: _Integer


@dataclass(frozen=True)
class PlaintextReply(Reply):
    padded: _Integer
    valid: int
    size: int


@dataclass(frozen=True)
class MessageReply(Reply):
    padded: _Integer
    size: int


@dataclass(frozen=True)
class SecretReply(Reply):
    secret: _Integer


@dataclass(frozen=True)
class IntegerReply(Reply):
    result: _Integer


@dataclass(frozen=True)
class TimedProductReply(IntegerReply):
    engine_cycles: int


@dataclass(frozen=True)
class UsageReply(Reply):
    busy: int
    multiplying: int


@dataclass(frozen=True)
class PolynomialReply(Reply):
    result: Annotated[bytes, _POLYNOMIAL_BYTES]


@dataclass(frozen=True)
class TimedLadderReply(Reply):
    x: _Integer
    engine_cycles: int


@dataclass(frozen=True)
class BlocksReply(Reply):
    blocks: _Bulk


@dataclass(frozen=True)
class SamplesReply(Reply):
    samples: _Bulk


@dataclass(frozen=True)
class RandomReply(Reply):
    data: _Bulk


@dataclass(frozen=True)
class WipeReply(Reply):
    stored_keys: int = 0


_Name = Annotated[bytes, NAME_BYTES]
STRETCHING_BYTES = 20
"""A salt of 16 bytes, then scrypt's log2 N, r and p, and a zero."""
_ENVELOPED_BYTES = MESSAGE_BYTES - 20


@dataclass(frozen=True)
class StoreReply(Reply):
    state: int
    label: Annotated[bytes, LABEL_BYTES]
    flags: int
    keys: int
    capacity: int
    flash_bytes: int
    lost_records: int
    format: int


@dataclass(frozen=True)
class UserReply(Reply):
    stretching: Annotated[bytes, STRETCHING_BYTES]
    wait_seconds: int
    revocations: int


@dataclass(frozen=True)
class HandshakeReply(Reply):
    response: Annotated[bytes, 52]


@dataclass(frozen=True)
class InnerReply(Reply):
    message: Annotated[bytes, _ENVELOPED_BYTES]


@dataclass(frozen=True)
class RoleReply(Reply):
    role: int


@dataclass(frozen=True)
class PageReply(Reply):
    """Ask again with this `cursor`, unless it is 0. Each row has the fields of one of `ROWS`."""

    rows: _Bulk
    cursor: int


@dataclass(frozen=True)
class UserRow(Reply):
    name: _Name
    role: int
    is_locked: int
    is_damaged: int


@dataclass(frozen=True)
class KeyRow(KeyReply):
    name: _Name
    owner: _Name
    policy: int
    attachments: int
    is_damaged: int


@dataclass(frozen=True)
class AuditRow(Reply):
    sequence: int
    time: int
    action: int
    result: int
    count: int
    is_exact: int
    is_intact: int
    user: _Name
    subject: _Name


ROWS = {"list_users": UserRow, "list_stored_keys": KeyRow, "read_log": AuditRow}


@dataclass(frozen=True)
class AttachmentReply(Reply):
    data: _Bulk
    total: int
    digest: int


@dataclass(frozen=True)
class TagReply(Reply):
    tag: Annotated[bytes, 32]


@dataclass(frozen=True)
class ItemReply(Reply):
    item_kind: int
    name: _Name
    outcome: int


@dataclass(frozen=True)
class RestoredItemReply(ItemReply):
    user: int
    is_missing: int


@dataclass(frozen=True)
class ExportedItemReply(ItemReply):
    item: _Bulk
    cursor: int


ReplyT = TypeVar("ReplyT", bound=Reply, covariant=True)


@dataclass(frozen=True)
class Command(Generic[ReplyT]):
    """The firmware's handler is `handle_NAME`. After a `secret` command, the device erases its stack."""

    opcode: int
    name: str
    summary: str
    request: tuple[Field, ...]
    reply_type: type[ReplyT]
    secret: bool = False
    use: Use = Use.NONE
    """Of the key that its `handle`, or else its `name`, stands for."""
    access: Access = Access.ANYONE
    logging: Logging = Logging.NEVER
    action: str = ""
    """What the audit log calls it, if not its name."""
    needs_store: bool = False
    """A build without a store does not have it."""

    @property
    def reply(self) -> tuple[Field, ...]:
        return fields_of(self.reply_type)


COMMANDS: list[Command[Reply]] = []
_STORE_OPCODES = range(0x60, 0x80)


def _command(
    opcode: int,
    name: str,
    summary: str,
    request: tuple[Field, ...],
    reply: type[ReplyT],
    secret: bool = False,
    use: Use = Use.NONE,
    access: Access = Access.ANYONE,
    logging: Logging = Logging.NEVER,
    action: str = "",
) -> Command[ReplyT]:
    rules = (access, logging, action, opcode in _STORE_OPCODES)
    COMMANDS.append(command := Command(opcode, name, summary, request, reply, secret, use, *rules))
    return command


_HANDLE = number("handle")
_NAME = string("name", NAME_BYTES)
_DIGEST = string("digest", DIGEST_BYTES)
_HASHES = (number("hash"), number("mask_hash"))
_SIGNING = (_HANDLE, number("scheme"), *_HASHES, number("salt_size"), string("digest"))
_POLICY = Field("policy", is_optional=True)
_KEY_TYPE = (number("kind"), number("domain"))

INFO = _command(
    0x01,
    "info",
    "Describes the device. `build` is a JSON object, and the uptime is in cycles since the last reset.",
    (),
    InfoReply,
)
WIPE = _command(
    0x02,
    "wipe",
    "Erases every secret in RAM but the link key, and ends all connections and logins.",
    (),
    WipeReply,
    secret=True,
    access=Access.USER_OR_BEFORE_INIT,
    logging=Logging.EACH,
)
KEEP_KEYS = _command(
    0x03,
    "keep_keys",
    "Erases this connection's keys without a name, but for those with these 32-bit handles.",
    (string("handles", 4 * KEY_SLOTS),),
    Reply,
)
LOAD_RSA = _command(
    0x10,
    "load_rsa",
    "Loads an RSA key. In a public key, `d` and all after it are empty.",
    (_NAME, number("note"), *map(string, ("n", "e", "d", "p", "q", "dp", "dq", "qinv")), _POLICY),
    KeyReply,
    secret=True,
    access=Access.KEEPER_IF_NAMED,
    logging=Logging.EACH,
    action="import",
)
LOAD_KEY = _command(
    0x11,
    "load_key",
    "Loads any other key. A public key has no `secret`; a private key needs no `public_value`.",
    (_NAME, *_KEY_TYPE, string("secret"), string("public_value"), _POLICY),
    KeyReply,
    secret=True,
    access=Access.KEEPER_IF_NAMED,
    logging=Logging.EACH,
    action="import",
)
GENERATE = _command(
    0x12,
    "generate",
    "Makes a key. Its private parts are empty unless `exported` is 1, which a named key does not allow. "
    "`secret` is the scalar, or RSA's d. `p_tests` and `q_tests` count the candidates tested.",
    (_NAME, *_KEY_TYPE, number("exported"), _POLICY),
    GeneratedKeyReply,
    secret=True,
    access=Access.KEEPER_IF_NAMED,
    logging=Logging.EACH,
    action="keygen",
)
CLOSE_KEY = _command(0x13, "close_key", "Erases a key that has no name.", (_HANDLE,), Reply, use=Use.ERASE)
FIND_KEY = _command(0x14, "find_key", "Gives the handle of a named key.", (_NAME,), KeyReply, use=Use.DESCRIBE)
LIST_KEYS = _command(0x15, "list_keys", "Gives the names, each followed by a space.", (), NamesReply)
DELETE_KEY = _command(
    0x16, "delete_key", "Erases a named key.", (_NAME,), Reply, use=Use.ERASE, logging=Logging.EACH, action="delete"
)
PUBLIC_KEY = _command(
    0x17,
    "public_key",
    "Gives a key's public value. For RSA that is n, and only RSA has an `e`.",
    (_HANDLE,),
    PublicKeyReply,
    secret=True,
    use=Use.DESCRIBE,
)
SIGN = _command(
    0x20,
    "sign",
    "Signs a digest. An ECDSA signature is r then s, each as long as the order. With `PKCS1_INFO`, `digest` is "
    "a whole DigestInfo, and the hashes are ignored.",
    _SIGNING,
    SignatureReply,
    secret=True,
    use=Use.SIGN,
)
VERIFY = _command(
    0x21,
    "verify",
    f"Checks a signature. A `salt_size` of {ANY_SALT:#x} takes any salt.",
    (*_SIGNING, string("signature")),
    Reply,
    use=Use.VERIFY,
)
ENCRYPT = _command(
    0x22,
    "encrypt",
    "RSA-OAEP. `digest` is the label's.",
    (_HANDLE, *_HASHES, _DIGEST, string("message")),
    CiphertextReply,
    secret=True,
    use=Use.ENCRYPT,
)
DECRYPT = _command(
    0x23,
    "decrypt",
    "RSA-OAEP. `padded` is the plaintext, then zeros up to the length of n, whether `valid` is 1 or 0.",
    (_HANDLE, *_HASHES, _DIGEST, string("ciphertext")),
    PlaintextReply,
    secret=True,
    use=Use.DECRYPT,
)
DERIVE = _command(
    0x24,
    "derive",
    "Validates the peer's public value and agrees a secret.",
    (_HANDLE, string("peer")),
    SecretReply,
    secret=True,
    use=Use.DERIVE,
)
_STREAM = number("stream")
_PIECE = string("message", PIECE_BYTES)
_EDDSA = (_HANDLE, number("scheme"))
_EDDSA_SIGNATURE = string("signature", 64)
SIGN_MESSAGE = _command(
    0x25,
    "sign_message",
    "Ed25519. With a `stream` of 0, `message` is all of it. Otherwise it ends the second pass, and the stream.",
    (*_EDDSA, _STREAM, _PIECE),
    SignatureReply,
    secret=True,
    use=Use.SIGN,
)
VERIFY_MESSAGE = _command(
    0x26,
    "verify_message",
    "Ed25519. With a `stream` of 0, `message` is all of it. Otherwise it ends the stream, and `signature` is empty.",
    (*_EDDSA, _STREAM, _EDDSA_SIGNATURE, _PIECE),
    Reply,
    use=Use.VERIFY,
)
START_SIGNING = _command(
    0x27,
    "start_signing",
    "Opens a stream for a long message, which then comes twice.",
    _EDDSA,
    StreamReply,
    secret=True,
    use=Use.SIGN,
)
START_VERIFYING = _command(
    0x28,
    "start_verifying",
    "Opens a stream for a long message, which then comes once.",
    (*_EDDSA, _EDDSA_SIGNATURE),
    StreamReply,
    use=Use.VERIFY,
)
ADD_PIECE = _command(
    0x29, "add_piece", "Takes one or more times 128 bytes of the message.", (_STREAM, _PIECE), Reply, secret=True
)
END_FIRST_PASS = _command(
    0x2A, "end_first_pass", "Takes the rest of a message to sign, of any length.", (_STREAM, _PIECE), Reply, secret=True
)
CLOSE_STREAM = _command(0x2B, "close_stream", "Erases a stream that will not be finished.", (_STREAM,), Reply)
DECRYPT_PKCS1 = _command(
    0x2C,
    "decrypt_pkcs1",
    "RSA PKCS #1 v1.5. `padded` is the plaintext, then zeros up to the length of n. For a wrong padding it is a "
    "substitute, and nothing tells the two apart.",
    (_HANDLE, string("ciphertext")),
    MessageReply,
    secret=True,
    use=Use.DECRYPT,
    action="decrypt",
)
MODMUL = _command(0x30, "modmul", "a b mod n.", (string("a"), string("b"), string("n")), IntegerReply, secret=True)
MODEXP = _command(0x31, "modexp", "a^e mod n.", (string("a"), string("e"), string("n")), IntegerReply, secret=True)
TIME_PRODUCT = _command(
    0x32,
    "time_product",
    "`modmul` for an odd n, with the engine's own count for its Montgomery product.",
    (string("a"), string("b"), string("n")),
    TimedProductReply,
    secret=True,
)
ENGINE_USAGE = _command(
    0x33,
    "engine_usage",
    "All cycles for which the prime and binary engines have worked, and have multiplied. Both wrap around.",
    (),
    UsageReply,
)
GF2M_MUL = _command(
    0x40,
    "gf2m_mul",
    "a b mod f, for polynomials over GF(2). Bit i is the coefficient of x^i, and f has a constant term.",
    (string("a", _POLYNOMIAL_BYTES), string("b", _POLYNOMIAL_BYTES), string("f", _POLYNOMIAL_BYTES)),
    PolynomialReply,
    secret=True,
)
GF2M_SQUARE = _command(
    0x41,
    "gf2m_square",
    "a^2 mod f.",
    (string("a", _POLYNOMIAL_BYTES), string("f", _POLYNOMIAL_BYTES)),
    PolynomialReply,
    secret=True,
)
TIME_LADDER = _command(
    0x42,
    "time_ladder",
    "The x of scalar * point on a binary curve, with the engine's own count. Not blinded: for public scalars only.",
    (number("curve"), string("scalar"), string("point")),
    TimedLadderReply,
)
OPEN_CIPHER = _command(
    0x50,
    "open_cipher",
    "Opens a context. `key` has 16 or 24 bytes, or for AES also 32; `iv` is one block, or empty for ECB.",
    (number("mode"), string("key", 32), string("iv", 16)),
    HandleReply,
    secret=True,
)
RUN_CIPHER = _command(
    0x51,
    "run_cipher",
    "Encrypts or decrypts whole blocks, continuing that direction's chain.",
    (_HANDLE, number("decrypt"), string("blocks", BULK_BYTES)),
    BlocksReply,
)
CLOSE_CIPHER = _command(0x52, "close_cipher", "Erases a cipher context.", (_HANDLE,), Reply)
CAPTURE_ENTROPY = _command(
    0x53,
    "capture_entropy",
    "Gives `size` bytes (a multiple of 4) of consecutive raw one-bit samples, the first in the lowest bit.",
    (number("size"),),
    SamplesReply,
)

_CURSOR = number("cursor")
_CREDENTIAL = string("credential", STRETCHING_BYTES + 64)
_BACKUP_KEY = string("backup_key", 32)
_ATTACHING = (_NAME, number("attachment"), number("total"), number("offset"), string("data", BULK_BYTES))

STORE_INFO = _command(
    0x60,
    "store_info",
    "Describes the key store.",
    (),
    StoreReply,
)
FIND_USER = _command(
    0x61,
    "find_user",
    "Gives what a host needs to log a user in.",
    (_NAME,),
    UserReply,
)
BEGIN_LOGIN = _command(
    0x62,
    "begin_login",
    "Counts an attempt and answers the handshake. Without a name, it opens an envelope for nobody.",
    (_NAME, number("time"), string("initiation", 48)),
    HandshakeReply,
    secret=True,
    action="login",
)
WITH_LOGIN = _command(
    0x63,
    "with_login",
    "Runs the request in `message`, under a login.",
    (number("login"), number("counter"), number("is_sealed"), string("message", _ENVELOPED_BYTES)),
    InnerReply,
    secret=True,
)
FINISH_LOGIN = _command(
    0x64,
    "finish_login",
    "Inside `with_login`: opens the master key, which makes the login count.",
    (string("unwrapping_key", 32),),
    RoleReply,
    secret=True,
    action="login",
)
LOGOUT = _command(0x65, "logout", "Ends the login that it is sent under.", (), Reply, secret=True)
INIT = _command(
    0x66,
    "init",
    "Makes the store and its first admin.",
    (string("label", LABEL_BYTES), number("flags"), number("time"), _CREDENTIAL),
    Reply,
    secret=True,
)
ADD_USER = _command(
    0x67,
    "add_user",
    "Adds a user.",
    (_NAME, number("role"), _CREDENTIAL),
    Reply,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="user-add",
)
CHANGE_PIN = _command(
    0x68,
    "change_pin",
    "Gives a user a new PIN, and ends their other logins.",
    (_NAME, _CREDENTIAL),
    Reply,
    secret=True,
    access=Access.SELF_OR_ADMIN,
    logging=Logging.EACH,
    action="user-pin",
)
UNLOCK_USER = _command(
    0x69,
    "unlock_user",
    "Forgets a user's wrong PINs.",
    (_NAME,),
    Reply,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="user-unlock",
)
DELETE_USER = _command(
    0x6A,
    "delete_user",
    "Deletes a user who owns no keys.",
    (_NAME,),
    Reply,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="user-delete",
)
LIST_USERS = _command(
    0x6B, "list_users", "A page of users.", (_CURSOR,), PageReply, access=Access.ADMIN, action="user-list"
)
LIST_STORED_KEYS = _command(
    0x6C,
    "list_stored_keys",
    "A page of keys: the volatile ones and then the store's, or before `init` none.",
    (_CURSOR,),
    PageReply,
)
STORE_KEY = _command(
    0x6D,
    "store_key",
    "Stores a copy of a key that has no name. With `source` 0 it makes an entry without a key.",
    (_NAME, number("source"), number("policy")),
    Reply,
    secret=True,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="import",
)
SET_POLICY = _command(
    0x6E,
    "set_policy",
    "Sets and clears bits of a key's policy. An empty `owner` stays.",
    (_NAME, string("owner", NAME_BYTES), number("set"), number("clear")),
    Reply,
    secret=True,
    use=Use.MANAGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="policy",
)
READ_ATTACHMENT = _command(
    0x6F,
    "read_attachment",
    "A page of a key's attachment. `digest` changes when that is replaced.",
    (_NAME, number("attachment"), number("offset")),
    AttachmentReply,
    use=Use.LOOK_UP,
)
WRITE_ATTACHMENT = _command(
    0x70,
    "write_attachment",
    "The next page of a new attachment. With the last it replaces the old.",
    _ATTACHING,
    Reply,
    use=Use.ATTACH,
    access=Access.KEEPER,
    logging=Logging.BATCHED,
    action="import",
)
RESTORE_ATTACHMENT = _command(
    0x71,
    "restore_attachment",
    "The same for anyone's key, unless that has one.",
    _ATTACHING,
    Reply,
    use=Use.MANAGE,
    access=Access.ADMIN,
    logging=Logging.BATCHED,
    action="restore",
)
BACKUP_TAG = _command(
    0x72,
    "backup_tag",
    "HMAC-SHA-256 of a digest, under a key that is derived from the backup's.",
    (_BACKUP_KEY, _DIGEST),
    TagReply,
    secret=True,
    access=Access.ADMIN,
    action="backup",
)
EXPORT_ITEM = _command(
    0x73,
    "export_item",
    "The next user or key, sealed. `outcome` is the status for which it is left out, if any.",
    (_BACKUP_KEY, _CURSOR),
    ExportedItemReply,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.BATCHED,
    action="backup",
)
RESTORE_ITEM = _command(
    0x74,
    "restore_item",
    "Adds a user or key, unless it is there. `outcome` is the status for which it cannot be. `user` is the user's "
    "number in the backup, or that of the key's owner, and `is_missing` is 1 if the store lacked the item.",
    (_BACKUP_KEY, number("check_only"), string("item", BULK_BYTES)),
    RestoredItemReply,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.BATCHED,
    action="restore",
)
READ_LOG = _command(
    0x75,
    "read_log",
    "A page of the audit log, checked.",
    (_CURSOR,),
    PageReply,
    secret=True,
    access=Access.LOG_READER,
    action="audit",
)
CONFIGURE = _command(
    0x76,
    "configure",
    "Changes the settings that are not 0 or empty.",
    (number("ip"), string("mac", 6), string("link_key", LINK_KEY_BYTES)),
    Reply,
    secret=True,
    access=Access.ADMIN_OR_UART,
    logging=Logging.EACH,
)
FACTORY_RESET = _command(
    0x77,
    "factory_reset",
    "Destroys the store, unless a key is protected, and keeps the settings.",
    (),
    Reply,
    secret=True,
    access=Access.ADMIN,
    action="factory-reset",
)
BUTTON_RESET = _command(
    0x78,
    "button_reset",
    "Destroys any store, if the button was pressed since this connection last asked, within the patience.",
    (),
    Reply,
    secret=True,
)
RANDOM = _command(0x79, "random", "Gives `size` bytes from the random generator.", (number("size"),), RandomReply)
RENAME_KEY = _command(
    0x7A,
    "rename_key",
    "Gives a stored key a name that is free. It keeps its handle and its attachments.",
    (_NAME, string("new_name", NAME_BYTES)),
    Reply,
    secret=True,
    use=Use.AMEND,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="rename",
)
NARROW_POLICY = _command(
    0x7B,
    "narrow_policy",
    "Forbids uses or backups of a stored key. It can only set bits of the policy.",
    (_NAME, number("set")),
    Reply,
    secret=True,
    use=Use.AMEND,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="policy",
)
