"""The cache of the firmware's object files."""

import subprocess
from pathlib import Path

import pytest

from monpro.sim.build import build_gateware
from monpro.soc.config import REFERENCE
from monpro.toolchain.firmware import build
from monpro.toolchain.firmware.objects import cached_object, included_files

FILES = {
    "main.c": '#include "near.h"\n#if 0\n  # include <far.h>\n#endif\n',
    "near.h": '#include "main.c"\n',
    "second/far.h": '#include "deep/last.h"\n',
    "second/deep/last.h": "",
    "second/unused.h": "",
}


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Whether asking for the object file runs the compiler, once it has been made."""
    monkeypatch.setenv("MONPRO_CACHE", str(tmp_path / "cache"))
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "first").mkdir()

    def ask(flag="-Os"):
        runs = []
        folders, fresh = [tmp_path / "first", tmp_path / "second"], tmp_path / "1.system.o"
        made = cached_object(tmp_path / "main.c", folders, [flag], fresh, lambda path: runs.append(path.touch()))
        assert made.is_file()
        assert made.name.endswith(".system.o")
        return bool(runs)

    assert ask()
    return ask


@pytest.mark.parametrize("name", [*FILES, "first/far.h"])
def test_only_a_file_that_the_source_reaches_compiles_it_again(compiles, tmp_path, name):
    (tmp_path / name).write_text(FILES.get(name, "") + "int more;\n")
    assert compiles() == (name != "second/unused.h")
    assert not compiles()


def test_other_flags_compile_it_again(compiles):
    assert compiles("-O2")


def test_source_is_always_compiled_if_a_macro_names_its_header(compiles, tmp_path):
    (tmp_path / "near.h").write_text("#include HEADER\n")
    assert [compiles(), compiles()] == [True, True]


def test_every_header_that_the_compiler_reads_is_found():
    generated = build.build_bare_metal(REFERENCE, build_gateware(REFERENCE)).generated
    sources = build.product_sources(REFERENCE)
    flags = [*build.target_flags(REFERENCE), *build.include_flags(generated), f"-isystem{build.compiler_headers()}"]
    command = [build.zig_program(), "clang", "-nostdinc", *flags, "-MM", *sources]
    rules = subprocess.run(command, check=True, capture_output=True, text=True).stdout.replace("\\\n", "").splitlines()
    for source, rule in zip(sources, rules, strict=True):
        read = {Path(name).resolve() for name in rule.split()[1:]}
        assert read <= {path.resolve() for path in included_files(source, build.include_folders(generated))}
