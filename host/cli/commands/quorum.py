"""`quorum`, `approvals`, `approve` and `reject`."""

from monpro.cli.connection import note_lone_board, open_chosen_device
from monpro.cli.parser import Arguments, Commands
from monpro.cli.tables import print_columns, print_json
from monpro.store.approvals import Request

_HEADINGS = ("id", "user", "action", "key", "approved", "minutes left", "detail")


def register(commands: Commands) -> None:
    parser = commands.add("quorum", quorum, "set how many admins must agree to a change", "monpro quorum 2")
    parser.add_argument("quorum", metavar="M", type=int, help="the sender included; 1 ends two-person control")

    parser = commands.add("approvals", approvals, "list the requests that wait for approval", "monpro approvals")
    parser.add_argument("--json", action="store_true", help="print JSON")

    for name, run, summary in (("approve", approve, "agree to"), ("reject", reject, "end")):
        parser = commands.add(name, run, f"{summary} a request that waits", f"monpro --user bob {name} 17")
        parser.add_argument("id", metavar="ID", type=int, help="as `approvals` shows it")


def quorum(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        device.store.set_quorum(arguments.quorum)


def approvals(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        requests = device.store.approvals()
        note_lone_board(device)
    if arguments.json:
        print_json(requests)
    elif requests:
        print_columns([_HEADINGS, *map(_cells, requests)])


def approve(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        device.store.approve(arguments.id)


def reject(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        device.store.reject(arguments.id)


def _cells(it: Request) -> tuple[str, ...]:
    approved = f"{len(it.approved_by)} of {it.needed}" + f" ({', '.join(it.approved_by)})" * bool(it.approved_by)
    return str(it.id), it.user, it.action, it.key or "-", approved, str(it.seconds_left // 60), it.detail or ""
