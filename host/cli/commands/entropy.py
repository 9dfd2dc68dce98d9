"""`entropy`."""

from monpro.cli.connection import open_device
from monpro.cli.files import open_output
from monpro.cli.parser import Arguments, Commands
from monpro.cli.terminal import note, progress
from monpro.errors import InputError
from monpro.spec.commands import CAPTURE_ENTROPY
from monpro.spec.wire import BULK_BYTES

_SAMPLES_PER_REQUEST = 8 * BULK_BYTES


def register(commands: Commands) -> None:
    parser = commands.add(
        "entropy",
        entropy,
        "capture raw samples of the entropy source, to assess it; they are not random bytes",
        "monpro --device /dev/ttyUSB1 entropy --out samples.bin",
    )
    parser.add_argument("--samples", type=int, default=1_000_000, metavar="N", help="how many (default: 1000000)")
    parser.add_output("one byte, 0 or 1, for each sample")


def entropy(arguments: Arguments) -> None:
    if arguments.samples < 1:
        raise InputError("--samples must be at least 1")
    with open_output(arguments.output) as write, open_device(arguments) as device:
        with progress("sampling", arguments.samples, unit=" samples") as advance:
            for done in range(0, arguments.samples, _SAMPLES_PER_REQUEST):
                count = min(_SAMPLES_PER_REQUEST, arguments.samples - done)
                packed = device._call(CAPTURE_ENTROPY, size=4 * -(-count // 32)).samples
                write(bytes(packed[index // 8] >> index % 8 & 1 for index in range(count)))
                advance(count)
        origin = device.info()["entropy"]
        if origin != "ring oscillators":
            note(f"warning: the entropy source is reported as: {origin}")
