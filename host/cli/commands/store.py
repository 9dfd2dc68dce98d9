"""`init`, `policy`, `configure` and `factory-reset`."""

import argparse

from monpro.cli.addresses import ip_address, mac_address
from monpro.cli.connection import open_chosen_device, require_device
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, bare_name
from monpro.cli.pin_input import pin_file_of, read_new_pin, user_of
from monpro.cli.terminal import naming, note
from monpro.errors import DeviceError, InputError
from monpro.link.message import error_named
from monpro.spec.store import FIRST_USER
from monpro.store.store import BUTTON_SECONDS


def register(commands: Commands) -> None:
    parser = commands.add("init", init, "make the key store, and the user admin", "monpro --pin-file admin.pin init")
    parser.add_argument("--label", default="", metavar="TEXT", help="what `info` calls the store")
    parser.add_argument("--no-backup", action="store_true", help="no key can ever be backed up")
    parser.add_argument("--erase-on-tamper", action="store_true", help="the tamper input destroys the store")

    parser = commands.add("policy", policy, "change a stored key's policy", "monpro policy release --owner alice")
    parser.add_argument("name", metavar="NAME", type=bare_name)
    parser.add_argument("--owner", metavar="USER", help="give the key to this user")
    parser.add_allow()
    parser.add_argument(
        "--no-backup", dest="backup", action="store_false", default=None, help="leave it out of backups, for good"
    )
    nonces = parser.add_mutually_exclusive_group()
    nonces.add_argument("--deterministic", action="store_true", default=None, help="Ed25519: sign as RFC 8032 does")
    nonces.add_argument(
        "--hedged", dest="deterministic", action="store_false", default=argparse.SUPPRESS, help="Ed25519: random nonces"
    )
    parser.add_argument("--approvals", type=int, metavar="M", help="each use needs M admins besides its owner")
    protection = parser.add_mutually_exclusive_group()
    protection.add_argument("--protect", action="store_true", default=None, help="refuse to delete it")
    protection.add_argument("--unprotect", dest="protect", action="store_false", default=argparse.SUPPRESS)

    parser = commands.add("configure", configure, "change addresses or the link key", "monpro configure --ip 10.0.0.7")
    parser.add_argument("--ip", type=ip_address, help="the device's IPv4 address")
    parser.add_argument("--mac", type=mac_address, help="its MAC address")
    parser.add_argument("--new-link-key", metavar="FILE", help="the network's key; a missing file is created")

    parser = commands.add("factory-reset", factory_reset, "destroy the key store", "monpro factory-reset --yes")
    parser.add_argument("--yes", action="store_true", help="confirm that every stored key and user is to be lost")
    parser.add_argument(
        "--button",
        action="store_true",
        help="wait for the device's button, in place of a login; this also destroys protected keys",
    )


def init(arguments: Arguments) -> None:
    if user_of(arguments) != FIRST_USER:
        raise InputError(f"`init` makes the user {FIRST_USER}, not {user_of(arguments)}; add others afterwards")
    with open_chosen_device(arguments) as device:
        if refusal := {"ready": "store_exists", "absent": "store_absent"}.get(device.store.info()["state"]):
            raise error_named(refusal)  # Before anyone types a PIN twice.
        pin = read_new_pin(pin_file_of(arguments), FIRST_USER, "--pin-file")
        options = {"backup": not arguments.no_backup, "erase_on_tamper": arguments.erase_on_tamper}
        device.store.init(pin, label=arguments.label, **options)


def policy(arguments: Arguments) -> None:
    names = ("owner", "allow", "protect", "backup", "deterministic", "approvals")
    changes = {name: getattr(arguments, name) for name in names}
    if all(change is None for change in changes.values()):
        raise InputError("give a change, such as --owner, --allow or --protect; `monpro keys` shows policies")
    with open_chosen_device(arguments) as device, naming(DEVICE_PREFIX + arguments.name, InputError):
        device.store.set_policy(arguments.name, **changes)


def configure(arguments: Arguments) -> None:
    from monpro.link.link_key import ensure_link_key

    if (arguments.ip, arguments.mac, arguments.new_link_key) == (None, None, None):
        raise InputError("give --ip, --mac or --new-link-key")
    require_device(arguments)
    link_key = b"" if arguments.new_link_key is None else ensure_link_key(arguments.new_link_key)
    with open_chosen_device(arguments) as device:
        device.store.configure(ip=arguments.ip, mac=arguments.mac, link_key=link_key)


def factory_reset(arguments: Arguments) -> None:
    if not arguments.yes:
        raise InputError("this destroys every stored key and user: confirm with --yes")
    with open_chosen_device(arguments) as device:
        state = device.store.info()["state"]
        if state == "empty":
            note("the device has no key store")
            return
        if arguments.button and state not in ("absent", "no flash"):
            note(f"press the device's button within {BUTTON_SECONDS} s")
        try:
            device.store.factory_reset(button=arguments.button)
        except DeviceError as error:
            if arguments.button or state not in ("damaged", "newer"):
                raise
            raise InputError(f"{error}; nobody can log in, so use --button") from None
