"""The wire format's limits, packets and statuses. The firmware, the host and docs/wire.md take them from here.

A host and a device work together only if they have the same `VERSION`. The codes that the flash and backups hold never
change: opcodes in the log, key kinds, roles and policies.
"""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Literal

from monpro.spec.store import (
    Attachment,
    Event,
    Form,
    Found,
    Item,
    Part,
    Policy,
    Remark,
    Result,
    Role,
    StoreFlag,
    StoreState,
)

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
MESSAGE_BYTES = _limit("message_bytes", 7712, "One request or reply")
SMALL_MESSAGE_BYTES = _limit("small_message_bytes", 4160, "The same on a small part")
BULK_BYTES = _limit("bulk_bytes", 4096, "Data to encipher, random bytes, or a page of a list")
PARTS_BYTES = _limit("parts_bytes", 7520, "All parts of one key, with their sizes. Both halves of ML-DSA-87 would fit")
SIGNATURE_BYTES = _limit("signature_bytes", 4627, "A signature. That is the size of ML-DSA-87's")
PARAMETER_BYTES = _limit("parameter_bytes", 288, "An operation's parameters")
BATCH_INPUTS = _limit("batch_inputs", 16, "Signatures in one request")
INTEGER_BYTES = _limit("integer_bytes", 512, "A modulus, an exponent or an operand")
POLYNOMIAL_DEGREE = _limit("polynomial_degree", 571, "The degree of a binary field's polynomial")
DIGEST_BYTES = _limit("digest_bytes", 64, "A digest")
NAME_BYTES = _limit("name_bytes", 32, "A key's name")
KEY_SLOTS = _limit("key_slots", 8, "Keys on the device, over all connections")
CIPHER_CONTEXTS = _limit("cipher_contexts", 8, "Open ciphers and MACs on each engine, over all connections")
CONNECTIONS = _limit("connections", 41, "Open connections: one on the UART, the others on the network")
SMALL_CONNECTIONS = _limit("small_connections", 6, "The same on a small part, which also has no window")
WINDOW = _limit("window", 8, "Requests in flight on one connection")
WINDOW_BYTES = _limit("window_bytes", 6 * FRAGMENT_BYTES, "Their sizes together, unless there is only one")
PIECE_BYTES = _limit("piece_bytes", 3968, "One piece of a message that the device hashes")
LINK_KEY_BYTES = _limit("link_key_bytes", 32, "The network link's key")
REPLAY_WINDOW = _limit("replay_window", 32, "How many of the newest nonces may arrive out of order")
HEARTBEAT_CYCLES = _limit("heartbeat_cycles", 1 << 18, "Between `BUSY` packets while a request runs")
PATIENCE_MS = _limit("patience_ms", 5000, "Silence after which either side gives a request up")
LEASE_MS = _limit("lease_ms", 30000, "Silence after which a connection may be ended and its keys erased")
SHORT_LEASE_MS = _limit("short_lease_ms", 5000, "The same while another host waits, as the library offers it")
STALL_MS = _limit("stall_ms", 5000, "Silence after which a long message gives its place to another that needs one")
STORED_KEYS = _limit("stored_keys", 1024, "Keys in the store, if the flash has room")
USERS = _limit("users", 128, "Users of the store")
LOGINS = _limit("logins", 72, "Logins at once. A further one ends the one that has been idle longest")
WRONG_PINS = _limit("wrong_pins", 10, "Wrong PINs in a row that lock a user, or make an admin wait")
LABEL_BYTES = _limit("label_bytes", 64, "The store's label")
ATTACHMENT_BYTES = _limit("attachment_bytes", 16000, "A key's certificates, or its attributes")
TERM_BYTES = _limit("term_bytes", 64, "One term of a search")
JOURNAL_CHANGES = _limit("journal_changes", 128, "The latest changes of stored keys that a search can tell")
BATCH_USES = _limit("batch_uses", 1024, "Uses or refusals that one entry of the audit log counts")
BATCH_SECONDS = _limit("batch_seconds", 600, "After which such an entry is closed")
DETAIL_BYTES = _limit("detail_bytes", 64, "What an entry of the log says beyond its action")
RECORD_BYTES = _limit("record_bytes", 5000, "A key in the flash. The largest is ML-KEM-1024 without its seed")
CHALLENGE_BYTES = _limit("challenge_bytes", 64, "An auditor's challenge")
WAITING_REQUESTS = _limit("waiting_requests", 16, "Requests that wait for approval")
WAITING_PER_USER = _limit("waiting_per_user", 4, "Those of one user. A further one replaces their oldest")
MOST_APPROVALS = _limit("most_approvals", 16, "The quorum, and a key's approvals")
APPROVAL_SECONDS = _limit("approval_seconds", 3600, "After which such a request expires")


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
    ECB = 1
    CBC = 2
    CTR = 3
    GCM = 4
    CMAC = 5


