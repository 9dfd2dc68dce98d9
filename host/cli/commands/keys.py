"""`keygen`, `import`, `keys`, `rename`, `delete` and `pubkey`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING

from monpro.arguments import as_name
from monpro.cli.connection import open_chosen_device, open_device, open_key, require_device
from monpro.cli.files import input_name, open_output, read_input
from monpro.cli.key_input import ask_twice, open_key_file, read_new_passphrase
from monpro.cli.new_keys import POLICY_OPTIONS, add_policy, has_policy, policy_of
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, bare_name
from monpro.cli.secret_input import add_key_format, key_path, read_secret
from monpro.cli.tables import print_columns, print_json
from monpro.cli.terminal import is_agreed, named, naming, note, progress
from monpro.errors import InputError
from monpro.key import Key
from monpro.key_fields import secret_rule, secret_types
from monpro.keyfile.limits import MAX_FILE_BYTES
from monpro.keyfile.passphrase import OPENSSL_LINE_BYTES
from monpro.secret_key import SecretKey
from monpro.spec.algorithms import ALGORITHMS
from monpro.store.listings import KeyEntry, uses_of

if TYPE_CHECKING:
    from monpro.pkcs11.labels import Identity


def register(commands: Commands) -> None:
    parser = commands.add("keygen", keygen, "make a key on the device", "monpro keygen --alg P-256 --out key.pem")
    names = ", ".join(name for row in ALGORITHMS.values() if row.can_generate for name in row.key_names)
    parser.add_argument("--alg", required=True, help=f"one of {names}")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--out", dest="output", metavar="FILE", help="export it, once; - is standard output")
    where.add_argument("--name", type=bare_name, help="keep it in the device's store under this name")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    lock = parser.add_mutually_exclusive_group()
    lock.add_argument("--encrypt", action="store_true", help="ask for a passphrase to encrypt the file with")
    lock.add_argument("--passphrase-file", metavar="FILE", help="encrypt the file with this one's first line")
    add_policy(parser)

    parser = commands.add(
        "import", import_key, "keep a key on the device under a name", "monpro import --key key.pem --name release"
    )
    parser.add_argument("--key", type=key_path, metavar="FILE", help="the key file; its certificates are kept too")
    names = ", ".join(name for row in ALGORITHMS.values() if row.is_secret for name in row.key_names)
    parser.add_argument("--alg", help=f"only for a secret key, whose file is raw or in hex: one of {names}")
    add_key_format(parser)
    parser.add_argument(
        "--cert", dest="certificate", metavar="FILE", help="its certificate or chain, of X.509 or OpenSSH"
    )
    parser.add_argument("--passphrase-file", metavar="FILE", help="its first line opens the key (default: ask)")
    parser.add_curve()
    parser.add_argument("--name", required=True, type=bare_name, help="what follows device: in a later --key")
    add_policy(parser)

    parser = commands.add("keys", list_keys, "list the named keys on the device", "monpro --device /dev/ttyUSB1 keys")
    parser.add_argument("--json", action="store_true", help="print JSON")

    parser = commands.add("rename", rename, "give a stored key another name", "monpro rename release release-2026")
    parser.add_argument("old", metavar="OLD", type=bare_name)
    parser.add_argument("new", metavar="NEW", type=bare_name)

    parser = commands.add("delete", delete, "erase a named key", "monpro delete release")
    parser.add_argument("name", metavar="NAME", type=bare_name)
    parser.add_argument("--yes", action="store_true", help="do not ask first on a terminal")

    parser = commands.add("pubkey", pubkey, "write a public key", "monpro pubkey --key device:release --out public.pem")
    parser.add_key("a private key, public key or certificate")
    parser.add_curve()
    parser.add_argument(
        "--format", type=str.lower, choices=("pem", "der", "ssh", "jwk"), default="pem", help="(default: pem)"
    )
    parser.add_argument("--cert", action="store_true", help="write a stored key's certificate or chain instead")
    parser.add_output("the public key")


def keygen(arguments: Arguments) -> None:
    if arguments.name is not None:
        if arguments.encrypt or arguments.passphrase_file is not None:
            raise InputError("a named key is not written to a file, so it takes no passphrase")
        with open_chosen_device(arguments) as device, _search_progress() as show:
            device.generate_key(arguments.alg, name=arguments.name, progress=show, **policy_of(arguments))
        return
    if has_policy(arguments):
        raise InputError(f"{POLICY_OPTIONS} go with --name")
    with open_output(arguments.output, binary=False, private=True, replace=arguments.force) as write:
        passphrase = _new_passphrase(arguments)
        with open_device(arguments) as device, _search_progress() as show:
            pem = device.generate_key_file(arguments.alg, passphrase=passphrase, progress=show)
        write(pem)


def import_key(arguments: Arguments) -> None:
    if arguments.key is None and arguments.certificate is None:
        raise InputError("give --key, --cert or both (see `monpro import --help`)")
    if arguments.key is None and has_policy(arguments):
        raise InputError(f"{POLICY_OPTIONS} go with --key; `monpro policy` changes a stored key")
    require_device(arguments)
    if arguments.alg is not None or arguments.key_format is not None:
        _import_secret(arguments)
        return
    found = None if arguments.key is None else open_key_file(arguments.key, arguments.passphrase_file, arguments.curve)
    chain = None if arguments.certificate is None else _read_chain(arguments.certificate)
    target = DEVICE_PREFIX + arguments.name
    with open_device(arguments) as device:
        if found is not None:
            with naming(f"{arguments.key} as {target}", InputError):
                device.load_key(found, name=arguments.name, certificate=chain, **policy_of(arguments))
        elif chain is not None:
            with naming(target, InputError):
                key = device.key(arguments.name)
            with naming(f"{input_name(arguments.certificate)} for {target}", InputError):
                key.set_certificate(chain)


def _import_secret(arguments: Arguments) -> None:
    if arguments.alg is None or arguments.key is None:
        raise InputError("a secret key needs both --alg and --key")
    if arguments.certificate or arguments.passphrase_file or arguments.curve:
        raise InputError("a secret key takes no --cert, no --passphrase-file and no --curve")
    secret = read_secret(arguments.key, arguments.key_format, secret_types(arguments.alg), secret_rule(arguments.alg))
    with open_device(arguments) as device, naming(f"{arguments.key} as {DEVICE_PREFIX}{arguments.name}", InputError):
        device.load_key(secret, algorithm=arguments.alg, name=arguments.name, **policy_of(arguments))


def _read_chain(path: str) -> bytes:
    from monpro.certified import Certificates

    content = read_input(path, MAX_FILE_BYTES, "a certificate")
    with naming(input_name(path), InputError):
        Certificates.read(content)
    return content


def list_keys(arguments: Arguments) -> None:
    from monpro.pkcs11.labels import identities

    with open_chosen_device(arguments) as device:
        entries = device.store.entries()
        shown = identities(device) if any(arguments.json or entry.attributes for entry in entries) else {}
        in_ram = [] if entries else device.keys()
        for sentence in device.store.check(reads_all=False):
            note(sentence)
    entries += [_entry_in_ram(key) for key in in_ram]
    if arguments.json:
        print_json([asdict(entry) | _label_and_id(shown.get(entry.name)) for entry in entries])
    else:
        print_columns([_cells(entry, shown.get(entry.name)) for entry in entries])


def _entry_in_ram(key: Key) -> KeyEntry:
    size = key.size if isinstance(key, SecretKey) else None
    return KeyEntry(key.name or "", key.algorithm, key.is_private, allow=uses_of(key._row), size=size)


def _label_and_id(identity: "Identity | None") -> dict[str, str | None]:
    return {"label": identity.label, "id": identity.id.hex()} if identity else {"label": None, "id": None}


def _cells(entry: KeyEntry, identity: "Identity | None") -> tuple[str, ...]:
    half = "damaged" if entry.damaged else "no key" if not entry.algorithm else "private" if entry.private else "public"
    half = "secret" if entry.size else half
    remarks = {
        f"allow={','.join(entry.allow) or 'none'}": entry.restricted,
        "no-backup": entry.stored and not entry.backup,
        "volatile": not entry.stored,
        "exportable": entry.exportable,
        "deterministic": entry.deterministic and entry.owner,
        "protected": entry.protected,
        f"approvals={entry.approvals}": entry.approvals > 0,
        "certificate": entry.certificate,
    }
    if identity and entry.attributes:  # Without attributes, the label is the name and the ID a hash of the key.
        remarks |= {f"label={identity.label!r}": identity.label != entry.name, f"id={identity.id.hex()}": True}
    policy = " ".join(remark for remark, holds in remarks.items() if holds and not entry.damaged)
    return entry.name, f"{entry.algorithm or '-':15}", half, entry.owner or "", policy


def _certificate(key: Key, form: str) -> bytes:
    from monpro.keyfile.certificates import read_certificates

    if form == "jwk":
        raise InputError("a certificate is written as pem, without its chain as der, or if it is OpenSSH's as ssh")
    return read_certificates(key.certificate())[0] if form == "der" else key.certificate(form)


def delete(arguments: Arguments) -> None:
    require_device(arguments)
    with naming(target := DEVICE_PREFIX + arguments.name, InputError):
        as_name(arguments.name)
        if not (arguments.yes or is_agreed(f"Erase {target} for good?")):
            raise InputError("was not erased")
    with open_device(arguments) as device, naming(target, InputError):
        device.delete_key(arguments.name)


def rename(arguments: Arguments) -> None:
    with (
        open_chosen_device(arguments) as device,
        naming(f"{DEVICE_PREFIX}{arguments.old} to {arguments.new}", InputError),
    ):
        device.store.rename(arguments.old, arguments.new)


def pubkey(arguments: Arguments) -> None:
    with (
        open_output(arguments.output, binary=arguments.format == "der") as write,
        open_key(arguments, private=False) as key,
        naming(arguments.key, InputError),
    ):
        write(_certificate(key, arguments.format) if arguments.cert else key.public_key(arguments.format))


def _new_passphrase(arguments: Arguments) -> bytes | None:
    if arguments.passphrase_file is not None:
        source, passphrase = arguments.passphrase_file, read_new_passphrase(arguments.passphrase_file)
    elif arguments.encrypt:
        source, passphrase = "--encrypt", ask_twice("Passphrase for the new key: ", "the new key is to be encrypted")
    else:
        return None
    if not passphrase:
        raise InputError(named(source, "the passphrase is empty"))
    if len(passphrase) > OPENSSL_LINE_BYTES or b"\0" in passphrase:
        note(f"warning: `openssl` cannot open this key: it ends a passphrase at a NUL or at {OPENSSL_LINE_BYTES} bytes")
    return passphrase


@contextmanager
def _search_progress() -> Iterator[Callable[[int], None]]:
    """Turns the device's running count of primality tests into steps of a bar."""
    shown = 0
    with progress("searching for primes", unit=" tests") as advance:

        def show(count: int) -> None:
            nonlocal shown
            advance(count - shown)
            shown = count

        yield show
