"""`build` and `flash`."""

import argparse
import os
import re
import shlex
import time
from dataclasses import replace
from pathlib import Path

from monpro.cli.addresses import ip_address, mac_address
from monpro.cli.parser import Arguments, Commands, Parser
from monpro.cli.soc_options import add_soc_options, apply_soc_options
from monpro.cli.terminal import naming, note
from monpro.errors import DeviceError, InputError
from monpro.soc.boards.table import BOARDS, MHZ, Board, Revision
from monpro.soc.config import NetworkAddress

_BITSTREAM = "monpro.bit"
_CLOCK_MHZ = range(25, 201)


def register(commands: Commands) -> None:
    default = NetworkAddress()
    parser = commands.add("build", build, "build a board's bitstream", "monpro build ecpix5 --ip 192.168.1.50")
    _add_board(parser, "folder for the bitstream, the tools' logs and a new link key")
    parser.add_argument("--ip", type=ip_address, default=default.ip, help=f"its IPv4 address (default: {default.ip})")
    parser.add_argument(
        "--mac", type=mac_address, default=default.mac, help=f"(default: {default.mac.to_bytes(6).hex(':')})"
    )
    parser.add_argument("--no-link-key", action="store_true", help="keep Ethernet off until `configure` gives a key")
    parser.add_argument("--clock", type=_clock_hz, metavar="MHZ", help="the system clock (default: the board's)")
    parser.add_argument("--seed", type=int, metavar="N", help="for nextpnr's placer (default: the tested one)")
    parser.add_argument("--revision", type=_revision, help="as printed on a ULX3S (default: 3.1.7)")
    add_soc_options(parser)

    parser = commands.add("flash", flash, "program a board through openFPGALoader", "monpro flash ecpix5")
    _add_board(parser, "the folder that `build` filled")
    parser.add_argument("--permanent", action="store_true", help="write the board's flash, not only the FPGA's RAM")
    parser.add_argument("--cable", metavar="NAME", help="one of openFPGALoader's: ft4232 for an ECPIX-5 of revision 3")
    parser.add_argument("--serial", metavar="NUMBER", help="one board among several; `monpro devices` shows its number")
    parser.add_argument("--keep-bootloader", action="store_true", help="write behind a ULX3S's bootloader, not over it")
    parser.add_argument("--replace-bootloader", action="store_true", help="write over a ULX3S's bootloader, if any")


def build(arguments: Arguments) -> None:
    from monpro.link.link_key import ensure_link_key
    from monpro.toolchain.boards.build import build_board
    from monpro.toolchain.boards.flash import size_report
    from monpro.toolchain.boards.xilinx import VIVADO_COMMAND

    board, folder = _board_and_folder(arguments)
    config = apply_soc_options(arguments, board.config)
    board = replace(board, config=replace(config, clock_hz=arguments.clock or config.clock_hz))
    if arguments.revision is not None:
        board = replace(board, revision=arguments.revision)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    key_file = arguments.link_key or os.environ.get("MONPRO_LINK_KEY") or folder / "link.key"
    if arguments.no_link_key and not config.has_store:
        raise InputError(f"{board.name} keeps no settings, so its bitstream needs the link key")
    link_key = ensure_link_key(key_file) if config.ethernet and not arguments.no_link_key else None

    started = time.monotonic()

    def announce(step: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        note(f"{board.name} {minutes}:{seconds:02} {step}")

    with naming(board.name, DeviceError):
        address = NetworkAddress(arguments.ip, arguments.mac)
        outcome = build_board(board, folder, link_key, address, arguments.seed, announce)
    if link_key:
        print(f"network: udp://{arguments.ip} with --link-key {key_file}; the bitstream holds that key")
    if outcome.clocks:
        print(f"bitstream: {folder / _BITSTREAM}")
        print(size_report(board, folder / _BITSTREAM))
    else:
        print(f"no bitstream yet, as Vivado is not on the PATH. In {folder} run: {shlex.join(VIVADO_COMMAND)}")
        print(f"clock sys: {board.config.clock_hz / MHZ:.1f} MHz (not routed; the figures are those of Yosys)")
    print(*outcome.lines(), sep="\n")


def flash(arguments: Arguments) -> None:
    from monpro.toolchain.boards.flash import flash_board

    board, folder = _board_and_folder(arguments)
    choices = {name: getattr(arguments, name) for name in ("cable", "serial", "keep_bootloader", "replace_bootloader")}
    flash_board(board, folder / _BITSTREAM, arguments.permanent, **choices)
    note(f"{board.name}: programmed" + ("" if arguments.permanent else " until power-off"))


def _add_board(parser: Parser, folder_meaning: str) -> None:
    parser.add_argument("board", choices=BOARDS, metavar="BOARD", help=", ".join(BOARDS))
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"{folder_meaning} (default: build/BOARD)")


def _board_and_folder(arguments: Arguments) -> tuple[Board, Path]:
    return BOARDS[arguments.board], arguments.out or Path("build", arguments.board)


def _revision(text: str) -> Revision:
    if not (numbers := re.fullmatch(r"[vV]?([0-9]{1,3}(?:\.[0-9]{1,3}){1,2})", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a revision, such as 3.0.8")
    return tuple(map(int, numbers[1].split(".")))


def _clock_hz(text: str) -> int:
    if not (re.fullmatch(r"\d+(\.\d+)?", text) and int(float(text)) in _CLOCK_MHZ):
        raise argparse.ArgumentTypeError(f"{text!r} is not a clock from {_CLOCK_MHZ[0]} to {_CLOCK_MHZ[-1]} MHz")
    return round(float(text) * MHZ)
