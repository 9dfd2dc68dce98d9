"""Every command: its fields, who may send it, whether it may be repeated, and where `monpro serve` sends it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic

from monpro.spec import replies
from monpro.spec.algorithm import Use
from monpro.spec.replies import Reply, ReplyT, fields_of
from monpro.spec.store import Access, Logging
from monpro.spec.wire import (
    BATCH_INPUTS,
    BULK_BYTES,
    DIGEST_BYTES,
    ENVELOPED_BYTES,
    KEY_SLOTS,
    LABEL_BYTES,
    LINK_KEY_BYTES,
    NAME_BYTES,
    PARAMETER_BYTES,
    PARTS_BYTES,
    POLYNOMIAL_BYTES,
    SIGNATURE_BYTES,
    STRETCHING_BYTES,
    Field,
    number,
    string,
)

RETIRED_ACTIONS = {0x10: "import", 0x25: "sign", 0x26: "verify", 0x27: "sign", 0x28: "verify"}
"""Opcodes that no command has, and that audit logs hold. They are never used again."""
_STORE_OPCODES = range(0x60, 0x80)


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
    is_sealed: bool = True
    """Whether a login also encrypts it. What is signed is no secret, and a tag alone costs the device less."""
    logging: Logging = Logging.NEVER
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


_HANDLE = number("handle")
_NAME = string("name", NAME_BYTES)
_DIGEST = string("digest", DIGEST_BYTES)
_KEY_TYPE = (number("kind"), number("domain"))
_PARTS = string("parts", PARTS_BYTES)
_PARAMETERS = string("parameters", PARAMETER_BYTES)
_SIGNATURE = string("signature", SIGNATURE_BYTES)
_CALL = (_HANDLE, _PARAMETERS, string("input", BULK_BYTES))
_OPERATION = number("operation")
_PIECE = (_OPERATION, number("index"), number("step"), string("data", BULK_BYTES))

INFO = Command(
    0x01,
    "info",
    "Describes the device. `build` is a JSON object, and the uptime is in cycles since the last reset.",
    (),
    replies.InfoReply,
    Route.FIRST,
    Repeat.ALWAYS,
)
WIPE = Command(
    0x02,
    "wipe",
    "Erases every secret in RAM but the link key, and ends all connections and logins.",
    (),
    replies.WipeReply,
    Route.SWEEPING,
    secret=True,
    access=Access.USER_OR_BEFORE_INIT,
    logging=Logging.EACH,
)
KEEP_KEYS = Command(
    0x03,
    "keep_keys",
    "Erases this connection's keys without a name, but for those with these 32-bit handles.",
    (string("handles", 4 * KEY_SLOTS),),
    Reply,
    Route.ITSELF,
)
CLOSE_KEY = Command(0x13, "close_key", "Erases a key that has no name.", (_HANDLE,), Reply, Route.CLOSE, use=Use.ERASE)
LOAD_KEY = Command(
    0x11,
    "load_key",
    "Loads a key from its public parts and then, if it is private, its secret ones.",
    (_NAME, *_KEY_TYPE, number("note"), number("policy"), _PARTS),
    replies.KeyReply,
    Route.NAMING,
    Repeat.UNLESS_NAMED,
    secret=True,
    access=Access.KEEPER_IF_NAMED,
    logging=Logging.EACH,
    action="import",
    closer=CLOSE_KEY,
)
GENERATE = Command(
    0x12,
    "generate",
    "Makes a key. `secret_parts` is empty unless `exported` is 1, which a named key does not allow.",
    (_NAME, *_KEY_TYPE, number("exported"), number("policy")),
    replies.GeneratedKeyReply,
    Route.NAMING,
    Repeat.UNLESS_NAMED,
    secret=True,
    access=Access.KEEPER_IF_NAMED,
    logging=Logging.EACH,
    action="keygen",
    closer=CLOSE_KEY,
)
FIND_KEY = Command(
    0x14,
    "find_key",
    "Gives the handle of a named key.",
    (_NAME,),
    replies.KeyReply,
    Route.ITSELF,
    Repeat.ALWAYS,
    use=Use.DESCRIBE,
)
LIST_KEYS = Command(
    0x15, "list_keys", "Gives the names, each followed by a space.", (), replies.NamesReply, Route.ITSELF, Repeat.ALWAYS
)
DELETE_KEY = Command(
    0x16,
    "delete_key",
    "Erases a named key.",
    (_NAME,),
    Reply,
    Route.NAMING,
    use=Use.ERASE,
    logging=Logging.EACH,
    action="delete",
)
PUBLIC_KEY = Command(
    0x17,
    "public_key",
    "Gives a key's identity: its public parts, or a fingerprint if it has none.",
    (_HANDLE,),
    replies.PublicKeyReply,
    Route.KEY,
    secret=True,
    use=Use.DESCRIBE,
)
SIGN = Command(
    0x20,
    "sign",
    "Signs a digest, or a short message.",
    _CALL,
    replies.SignatureReply,
    Route.KEY,
    secret=True,
    use=Use.SIGN,
    is_sealed=False,
)
VERIFY = Command(0x21, "verify", "Checks a signature.", (*_CALL, _SIGNATURE), Reply, Route.KEY, use=Use.VERIFY)
ENCRYPT = Command(
    0x22, "encrypt", "Encrypts a short secret.", _CALL, replies.CiphertextReply, Route.KEY, secret=True, use=Use.ENCRYPT
)
DECRYPT = Command(
    0x23,
    "decrypt",
    "Decrypts one. `padded` is `size` bytes of plaintext and then zeros, and its length does not depend on `valid`.",
    _CALL,
    replies.PlaintextReply,
    Route.KEY,
    secret=True,
    use=Use.DECRYPT,
)
DERIVE = Command(
    0x24,
    "derive",
    "Validates the peer's public value, which is the `input`, and agrees a secret.",
    _CALL,
    replies.SecretReply,
    Route.KEY,
    secret=True,
    use=Use.DERIVE,
)
SIGN_BATCH = Command(
    0x29,
    "sign_batch",
    f"`sign` for each of up to {BATCH_INPUTS} strings in `inputs`. If one fails, no signature is given.",
    (_HANDLE, _PARAMETERS, string("inputs", PARTS_BYTES)),
    replies.SignaturesReply,
    Route.KEY,
    secret=True,
    use=Use.SIGN,
    is_sealed=False,
    batch_of=SIGN,
)
ABORT = Command(0x2D, "abort", "Erases an operation that has not finished.", (_OPERATION,), Reply, Route.CLOSE)
START = Command(
    0x2A,
    "start",
    "Starts an operation on long data, with the key `handle`. If that is 0, `kind` and `parts` give a cipher's key for "
    "this operation alone. `signature` is the one to verify.",
    (_HANDLE, number("use"), _PARAMETERS, _SIGNATURE, number("kind"), _PARTS),
    replies.OperationReply,
    Route.KEY,
    Repeat.WITHOUT_HANDLE,
    secret=True,
    closer=ABORT,
)
UPDATE = Command(
    0x2B,
    "update",
    "Takes the next piece. `index` counts the updates before it. Any error ends the operation.",
    _PIECE,
    replies.OutputReply,
    Route.OPERATION,
    is_sealed=False,
)
FINISH = Command(
    0x2C,
    "finish",
    "Takes the last piece, and ends the operation.",
    _PIECE,
    replies.OutputReply,
    Route.OPERATION,
    secret=True,
    is_sealed=False,
)
MODMUL = Command(
    0x30,
    "modmul",
    "a b mod n.",
    (string("a"), string("b"), string("n")),
    replies.IntegerReply,
    Route.ANY,
    Repeat.ALWAYS,
    secret=True,
)
MODEXP = Command(
    0x31,
    "modexp",
    "a^e mod n.",
    (string("a"), string("e"), string("n")),
    replies.IntegerReply,
    Route.ANY,
    Repeat.ALWAYS,
    secret=True,
)
TIME_PRODUCT = Command(
    0x32,
    "time_product",
    "`modmul` for an odd n, with the engine's own count for its Montgomery product.",
    (string("a"), string("b"), string("n")),
    replies.TimedProductReply,
    Route.FIRST,
    secret=True,
)
ENGINE_USAGE = Command(
    0x33,
    "engine_usage",
    "All cycles for which the prime and binary engines have worked, and have multiplied. Both wrap around.",
    (),
    replies.UsageReply,
    Route.HOME,
)
GF2M_MUL = Command(
    0x40,
    "gf2m_mul",
    "a b mod f, for polynomials over GF(2). Bit i is the coefficient of x^i, and f has a constant term.",
    (string("a", POLYNOMIAL_BYTES), string("b", POLYNOMIAL_BYTES), string("f", POLYNOMIAL_BYTES)),
    replies.PolynomialReply,
    Route.ANY,
    Repeat.ALWAYS,
    secret=True,
)
GF2M_SQUARE = Command(
    0x41,
    "gf2m_square",
    "a^2 mod f.",
    (string("a", POLYNOMIAL_BYTES), string("f", POLYNOMIAL_BYTES)),
    replies.PolynomialReply,
    Route.ANY,
    Repeat.ALWAYS,
    secret=True,
)
TIME_LADDER = Command(
    0x42,
    "time_ladder",
    "The x of scalar * point on a binary curve, with the engine's own count. Not blinded: for public scalars only.",
    (number("curve"), string("scalar"), string("point")),
    replies.TimedLadderReply,
    Route.FIRST,
)
CAPTURE_ENTROPY = Command(
    0x53,
    "capture_entropy",
    "Gives `size` bytes (a multiple of 4) of consecutive raw one-bit samples, the first in the lowest bit.",
    (number("size"),),
    replies.SamplesReply,
    Route.HOME,
)

_CURSOR = number("cursor")
_CREDENTIAL = string("credential", STRETCHING_BYTES + 64)
_BACKUP_KEY = string("backup_key", 32)
_ATTACHING = (_NAME, number("attachment"), number("total"), number("offset"), string("data", BULK_BYTES))

STORE_INFO = Command(
    0x60,
    "store_info",
    "Describes the key store.",
    (),
    replies.StoreReply,
    Route.FIRST,
    Repeat.ALWAYS,
)
FIND_USER = Command(
    0x61,
    "find_user",
    "Gives what a host needs to log a user in.",
    (_NAME,),
    replies.UserReply,
    Route.FREE,
    Repeat.ALWAYS,
)
BEGIN_LOGIN = Command(
    0x62,
    "begin_login",
    "Counts an attempt and answers the handshake. Without a name, it opens an envelope for nobody.",
    (_NAME, number("time"), string("initiation", 48)),
    replies.HandshakeReply,
    Route.REFUSED,
    secret=True,
    action="login",
)
WITH_LOGIN = Command(
    0x63,
    "with_login",
    "Runs the request in `message`, under a login.",
    (number("login"), number("counter"), number("is_sealed"), string("message", ENVELOPED_BYTES)),
    replies.InnerReply,
    Route.REFUSED,
    secret=True,
)
FINISH_LOGIN = Command(
    0x64,
    "finish_login",
    "Inside `with_login`: opens the master key, which makes the login count.",
    (string("unwrapping_key", 32),),
    replies.RoleReply,
    Route.REFUSED,
    secret=True,
    action="login",
)
LOGOUT = Command(0x65, "logout", "Ends the login that it is sent under.", (), Reply, Route.ITSELF, secret=True)
INIT = Command(
    0x66,
    "init",
    "Makes the store and its first admin.",
    (string("label", LABEL_BYTES), number("flags"), number("time"), _CREDENTIAL),
    Reply,
    Route.CHANGE,
    secret=True,
)
ADD_USER = Command(
    0x67,
    "add_user",
    "Adds a user.",
    (_NAME, number("role"), _CREDENTIAL),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="user-add",
)
CHANGE_PIN = Command(
    0x68,
    "change_pin",
    "Gives a user a new PIN, and ends their other logins.",
    (_NAME, _CREDENTIAL),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.SELF_OR_ADMIN,
    logging=Logging.EACH,
    action="user-pin",
)
UNLOCK_USER = Command(
    0x69,
    "unlock_user",
    "Forgets a user's wrong PINs.",
    (_NAME,),
    Reply,
    Route.CHANGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="user-unlock",
)
DELETE_USER = Command(
    0x6A,
    "delete_user",
    "Deletes a user who owns no keys.",
    (_NAME,),
    Reply,
    Route.CHANGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="user-delete",
)
LIST_USERS = Command(
    0x6B,
    "list_users",
    "A page of users.",
    (_CURSOR,),
    replies.PageReply,
    Route.HOME,
    Repeat.ALWAYS,
    access=Access.ADMIN,
    action="user-list",
)
LIST_STORED_KEYS = Command(
    0x6C,
    "list_stored_keys",
    "A page of keys: the volatile ones and then the store's, or before `init` none.",
    (_CURSOR,),
    replies.PageReply,
    Route.ITSELF,
    Repeat.ALWAYS,
)
STORE_KEY = Command(
    0x6D,
    "store_key",
    "Stores a copy of the key `second`, which has no name. With 0 it makes an entry without a key.",
    (_NAME, number("second"), number("policy")),
    Reply,
    Route.NAMING,
    second_use=Use.COPY,
    secret=True,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="import",
)
SET_POLICY = Command(
    0x6E,
    "set_policy",
    "Sets and clears bits of a key's policy. An empty `owner` stays.",
    (_NAME, string("owner", NAME_BYTES), number("set"), number("clear")),
    Reply,
    Route.CHANGE,
    secret=True,
    use=Use.MANAGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
    action="policy",
)
READ_ATTACHMENT = Command(
    0x6F,
    "read_attachment",
    "A page of a key's attachment. `digest` changes when that is replaced.",
    (_NAME, number("attachment"), number("offset")),
    replies.AttachmentReply,
    Route.NAME,
    Repeat.ALWAYS,
    use=Use.LOOK_UP,
)
WRITE_ATTACHMENT = Command(
    0x70,
    "write_attachment",
    "The next page of a new attachment. With the last it replaces the old.",
    _ATTACHING,
    Reply,
    Route.CHANGE,
    use=Use.ATTACH,
    access=Access.KEEPER,
    logging=Logging.BATCHED,
    action="import",
)
RESTORE_ATTACHMENT = Command(
    0x71,
    "restore_attachment",
    "The same for anyone's key, unless that has one.",
    _ATTACHING,
    Reply,
    Route.CHANGE,
    use=Use.MANAGE,
    access=Access.ADMIN,
    logging=Logging.BATCHED,
    action="restore",
)
BACKUP_TAG = Command(
    0x72,
    "backup_tag",
    "HMAC-SHA-256 of a digest, under a key that is derived from the backup's.",
    (_BACKUP_KEY, _DIGEST),
    replies.TagReply,
    Route.HOME,
    secret=True,
    access=Access.ADMIN,
    action="backup",
)
EXPORT_ITEM = Command(
    0x73,
    "export_item",
    "The next user or key, sealed. `outcome` is the status for which it is left out, if any.",
    (_BACKUP_KEY, _CURSOR),
    replies.ExportedItemReply,
    Route.HOME,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.BATCHED,
    action="backup",
)
RESTORE_ITEM = Command(
    0x74,
    "restore_item",
    "Adds a user or key, unless it is there. `outcome` is the status for which it cannot be. `user` is the user's "
    "number in the backup, or that of the key's owner, and `is_missing` is 1 if the store lacked the item.",
    (_BACKUP_KEY, number("check_only"), string("item", BULK_BYTES)),
    replies.RestoredItemReply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.BATCHED,
    action="restore",
)
READ_LOG = Command(
    0x75,
    "read_log",
    "A page of the audit log, checked.",
    (_CURSOR,),
    replies.PageReply,
    Route.HOME,
    Repeat.ALWAYS,
    secret=True,
    access=Access.LOG_READER,
    action="audit",
)
CONFIGURE = Command(
    0x76,
    "configure",
    "Changes the settings that are not 0 or empty.",
    (number("ip"), string("mac", 6), string("link_key", LINK_KEY_BYTES)),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN_OR_UART,
    logging=Logging.EACH,
)
FACTORY_RESET = Command(
    0x77,
    "factory_reset",
    "Destroys the store, unless a key is protected, and keeps the settings.",
    (),
    Reply,
    Route.SWEEPING,
    secret=True,
    access=Access.ADMIN,
    action="factory-reset",
)
BUTTON_RESET = Command(
    0x78,
    "button_reset",
    "Destroys any store, if the button was pressed since this connection last asked, within the patience.",
    (),
    Reply,
    Route.SWEEPING,
    secret=True,
)
RANDOM = Command(
    0x79, "random", "Gives `size` bytes from the random generator.", (number("size"),), replies.RandomReply, Route.ANY
)
RENAME_KEY = Command(
    0x7A,
    "rename_key",
    "Gives a stored key a name that is free. It keeps its handle and its attachments.",
    (_NAME, string("new_name", NAME_BYTES)),
    Reply,
    Route.NAMING,
    secret=True,
    use=Use.AMEND,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="rename",
)
NARROW_POLICY = Command(
    0x7B,
    "narrow_policy",
    "Forbids uses or backups of a stored key. It can only set bits of the policy.",
    (_NAME, number("set")),
    Reply,
    Route.CHANGE,
    secret=True,
    use=Use.AMEND,
    access=Access.KEEPER,
    logging=Logging.EACH,
    action="policy",
)

COMMANDS: list[Command[Reply]] = [value for value in list(globals().values()) if isinstance(value, Command)]
