"""`encapsulate` and `decapsulate`."""

from monpro.cli.connection import open_key
from monpro.cli.files import input_name, open_input, open_output
from monpro.cli.parser import Arguments, Commands
from monpro.cli.terminal import naming
from monpro.cli.text_input import read_printable
from monpro.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add(
        "encapsulate",
        encapsulate,
        "make a secret, and its ciphertext for an ML-KEM key",
        "monpro encapsulate --key theirs.pem --out ciphertext.bin --secret-out secret.bin",
    )
    parser.add_key("a public key, private key or certificate")
    parser.add_output("the ciphertext")
    parser.add_argument("--secret-out", required=True, metavar="FILE", help="where the secret of 32 bytes goes")

    parser = commands.add(
        "decapsulate",
        decapsulate,
        "find the secret of an ML-KEM ciphertext",
        "monpro decapsulate --key mine.pem --in ciphertext.bin --out secret.bin",
    )
    parser.add_key("the private key")
    parser.add_input("the ciphertext: binary, base64 or hex")
    parser.add_output("the secret", input="the ciphertext")


def encapsulate(arguments: Arguments) -> None:
    # The secret's file is complete first: a ciphertext without it is of no use.
    with (
        open_output(arguments.output) as write_ciphertext,
        open_output(arguments.secret_out, private=True) as write_secret,
        open_key(arguments, private=False) as key,
        naming(arguments.key, InputError),
    ):
        secret, ciphertext = key.encapsulate()
        write_secret(secret)
        write_ciphertext(ciphertext)


def decapsulate(arguments: Arguments) -> None:
    with open_input(arguments.input) as file:
        ciphertext = read_printable(file)
    with (
        open_output(arguments.output, private=True) as write,
        open_key(arguments, private=True) as key,
        naming(f"{arguments.key} with {input_name(arguments.input)}", InputError),
    ):
        write(key.decapsulate(ciphertext))
