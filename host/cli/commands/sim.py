"""`sim serve` and `sim run`."""

import argparse
import os
import signal
import sys
from pathlib import Path

from monpro.cli.parser import Arguments, Commands
from monpro.cli.soc_options import add_soc_options, apply_soc_options
from monpro.errors import InputError
from monpro.soc.config import REFERENCE

_EXAMPLE = "monpro sim serve --uart-port 5555 &\n  monpro --device socket://127.0.0.1:5555 info"


def register(commands: Commands) -> None:
    family = commands.add_family("sim", "run the simulated SoC", _EXAMPLE)
    parser = family.add("serve", serve, "run a lasting simulator on 127.0.0.1, and print its URLs", _EXAMPLE)
    parser.add_argument("--uart-port", type=_port, default=0, metavar="N", help="TCP port (default: 0, any free one)")
    parser.add_argument("--udp-port", type=_port, metavar="N", help="serve Ethernet too; creates --link-key if missing")
    parser.add_argument("--trace", type=Path, metavar="FILE", help="write a waveform, .fst or VCD; it holds keys")
    parser.add_argument(
        "--trace-parts", default="", metavar="LIST", help="only these in an .fst, as cpu,prime.sequencer"
    )
    parser.add_argument("--flash", metavar="FILE", help="the flash's file, made if missing (default: $MONPRO_FLASH)")
    add_soc_options(parser)

    summary = "run a Zephyr application once, print its console, and exit with its status"
    parser = family.add("run", run, summary, "monpro sim run examples/zephyr_signers")
    parser.add_argument("firmware", metavar="APPLICATION", help="its folder")
    parser.add_argument("--flash", metavar="FILE", help="the flash's file, made if missing (default: $MONPRO_FLASH)")
    add_soc_options(parser, with_firmware=False)


def run(arguments: Arguments) -> None:
    from monpro.sim.application import run_to_end
    from monpro.sim.simulator import Simulator

    def show(printed: bytes) -> None:
        sys.stdout.write(printed.decode(errors="replace").replace("\r", ""))
        sys.stdout.flush()

    if not Path(arguments.firmware, "CMakeLists.txt").is_file():
        raise InputError(f"{arguments.firmware} is not a folder with a Zephyr application")
    arguments.firmware = str(Path(arguments.firmware).absolute())
    with Simulator(apply_soc_options(arguments, REFERENCE), flash=_flash(arguments)) as simulator:
        status = run_to_end(simulator, show)
    if status:
        raise SystemExit(status % 256 or 1)


def serve(arguments: Arguments) -> None:
    from monpro.link.link_key import ensure_link_key
    from monpro.sim.simulator import Simulator

    config = apply_soc_options(arguments, REFERENCE)
    link_key = None
    if arguments.udp_port is not None:
        key_file = arguments.link_key or os.environ.get("MONPRO_LINK_KEY")
        if not key_file:
            raise InputError("--udp-port needs --link-key FILE or MONPRO_LINK_KEY; a missing file is created")
        link_key = ensure_link_key(key_file)
    ports = {"uart_port": arguments.uart_port, "udp_port": arguments.udp_port}
    parts = [part.strip() for part in arguments.trace_parts.split(",") if part.strip()]
    with Simulator(
        config, **ports, link_key=link_key, trace=arguments.trace, trace_parts=parts, flash=_flash(arguments)
    ) as simulator:
        signal.signal(signal.SIGUSR1, lambda *_: simulator.press_button())
        for url in simulator.urls:
            print(url, flush=True)
        simulator.wait()


def _flash(arguments: Arguments) -> Path | None:
    return Path(path) if (path := arguments.flash or os.environ.get("MONPRO_FLASH")) else None


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 1 << 16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
