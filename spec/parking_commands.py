"""A key without a name can wait on its host, sealed, so that it takes no slot."""

from dataclasses import dataclass
from typing import Annotated

from monpro.spec.algorithm import Use
from monpro.spec.command import Command, Route
from monpro.spec.replies import KeyReply, Reply
from monpro.spec.wire import MESSAGE_BYTES, number, string

_PARKED_BYTES = MESSAGE_BYTES - 64


@dataclass(frozen=True)
class ParkedReply(Reply):
    parked: Annotated[bytes, _PARKED_BYTES]


PARK_KEY = Command(
    0xA9,
    "park_key",
    "Seals a copy of the key `second`, which has no name. Only this connection can have it opened again.",
    (number("second"),),
    ParkedReply,
    Route.REFUSED,
    second_use=Use.COPY,
    secret=True,
)
UNPARK_KEY = Command(
    0xAA,
    "unpark_key",
    "Gives a parked key a slot.",
    (string("parked", _PARKED_BYTES),),
    KeyReply,
    Route.REFUSED,
    secret=True,
)
