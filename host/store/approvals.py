"""The requests that wait for admins to agree."""

from dataclasses import dataclass
from typing import Self

from monpro.link.message import decode_rows
from monpro.spec.store_replies import NameRow, RequestRow
from monpro.store import details
from monpro.store.listings import text_of


@dataclass(frozen=True)
class Request:
    id: int
    user: str
    action: str
    key: str | None
    subject: str | None
    """The user that the action is about."""
    detail: str | None
    approved_by: tuple[str, ...]
    needed: int
    """How many admins besides its sender must approve."""
    seconds_left: int

    @classmethod
    def from_row(cls, row: RequestRow) -> Self:
        name, detail = text_of(row.subject) or None, details.describe(row.action, row.detail)
        is_about_user = details.is_about_user(row.action, row.detail)
        return cls(
            id=row.id,
            user=text_of(row.user),
            action=details.action_of(row.action),
            key=None if is_about_user else name,
            subject=name if is_about_user else None,
            detail=", ".join(filter(None, [f"user {name}" * is_about_user, detail])) or None,
            approved_by=tuple(text_of(each.name) for each in decode_rows(NameRow, row.approvers)),
            needed=row.needed,
            seconds_left=row.seconds_left,
        )