class Wrapping(IntEnum):
    KW = 1
    """RFC 3394."""
    KWP = 2
    """RFC 5649."""
    RSA_AES = 3
    """A new AES key under RSA-OAEP, and then RFC 5649 under that."""
    OAEP = 4


class Sealing(IntEnum):
    """How a login protects a request and its reply."""

    TAG = 0
    """The request has a tag, and nothing is hidden. What is signed is no secret, and this costs the device least."""
    CHACHA = 1
    CCM = 2
    """On the AES engine, which is far quicker for long data. The engine must have a context to spare."""
    REPLY = 3
    """The request has a tag, and only the reply is hidden. For a long request that is no secret."""


class Step(IntEnum):
    """What an `update` does with its data."""

    ADD = 0
    """It is a piece of a message, and more follow."""
    END_PASS = 1
    """It is the rest of a message, which will come again from its start."""
    ENCRYPT = 2
    DECRYPT = 3
    ASSOCIATE = 4
    """It is a piece of GCM's associated data."""
    LAST = 5
    """In a `finish`: it ends the data of GCM or of a MAC."""
    DIGEST = 6
    """It is the SHA-512 of a message to sign. Unless the output is empty, that stands for the first pass."""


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
    ("cipher_mode", "CIPHER", CipherMode),
    ("sealing", "SEALING", Sealing),
    ("wrapping", "WRAPPING", Wrapping),
    ("step", "STEP", Step),
    ("entropy_origin", "ENTROPY", Entropy),
    ("role", "ROLE", Role),
    ("policy", "POLICY", Policy),
    ("store_flag", "STORE_FLAG", StoreFlag),
    ("store_state", "STORE", StoreState),
    ("attachment", "ATTACHMENT", Attachment),
    ("found", "FOUND", Found),
    ("result", "RESULT", Result),
    ("event", "EVENT", Event),
    ("item", "ITEM", Item),
    ("part", "PART", Part),
    ("remark", "REMARK", Remark),
    ("form", "FORM", Form),
)

VOLATILE_NOTE = 2
"""The device adds this to the `note` of a named key that is only in RAM."""


@dataclass(frozen=True)
class Status:
    """`exit_status` is the command line's: 1 not valid, 2 bad input, 3 device or link fault."""

    code: int
    name: str
    exit_status: Literal[0, 1, 2, 3]
    message: str


