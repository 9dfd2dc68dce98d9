"""The commands that every device has: about itself, its keys and its engines."""

from dataclasses import replace

from monpro.spec import replies
from monpro.spec.algorithm import Use
from monpro.spec.command import Command, Repeat, Route
from monpro.spec.replies import Reply
from monpro.spec.store import Access, Logging
from monpro.spec.wire import (
    BATCH_INPUTS,
    BULK_BYTES,
    DIGEST_BYTES,
    KEY_SLOTS,
    NAME_BYTES,
    PARAMETER_BYTES,
    PARTS_BYTES,
    POLYNOMIAL_BYTES,
    SIGNATURE_BYTES,
    Sealing,
    number,
    string,
)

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
    "Gives a key's identity: its public parts, or for a secret key 16 random bytes.",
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
    sealing=Sealing.TAG,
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
    f"`sign` for each of up to {BATCH_INPUTS} strings in `inputs`. For one that fails, `signatures` has an empty "
    "string and then its status.",
    (_HANDLE, _PARAMETERS, string("inputs", PARTS_BYTES)),
    replies.SignaturesReply,
    Route.KEY,
    secret=True,
    use=Use.SIGN,
    sealing=Sealing.TAG,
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
    action="cipher",
    closer=ABORT,
)
UPDATE = Command(
    0x2B,
    "update",
    "Takes the next piece. `index` counts the updates before it. Any error ends the operation.",
    _PIECE,
    replies.OutputReply,
    Route.OPERATION,
    sealing=Sealing.TAG,
)
FINISH = Command(
    0x2C,
    "finish",
    "Takes the last piece, and ends the operation.",
    _PIECE,
    replies.OutputReply,
    Route.OPERATION,
    secret=True,
    sealing=Sealing.TAG,
)
UPDATE_SEALED = replace(
    UPDATE,
    opcode=0xA4,
    name="update_sealed",
    summary="`update`, for a piece that a login encrypts.",
    sealing=Sealing.CHACHA,
)
FINISH_SEALED = replace(
    FINISH, opcode=0xA5, name="finish_sealed", summary="The same for `finish`.", sealing=Sealing.CHACHA
)
UPDATE_BY_CCM = replace(
    UPDATE, opcode=0xA6, name="update_by_ccm", summary="A quicker `update_sealed`, for an AES key.", sealing=Sealing.CCM
)
DECAPSULATE = replace(
    DERIVE,
    opcode=0xA7,
    name="decapsulate",
    summary="`derive`, for a ciphertext of ML-KEM, which a login need not hide.",
    sealing=Sealing.REPLY,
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
