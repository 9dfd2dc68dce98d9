"""`user`."""

from monpro.cli.connection import note_lone_board, open_chosen_device, require_device
from monpro.cli.parser import Arguments, Commands, Parser
from monpro.cli.pin_input import read_new_pin, user_of
from monpro.cli.tables import print_columns, print_json
from monpro.spec.store import Role
from monpro.store.users import User

_EXAMPLE = "monpro user add alice --new-pin-file alice.pin"


def register(commands: Commands) -> None:
    family = commands.add_family("user", "manage the store's users", _EXAMPLE)
    parser = family.add("add", add, "add a user", _EXAMPLE)
    parser.add_argument("name", metavar="NAME")
    roles = [role.name.lower() for role in Role]
    parser.add_argument("--role", choices=roles, default=roles[0], help=f"(default: {roles[0]})")
    _add_new_pin(parser)

    parser = family.add("list", list_users, "list the users", "monpro user list --json")
    parser.add_argument("--json", action="store_true", help="print JSON")

    parser = family.add("pin", change_pin, "change a PIN", "monpro --user alice user pin")
    parser.add_argument("name", metavar="NAME", nargs="?", help="(default: the user who logs in)")
    _add_new_pin(parser)

    family.add("unlock", unlock, "forget a user's wrong PINs", "monpro user unlock alice").add_argument(
        "name", metavar="NAME"
    )
    family.add("delete", delete, "delete a user who owns no keys", "monpro user delete alice").add_argument(
        "name", metavar="NAME"
    )


def _add_new_pin(parser: Parser) -> None:
    parser.add_argument("--new-pin-file", metavar="FILE", help="its first line is the new PIN (default: ask twice)")


def add(arguments: Arguments) -> None:
    require_device(arguments)
    pin = read_new_pin(arguments.new_pin_file, arguments.name, "--new-pin-file")
    with open_chosen_device(arguments) as device:
        device.store.add_user(arguments.name, pin, arguments.role)


def list_users(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        users = device.store.users()
        note_lone_board(device)
    if arguments.json:
        print_json(users)
    else:
        print_columns([(user.name, user.role, _state(user)) for user in users])


def _state(user: User) -> str:
    states = {"damaged": user.damaged, "locked": user.locked, "has yet to log in since the upgrade": user.old_pin}
    return ", ".join(text for text, holds in states.items() if holds)


def change_pin(arguments: Arguments) -> None:
    require_device(arguments)
    name = user_of(arguments) if arguments.name is None else arguments.name
    pin = read_new_pin(arguments.new_pin_file, name, "--new-pin-file")
    with open_chosen_device(arguments) as device:
        device.store.change_pin(pin, name)


def unlock(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        device.store.unlock_user(arguments.name)


def delete(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        device.store.delete_user(arguments.name)
