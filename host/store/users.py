"""What a store tells of its users."""

from dataclasses import dataclass
from typing import Self

from monpro.spec import store_replies
from monpro.spec.store import Role
from monpro.store.listings import text_of, word_for


@dataclass(frozen=True)
class User:
    name: str
    role: str
    locked: bool
    damaged: bool

    @classmethod
    def from_row(cls, row: store_replies.UserRow) -> Self:
        return cls(text_of(row.name), word_for(Role, row.role), bool(row.is_locked), bool(row.is_damaged))
