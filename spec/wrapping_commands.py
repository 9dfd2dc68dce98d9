"""The commands that move a key in or out under another, which is `second`."""

from monpro.spec import commands, replies
from monpro.spec.algorithm import Use
from monpro.spec.command import Command, Route
from monpro.spec.store import Access, Logging
from monpro.spec.wire import BULK_BYTES, NAME_BYTES, PARAMETER_BYTES, number, string

_UNDER = (number("second"), number("method"), string("oaep", PARAMETER_BYTES))

WRAP = Command(
    0xA0,
    "wrap",
    "Encrypts an exportable key under the key `second`. For an RSA key, `oaep` is the parameters of its `encrypt`, "
    "and `aes_size` the bytes of the AES key that is made on the way.",
    (number("handle"), *_UNDER, number("aes_size")),
    replies.CiphertextReply,
    Route.CHANGE,
    use=Use.EXPORT,
    second_use=Use.WRAP,
    secret=True,
    logging=Logging.EACH,
)
UNWRAP = Command(
    0xA1,
    "unwrap",
    "Loads a key that is wrapped under the key `second`. It must have that `kind` and, unless it is 0, that `domain`.",
    (
        string("name", NAME_BYTES),
        *map(number, ("kind", "domain", "policy")),
        *_UNDER,
        string("wrapped", BULK_BYTES),
    ),
    replies.KeyReply,
    Route.NAMING,
    second_use=Use.UNWRAP,
    secret=True,
    access=Access.KEEPER_IF_NAMED,
    logging=Logging.EACH,
    closer=commands.CLOSE_KEY,
)
