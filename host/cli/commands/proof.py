"""`identity`, `attest` and `check`."""

import argparse
import json
from dataclasses import asdict

from monpro.cli.commands.audit import print_entries
from monpro.cli.connection import note_lone_board, open_chosen_device, require_device
from monpro.cli.files import input_name, open_output, read_input
from monpro.cli.key_input import read_key
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, bare_name
from monpro.cli.terminal import naming
from monpro.errors import InputError, InvalidSignature


def register(commands: Commands) -> None:
    parser = commands.add("identity", identity, "write the store's public identity key", "monpro identity --out id.pem")
    parser.add_output("the key, in PEM")

    example = "monpro attest root --challenge 5f3a9c01 --out root.statement"
    parser = commands.add("attest", attest, "have the device sign a statement about a key", example)
    parser.add_argument("name", metavar="NAME", type=bare_name)
    parser.add_argument("--challenge", type=_hex, default=b"", metavar="HEX", help="the auditor's, of up to 64 bytes")
    parser.add_output("the statement")

    example = "monpro check root.statement --identity id.pem"
    parser = commands.add("check", check, "check a statement or an export of the log, without a device", example)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--identity", required=True, metavar="FILE", help="the store's public identity key")
    parser.add_argument("--after", metavar="FILE", help="an earlier export, which this one must continue")
    parser.add_argument("--json", action="store_true", help="print JSON")


def identity(arguments: Arguments) -> None:
    require_device(arguments)
    with open_output(arguments.output, binary=False) as write, open_chosen_device(arguments) as device:
        write(device.store.identity())
        note_lone_board(device)


def attest(arguments: Arguments) -> None:
    require_device(arguments)
    with open_output(arguments.output, binary=False) as write, open_chosen_device(arguments) as device:
        with naming(DEVICE_PREFIX + arguments.name, InputError):
            write(device.store.attest(arguments.name, arguments.challenge))
        note_lone_board(device)


def check(arguments: Arguments) -> None:
    from monpro import proof
    from monpro.proof_file import MOST_BYTES

    key, content = (
        read_key(arguments.identity, None),
        read_input(arguments.file, MOST_BYTES, "a statement or an export"),
    )
    after = None if arguments.after is None else read_input(arguments.after, MOST_BYTES, "an export")
    with naming(input_name(arguments.file), InvalidSignature, InputError):
        result = proof.check(content, key, after=after)
        if arguments.json:
            print(json.dumps(asdict(result), indent=2))
        elif isinstance(result, proof.LogExport):
            print_entries(result.entries, as_json=False)
        else:
            _print_facts(asdict(result))
        if isinstance(result, proof.LogExport) and result.problems:
            raise InvalidSignature("; ".join(result.problems[:3]))


def _print_facts(facts: dict[str, object]) -> None:
    public_key = facts.pop("public_key")
    words = {True: "yes", False: "no", None: "not known"}
    for name, value in facts.items():
        text = words[value] if value is None or isinstance(value, bool) else value
        print(f"{name.replace('_', ' '):16}{(','.join(text) or 'none') if isinstance(text, tuple) else text}".rstrip())
    print(public_key or "", end="")


def _hex(text: str) -> bytes:
    from monpro.keyfile.text import decode_hex

    if (challenge := decode_hex(text)) is None:
        raise argparse.ArgumentTypeError("is not whole bytes in hex")
    return challenge
