"""`derive`."""

from monpro.cli.connection import open_key
from monpro.cli.files import open_output
from monpro.cli.key_input import read_key
from monpro.cli.parser import Arguments, Commands
from monpro.cli.terminal import naming
from monpro.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add(
        "derive",
        derive,
        "agree a secret by ECDH, X25519 or Diffie-Hellman",
        "monpro derive --key mine.pem --peer theirs.pem --out secret.bin",
    )
    parser.add_key("the private key")
    parser.add_argument("--peer", required=True, metavar="FILE", help="the other side's public key or certificate")
    parser.add_curve()
    parser.add_output("the shared secret", peer="the peer's key")


def derive(arguments: Arguments) -> None:
    peer = read_key(arguments.peer, arguments.passphrase_file, arguments.curve)
    with (
        open_output(arguments.output, private=True) as write,
        open_key(arguments, private=True) as key,
        naming(f"{arguments.key} with {arguments.peer}", InputError),
    ):
        write(key.exchange(peer))
