"""What ecppack really writes, and what `flash` makes of openFPGALoader's words about the FPGA."""

import os

import pytest

from monpro.errors import DeviceError
from monpro.soc.boards.table import BOARDS
from monpro.toolchain import tools
from monpro.toolchain.boards import ecp5
from monpro.toolchain.boards.flash import flash_board, size_report
from monpro.toolchain.boards.parts import part_of
from monpro.toolchain.boards.project import Project

VERIFIED = "Verifying write (May take time)\nReading: 100.00%\nDone\n"
LOADED = "Load SRAM: 100.00%\nDone\nShift IR {0}\nir: 1 isc_done {1} isc_ena 0 init {1} done {1}\n"
STARTED, NOT_STARTED = LOADED.format(35, 1), LOADED.format("01", 0)
EXCEPTION = "Error: Failed to program FPGA: std::exception\n"
XC7A35T, XC7A100T = 0x0362D093, 0x03631093


def detected(id_code):
    return f"index 0:\n\tidcode {id_code:#x}\n\tmanufacturer some\n\tfamily some\n\tmodel  some\n\tirlength 6\n"


def artix_bitstream(folder, id_code):
    """The start of one, after UG470: bus width, synchronisation, a no-op, a CRC reset and the ID code."""
    words = [0xFFFFFFFF, 0xBB, 0x11220044, 0xFFFFFFFF, 0xAA995566, 0x20000000, 0x30008001, 7, 0x30018001, id_code]
    (folder / "monpro.bit").write_bytes(b"a header of odd size." + b"".join(word.to_bytes(4) for word in words))
    return folder / "monpro.bit"


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """An empty design for the Versa's part."""
    project = Project(tmp_path_factory.mktemp("packed"), None, seed=1, announce=print)
    project.file("config").write_text(".device LFE5UM5G-45F\n")
    ecp5.pack(project)
    return project.file("bit")


@pytest.fixture
def loader(tmp_path, monkeypatch):
    """A script in openFPGALoader's place. Returns the file that gets the arguments of each call."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    monkeypatch.setattr(tools.sysconfig, "get_path", lambda _name: str(tmp_path))

    def loader(detection, output, status=0):
        script = tmp_path / "openFPGALoader"
        script.with_suffix(".detection").write_text(detection)
        script.with_suffix(".output").write_text(output)
        script.write_text(
            '#!/bin/sh\necho "$@" >> "$0.calls"\n'
            f'case "$*" in *--detect*) cat "$0.detection" ;; *) cat "$0.output"; exit {status} ;; esac\n'
        )
        script.chmod(0o755)
        return script.with_suffix(".calls")

    return loader


def test_ecp5_is_told_to_load_at_38_8_mhz(packed):
    """The low six bits of control register 0, which is set straight after the ID code. Zero is 2.4 MHz."""
    _, found, rest = packed.read_bytes().partition(bytes.fromhex("e2000000 81112043 22000000"))
    assert (bool(found), rest[3] & 0x3F) == (True, 0x38)


def test_ecp5_of_another_variant_is_named_and_left_alone(packed, loader):
    assert part_of(packed) == "LFE5UM5G-45F"
    calls = loader(detected(0x41112043), "")
    with pytest.raises(DeviceError, match="an LFE5UM5G-45F, and the board has an LFE5U-45F"):
        flash_board(BOARDS["versa-ecp5"], packed, permanent=False, serial="FT7B")
    assert calls.read_text() == "--cable=ft2232 --ftdi-serial=FT7B --detect\n"


@pytest.mark.parametrize("permanent", [False, True])
@pytest.mark.parametrize(("found", "name"), [(XC7A35T, "XC7A35T"), (0x0362F093, "FPGA with ID code 0x0362f093")])
def test_bitstream_for_another_artix_is_never_written(loader, tmp_path, permanent, found, name):
    calls = loader(detected(found), VERIFIED)
    with pytest.raises(DeviceError, match=f"an XC7A100T, and the board has an {name}"):
        flash_board(BOARDS["arty"], artix_bitstream(tmp_path, XC7A100T), permanent)
    assert "--write" not in calls.read_text()


@pytest.mark.parametrize("output", [STARTED, "Load SRAM: 100.00%\nDone\n"], ids=["0.13", "older"])
def test_any_revision_of_the_right_artix_is_loaded(loader, tmp_path, output):
    calls = loader(detected(1 << 28 | XC7A100T), output)
    flash_board(BOARDS["arty"], artix_bitstream(tmp_path, XC7A100T), permanent=False)
    assert "--write-sram" in calls.read_text()


@pytest.mark.parametrize(
    ("register", "cause"),
    [("ID Error        ID error", "is for another"), ("ID Error        No ID error", "is damaged")],
)
def test_artix_that_does_not_start_is_a_failure_whatever_the_exit_status(loader, tmp_path, register, cause):
    loader(detected(XC7A35T), f"{NOT_STARTED}{register}\n")
    (tmp_path / "monpro.bit").touch()
    with pytest.raises(DeviceError, match=f"the XC7A35T did not start: the bitstream {cause}"):
        flash_board(BOARDS["arty"], tmp_path / "monpro.bit", permanent=False)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            "mismatch between target's idcode and bitstream idcode\n"
            "\tbitstream has 0x41113043 hardware requires 0x21111043\n",
            "an LFE5U-85F, and the board has an LFE5U-12F",
        ),
        ("Enable configuration: FAIL\ndisplayReadReg\n\tBusy Flag\n", "failed: Enable configuration: FAIL$"),
    ],
)
def test_ecp5s_failure_is_named_and_not_its_exception(loader, packed, output, cause):
    loader("", output + EXCEPTION, status=1)
    with pytest.raises(DeviceError, match=cause):
        flash_board(BOARDS["ulx3s"], packed, permanent=False)


@pytest.mark.parametrize(
    ("name", "size", "verdict"),
    [
        ("ulx3s", 1_835_008, "1,835,008 bytes, and fits in the 1,835,008 that --keep-bootloader leaves"),
        ("ulx3s", 1_835_009, "1,835,009 bytes, and does not fit in the 1,835,008 that --keep-bootloader leaves"),
        ("ecpix5", 1_835_009, "1,835,009 bytes, and fits in the 3,932,160 below the key store"),
    ],
)
def test_build_says_whether_the_bitstream_fits_the_flash(tmp_path, name, size, verdict):
    (tmp_path / "monpro.bit").write_bytes(bytes(size))
    assert size_report(BOARDS[name], tmp_path / "monpro.bit").endswith(verdict)
