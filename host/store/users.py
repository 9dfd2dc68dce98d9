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
    old_pin: bool
    """Whether they have yet to log in since format 1, whose backups and copies of the flash still act as their PIN."""

    @classmethod
    def from_row(cls, row: store_replies.UserRow) -> Self:
        states = (row.is_locked, row.is_damaged, row.has_old_pin)
        return cls(text_of(row.name), word_for(Role, row.role), *map(bool, states))
