"""The commands with which a store vouches for its keys and its log. docs/proof.md has what they sign."""

from monpro.spec import store_replies
from monpro.spec.algorithm import Use
from monpro.spec.command import Command, Repeat, Route
from monpro.spec.store import Access, Logging
from monpro.spec.wire import CHALLENGE_BYTES, NAME_BYTES, number, string

IDENTITY = Command(
    0x86,
    "identity",
    "Gives the store's identity key, and its signed word for the key that signs the log.",
    (),
    store_replies.IdentityReply,
    Route.HOME,
    Repeat.ALWAYS,
)
ATTEST = Command(
    0x87,
    "attest",
    "Makes a statement about a stored key, and signs it with the identity key.",
    (string("name", NAME_BYTES), string("challenge", CHALLENGE_BYTES)),
    store_replies.SignedReply,
    Route.HOME,
    secret=True,
    use=Use.MANAGE,
    access=Access.ADMIN,
    logging=Logging.EACH,
)
EXPORT_LOG = Command(
    0x88,
    "export_log",
    "The next piece of the log after the entry `since`. Send `state` back, until a `signature` of all pieces comes.",
    (number("since"), string("state", store_replies.EXPORT_STATE_BYTES)),
    store_replies.LogPieceReply,
    Route.HOME,
    secret=True,
    access=Access.LOG_READER,
    action="audit-export",
)
