"""The commands of two-person control."""

from monpro.spec import store_replies
from monpro.spec.command import Command, Repeat, Route
from monpro.spec.replies import Reply
from monpro.spec.store import Access, Logging
from monpro.spec.wire import number

SET_QUORUM = Command(
    0x82,
    "set_quorum",
    "Sets how many admins must agree to a change.",
    (number("quorum"),),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN,
    logging=Logging.EACH,
    needs_quorum=True,
    action="quorum",
)
LIST_REQUESTS = Command(
    0x83,
    "list_requests",
    "A page of the requests that wait for approval.",
    (number("cursor"),),
    store_replies.PageReply,
    Route.HOME,
    Repeat.ALWAYS,
    access=Access.ADMIN,
    action="approvals",
)
APPROVE = Command(
    0x84,
    "approve",
    "Agrees to a request that waits.",
    (number("id"),),
    Reply,
    Route.CHANGE,
    secret=True,
    access=Access.ADMIN,
)
REJECT = Command(
    0x85, "reject", "Ends such a request.", (number("id"),), Reply, Route.CHANGE, secret=True, access=Access.ADMIN
)
