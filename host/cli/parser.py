"""The argument parser, and the options that several commands have."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from monpro.errors import InputError
from monpro.keyfile.names import find_hash

Arguments = argparse.Namespace

DEVICE_PREFIX = "device:"

# Files that only open something, so that a later one may override an alias's.
_CREDENTIALS = ("link_key", "passphrase_file", "pin_file")

_EXIT_STATUS = """\
exit status:
  0 done, 1 signature or ciphertext not valid, 2 bad usage or input, 3 device or link fault

`monpro COMMAND --help` shows a command's options and an example."""


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **settings)
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")

    def add_input(self, meaning: str) -> None:
        self.add_argument("--in", dest="input", metavar="FILE", help=f"{meaning} (default: standard input)")

    def add_output(self, meaning: str, **kept_inputs: str) -> None:
        """`kept_inputs` says what those inputs are, by their destinations, that the output cannot stand in for."""
        self.add_argument("--out", dest="output", metavar="FILE", help=f"{meaning} (default: standard output)")
        self.add_argument("--force", action="store_true", help="replace a file that holds a private key or a backup")
        self.set_defaults(kept_inputs=kept_inputs)

    def add_key(self, meaning: str) -> None:
        self.add_argument("--key", required=True, help=f"{meaning}: a file, or device:NAME")
        self.add_argument("--passphrase-file", metavar="FILE", help="its first line opens the key (default: ask)")

    def add_hash(self, default: str | None) -> None:
        self.add_argument(
            "--hash",
            type=hash_name,
            default=default,
            help="sha1, sha224, sha256 (default), sha384, sha512, sha512-224 or sha512-256",
        )

    def add_allow(self) -> None:
        uses = "some of sign,derive,decrypt,encrypt,wrap,unwrap, or none"
        self.add_argument("--allow", type=_words, metavar="LIST", help=f"a stored key's uses: {uses}")

    def add_curve(self) -> None:
        self.add_argument("--curve", type=_curve_name, metavar="NAME", help="the curve of a key that is a bare point")


class Commands:
    """A set of subcommands."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self._choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(self, name: str, run: Callable[[Arguments], None], summary: str, example: str) -> Parser:
        """Adds a command and gives its parser. `run` fails by raising a `monpro.Error`."""
        parser = self._add(name, summary, example)
        parser.set_defaults(run=run)
        return parser

    def add_family(self, name: str, summary: str, example: str) -> "Commands":
        """Adds a command that has subcommands of its own."""
        return Commands(self._add(name, summary, example))

    def _add(self, name: str, summary: str, example: str) -> Parser:
        description = f"{summary[0].upper()}{summary[1:]}."
        parser = self._choices.add_parser(name, help=summary, description=description, epilog=f"example:\n  {example}")
        _add_device_options(parser)
        return parser


def build_parser(registrars: Iterable[Callable[[Commands], None]]) -> Parser:
    description = "Signs, verifies, agrees keys and enciphers on a MonPro coprocessor or its simulation."
    parser = Parser(prog="monpro", description=description, epilog=_EXIT_STATUS)
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    _add_device_options(parser)
    parser.set_defaults(device=None, board=None, link_key=None, user=None, pin_file=None, verbose=False)
    commands = Commands(parser)
    for register in registrars:
        register(commands)
    return parser


def _add_device_options(parser: Parser) -> None:
    """These may stand before the command or after it."""
    group = parser.add_argument_group("device options", argument_default=argparse.SUPPRESS)
    group.add_argument(
        "--device",
        metavar="URL",
        action=_AddDevice,
        help="sim, a serial port, socket://HOST:PORT, udp://HOST[:PORT] or unix://[PATH] "
        "(default: $MONPRO_DEVICE; without it, only work with key files runs, on sim)",
    )
    group.add_argument("--board", metavar="URL", help="use only this one of the boards of `monpro serve`")
    group.add_argument("--link-key", metavar="FILE", help="the key of a udp:// link (default: $MONPRO_LINK_KEY)")
    group.add_argument("--user", metavar="NAME", help="who logs in to the store (default: $MONPRO_USER, else admin)")
    group.add_argument(
        "--pin-file", metavar="FILE", help="its first line is the PIN (default: $MONPRO_PIN_FILE, else ask)"
    )
    group.add_argument("-v", "--verbose", action="store_true", help="show each request, without its secrets")


def bare_name(text: str) -> str:
    return text.removeprefix(DEVICE_PREFIX)


def _words(text: str) -> list[str]:
    return [word.strip().lower() for word in text.split(",")]


def hash_name(text: str) -> str:
    return _looked_up(find_hash, text)


def _curve_name(text: str) -> str:
    from monpro.keyfile.bare import find_point_curve

    return _looked_up(find_point_curve, text)


def _looked_up(find: Callable[[str], str], text: str) -> str:
    try:
        return find(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class _Store(argparse.Action):
    """Of an option given twice the last counts, but not if it names a file to work on: the first would be skipped."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: Arguments, values: Any, option_string: str | None = None
    ) -> None:
        names_work = (self.metavar in ("FILE", "DIR") or self.dest == "key") and self.dest not in _CREDENTIALS
        if names_work and getattr(namespace, self.dest, None) not in (None, self.default):
            raise argparse.ArgumentError(self, "is given twice, and takes one file")
        setattr(namespace, self.dest, values)


class _AddDevice(argparse.Action):
    """The last counts, except for `serve`. Each parser has its own list, since a command's would replace the first."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Arguments, values: Any, *_: Any, **__: Any) -> None:
        namespace.device = values
        vars(namespace).setdefault(f"devices of {parser.prog}", []).append(values)


def all_devices(arguments: Arguments) -> list[str]:
    return [url for name, urls in sorted(vars(arguments).items()) if name.startswith("devices of ") for url in urls]


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"monpro {version('monpro')}")
        parser.exit()
