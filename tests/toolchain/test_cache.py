import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from monpro.errors import DeviceError
from monpro.toolchain.cache import KEPT_ENTRIES, KEPT_SECONDS, cached


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MONPRO_CACHE", str(tmp_path / "cache"))


def write_result(folder):
    (folder / "result").write_text("done")


def test_callers_at_once_share_one_build():
    builds = []

    def slow_build(folder):
        builds.append(folder)
        time.sleep(0.2)
        write_result(folder)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: (cached("kind", ["a"], slow_build) / "result").read_text(), range(4)))
    assert (results, len(builds)) == (["done"] * 4, 1)


def test_entry_follows_a_files_content_not_its_time(tmp_path):
    source = tmp_path / "source"
    entries = []
    for content in ("one", "two", "one"):
        source.write_text(content)
        entries.append(cached("kind", [source], write_result))
    assert entries[0] == entries[2] != entries[1]


def test_interrupted_build_leaves_no_entry():
    def interrupted(folder):
        (folder / "result").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("kind", ["a"], interrupted)
    assert (cached("kind", ["a"], write_result) / "result").read_text() == "done"


def test_only_entries_both_surplus_and_long_unused_are_pruned():
    entries = [cached("kind", [str(number)], write_result) for number in range(KEPT_ENTRIES + 2)]
    assert all(entry.exists() for entry in entries)
    for entry in entries[:2]:
        os.utime(entry, (0, time.time() - 2 * KEPT_SECONDS))
    cached("kind", ["1"], write_result)
    cached("kind", ["new"], write_result)
    assert [entry for entry in entries if not entry.exists()] == entries[:1]


def test_builds_at_once_prune_neither_the_same_entry_nor_one_in_use():
    old = [cached("kind", [str(number)], write_result) for number in range(8 * KEPT_ENTRIES)]
    for entry in old:
        os.utime(entry, (0, time.time() - 2 * KEPT_SECONDS))
    names = [name for number in range(KEPT_ENTRIES) for name in (f"new {number}", str(7 * number))]
    with ThreadPoolExecutor(8) as pool:
        used = list(pool.map(lambda name: cached("kind", [name], write_result), names))
    assert all((entry / "result").is_file() for entry in used)
    assert {entry for entry in old if entry.exists()} <= set(used)


def test_unusable_cache_folder_is_explained(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(DeviceError, match="MONPRO_CACHE"):
        cached("kind", ["a"], write_result)


def test_long_build_is_announced_before_it_starts_and_only_once(capsys):
    said = []
    cached("simulator", ["a"], lambda _folder: said.append(capsys.readouterr().err))
    assert "building the simulator" in said[0]
    cached("simulator", ["a"], write_result)
    cached("kind", ["a"], write_result)
    assert capsys.readouterr() == ("", "")


def test_builds_that_prune_at_once_do_not_trip_each_other(tmp_path):
    for number in range(300):
        (old := tmp_path / "cache" / "kind" / f"old-{number}").mkdir(parents=True)
        os.utime(old, (number, number))
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda number: cached("kind", [str(number)], lambda _: None), range(8)))
    assert all(entry.is_dir() for entry in made)
    assert not (tmp_path / "cache" / "kind" / "old-0").exists()
