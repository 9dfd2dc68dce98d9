"""The search of the key store, with which a host finds a few keys among many, and keeps up with their changes."""

from dataclasses import dataclass
from typing import Annotated

from monpro.spec.command import Command, Repeat, Route
from monpro.spec.replies import Reply
from monpro.spec.store_replies import KeyRow
from monpro.spec.wire import BULK_BYTES, NAME_BYTES, PARTS_BYTES, TERM_BYTES, number, string

_Part = Annotated[bytes, PARTS_BYTES]


@dataclass(frozen=True)
class FoundRow(KeyRow):
    found: int
    """Bits of `Found`."""
    shape: int
    """Keys of one shape differ only in their first public part."""
    public: _Part
    certificates: _Part
    attributes: _Part


@dataclass(frozen=True)
class SearchReply(Reply):
    rows: _Part
    cursor: int
    era: int
    changes: int
    is_in_step: int
    keys: int


SEARCH_KEYS = Command(
    0xA8,
    "search_keys",
    "A page of the keys that have changed, and of those that meet any term. See [Searches](#searches).",
    (
        number("cursor"),
        number("era"),
        number("changes"),
        string("owner", NAME_BYTES),
        number("with_certificates"),
        string("named", NAME_BYTES),
        number("kinds"),
        *(string(term, TERM_BYTES) for term in ("unless", "in_attributes", "in_certificates", "public", "digest")),
        string("frames", BULK_BYTES),
    ),
    SearchReply,
    Route.ITSELF,
    Repeat.ALWAYS,
)
