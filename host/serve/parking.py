"""Lets a private key without a name give its slot away. It waits here, sealed by its board, until it is used again."""

from monpro.serve.board import Board, Held
from monpro.spec.parking_commands import PARK_KEY, UNPARK_KEY


def park_one(board: Board, live: list[Held]) -> Held | None:
    """Gives the first key that may be parked a `source`, so that it can be freed. Call it in the board's turn."""
    for held in live:
        if held.may_park and held.place and (reply := board.ask(PARK_KEY, second=held.place.handle).fields):
            held.source = (UNPARK_KEY, {"parked": reply.parked})
            return held
    return None