NAME_RULE = f"1 to {NAME_BYTES} letters, digits, dots, dashes or underscores"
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
    Status(0x23, "bad_name", 2, f"a key's name is {NAME_RULE}"),
    Status(0x24, "forbidden", 2, "the key's restrictions do not allow this"),
    Status(0x25, "login_needed", 2, "this needs a login, and no PIN was given"),
    Status(0x26, "wrong_pin", 2, "the PIN is wrong; a space at its end, or another encoding, makes it another"),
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
    Status(0x31, "message_changed", 2, "the message changed between the two passes over it; nothing was signed"),
    Status(0x32, "out_of_order", 3, "a piece of the data was lost on the way, so the operation has ended"),
    Status(0x33, "no_algorithm", 3, "the device was built without this algorithm"),
    Status(0x34, "not_lasting", 2, "there is no key store to keep the key: see `monpro init`, or give --volatile"),
    Status(0x35, "not_stored", 2, "this is only for a stored key, and that one is volatile"),
    Status(0x36, "has_protected", 2, "the store has protected keys; unprotect them first, or use --button"),
    Status(0x3E, "not_exportable", 2, "the key cannot be wrapped, since it was not made with --exportable"),
    Status(0x3F, "other_algorithm", 2, "the wrapped key is not of the algorithm that was named"),
    Status(0x40, "malformed", 3, "the device could not parse the request"),
    Status(0x41, "unknown_command", 3, "the device's firmware does not have this command"),
    Status(0x42, "wrong_version", 3, "the device speaks another version of the wire format"),
    Status(0x43, "no_connection", 3, "the connection has ended (reset, wipe or long silence) and its keys are erased"),
    Status(0x44, "too_many_connections", 3, "the device has no room for another network connection"),
    Status(0x45, "reply_lost", 3, "the request ran, but its reply was not collected in time"),
    Status(0x46, "slots_full", 3, f"all {KEY_SLOTS} key slots are in use, or their memory is; close or delete a key"),
    Status(0x47, "fault", 3, "the device detected a fault and withheld the result"),
    Status(0x48, "key_damaged", 3, "the key was damaged in the device's memory and has been erased"),
    Status(0x49, "engine_hung", 3, "an engine did not finish and was reset"),
    Status(0x4A, "trap", 3, "the device reset itself after a trap, bus fault or hang; its keys are erased"),
    Status(0x4B, "no_entropy", 3, "the entropy source failed its health tests"),
    Status(0x4C, "no_engine", 3, "the device was built without the engine for this"),
    Status(0x4D, "cancelled", 3, "the request was stopped because its client went away"),
    Status(0x4E, "tampered", 3, "the device's tamper input fired; its keys are erased"),
    Status(
        0x50, "operations_full", 3, "all of the device's contexts for this are in use; close one, or try again later"
    ),
    Status(0x51, "reply_too_long", 3, "the reply would be longer than a message"),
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
    Status(0x6C, "record_damaged", 3, "its record in the flash is damaged; `monpro info` names the way out"),
    Status(0x6D, "store_damaged", 3, "the key store is damaged and does not mount; it was left as it is"),
    Status(0x6E, "store_newer", 3, "the key store is from a newer release; upgrade the device's bitstream"),
    Status(0x6F, "overtaken", 3, "another client's write came in between; try again"),
    Status(0x70, "settings_lost", 2, "the settings were damaged, and Ethernet is off: give --new-link-key too"),
    Status(0x71, "renewal_pending", 2, "a change of the admins was interrupted: an admin must log in once first"),
    Status(0x72, "not_migrated", 2, "this needs the store's new format: an admin must log in once first"),
    Status(0x73, "too_few_admins", 2, "there would be too few admins to give the approvals that are needed"),
    Status(0x74, "no_quorum", 2, "approvals for a key need a quorum of 2 or more: see `monpro quorum`"),
    Status(
        0x75,
        "approval_needed",
        2,
        "this waits for other admins, for an hour or until a reset: see `monpro approvals`, and then repeat it",
    ),
    Status(0x76, "approval_expired", 2, "its approval has expired after an hour, so it waits for approval anew"),
    Status(0x77, "approval_changed", 2, "what was approved had other arguments, so this waits for approval anew"),
    Status(0x78, "unknown_request", 2, "no request of that number waits: see `monpro approvals`"),
    Status(0x79, "request_expired", 2, "the request has expired after an hour, and must be sent again"),
    Status(0x7A, "request_reset", 2, "the device was reset or wiped since then, so the request must be sent again"),
    Status(0x7B, "own_request", 2, "nobody can approve their own request"),
    Status(0x7C, "approved_already", 2, "this admin has already approved the request"),
    Status(0x7D, "requests_full", 3, f"{WAITING_REQUESTS} requests of other users wait for approval; try again later"),
    Status(0x7E, "not_approved", 2, "this is no part of a restore that was approved: run the restore again"),
)


@dataclass(frozen=True)
class Field:
    """A 32-bit number or, with a `limit`, a string of at most that many bytes."""

    name: str
    limit: int | None = None


def number(name: str) -> Field:
    return Field(name)


def string(name: str, limit: int = INTEGER_BYTES) -> Field:
    return Field(name, limit)


POLYNOMIAL_BYTES = POLYNOMIAL_DEGREE // 8 + 1
STRETCHING_BYTES = 20
"""A salt of 16 bytes, then scrypt's log2 N, r and p, and a `form`."""
ENVELOPED_BYTES = MESSAGE_BYTES - 20
"""What is left of a message inside `with_login`."""
