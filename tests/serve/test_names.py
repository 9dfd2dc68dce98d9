"""A name keeps its key when boards have different keys of that name, whatever happens to them or to `serve`."""

import hashlib
import json
import os
import random
from contextlib import contextmanager
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import monpro
from monpro.serve.board_file import BoardFile, Contents, Meaning
from tests.pkcs11.rig import certificate
from tests.serve.rig import await_states, logged_in, names, run, serving
from tests.store.people import PINS

KEYS = {word: ec.generate_private_key(ec.SECP256R1()) for word in ("first", "second", "new")}


@pytest.fixture
def rivals(boards):
    """Each has its own key named `release`, made while no `serve` ran."""
    for board, word in zip(boards, ("first", "second"), strict=True):
        with logged_in(board.url, "admin") as device:
            device.load_key(KEYS[word], name="release").set_certificate(certificate(KEYS[word], word))
            device.store.set_attributes("release", word.encode())
    return boards


@pytest.fixture
def served(folder):
    @contextmanager
    def start(*boards):
        urls = [board.url for board in boards]
        with serving(folder / "serve", *urls) as serve, logged_in(serve.url, "admin") as device:
            yield device

    return start


def on(device, board):
    return logged_in(device.url, "admin", board=board.url)


def signer(key):
    """Which of `KEYS` made its signature."""
    signature = key.sign(b"text")
    public = serialization.load_pem_public_key(key.public_key())
    public.verify(signature, b"text", ec.ECDSA(hashes.SHA256()))
    return next(word for word, each in KEYS.items() if each.public_key() == public)


def meant(device, name="release"):
    word, listed = signer(device.key(name)), device.keys()
    assert [signer(key) for key in listed if key.name == name] == [word]
    return word


def assert_withheld(device, cause):
    for ask in (device.key, device.store.certificates, device.store.attributes):
        with pytest.raises(monpro.DeviceError, match=cause):
            ask("release")
    assert names(device) == ["p256", "rsa"]


def test_a_name_that_was_never_used_keeps_its_key_over_a_restart_with_the_first_board_down(served, rivals, state):
    with served(*rivals):
        pass
    rivals[0].unplug()
    with served(*rivals) as device:
        assert_withheld(device, rivals[0].url)
        assert device.key("p256").public_key()
        rivals[0].plug()
        await_states(device, "up", "up")
        assert meant(device) == "first"
    remembered = b"".join(path.read_bytes() for path in state.iterdir())
    secret = KEYS["first"].private_numbers().private_value
    assert not any(each in remembered for each in (PINS["admin"], f"{secret:x}".encode(), str(secret).encode()))


def test_attachments_are_those_of_the_key_that_the_name_means(served, rivals):
    rivals[0].unplug()
    with served(*rivals) as device:
        assert meant(device) == "second"
        rivals[0].plug()
        await_states(device, "up", "up")
        assert (meant(device), device.store.attributes("release")) == ("second", b"second")
        key = device.key("release")
        with on(device, rivals[1]) as second:
            assert key.certificate() == second.key("release").certificate()
        rivals[1].unplug()
        with pytest.raises(monpro.DeviceError, match=rivals[1].url):
            key.certificate()
        assert_withheld(device, rivals[1].url)


def test_boards_that_change_places_do_not_change_a_name(served, rivals):
    first, second = rivals
    with served(first, second) as device:
        assert meant(device) == "first"
    with served(second, first) as device:
        assert meant(device) == "first"
    # As when the second board gets the port of the first, which is unplugged.
    first.flash, second.flash = second.flash, first.flash
    second.unplug()
    with served(first, second) as device:
        assert_withheld(device, "on no board that answers")
        second.plug()
        await_states(device, "up", "up")
        assert meant(device) == "first"


def test_a_key_that_is_made_anew_on_purpose_takes_the_name(served, rivals):
    first, second = rivals
    with served(first, second) as device:
        assert meant(device) == "first"
        second.unplug()
        with on(device, first) as board:
            board.delete_key("release")
            board.load_key(KEYS["new"], name="release")
    first.unplug()
    second.plug()
    with served(first, second) as device:
        assert_withheld(device, first.url)
    first.plug()
    with logged_in(first.url, "admin") as board:
        assert meant(board) == "new"
        board.delete_key("release")
    with served(first, second) as device:
        assert meant(device) == "second"
        with on(device, first) as board:
            board.load_key(KEYS["first"], name="release")
        assert meant(device) == "first"


def test_a_key_that_goes_with_its_store_keeps_its_name_until_it_is_restored(served, rivals):
    with served(*rivals) as device:
        assert meant(device) == "first"
        with on(device, rivals[0]) as board:
            board.store.factory_reset()
            assert_withheld(device, "on no board that answers")
            board.store.init(PINS["admin"])
            assert_withheld(device, "on no board that answers")
            board.login("admin", PINS["admin"])
            board.load_key(KEYS["first"], name="release")
        device.login("admin", PINS["admin"])
        assert meant(device) == "first"


def test_a_volatile_key_that_goes_with_the_power_keeps_its_name(served, boards):
    with logged_in(boards[1].url, "admin") as board:
        board.load_key(KEYS["second"], name="release")
    with served(*boards) as device, on(device, boards[0]) as board:
        board.load_key(KEYS["first"], name="release", volatile=True)
        assert meant(device) == "first"
        boards[0].reset()
        assert_withheld(device, "on no board that answers")
        board.load_key(KEYS["new"], name="release", volatile=True)
        assert meant(device) == "new"
        board.delete_key("release")
        assert meant(device) == "second"


def certified(key):
    return x509.load_pem_x509_certificate(key.certificate()).subject.rfc4514_string().removeprefix("CN=")


@pytest.mark.parametrize("count", [1, 2])
def test_an_open_key_keeps_its_certificate_when_its_name_passes_to_another(served, rivals, count):
    with served(*rivals[:count]) as device, on(device, rivals[0]) as board:
        opened = [device.key("release")]
        for old, new in (("release", "old"), ("old", "older"), ("older", "old")):
            board.store.rename(old, new)
            if old == "release":
                board.load_key(KEYS["new"], name=old).set_certificate(certificate(KEYS["new"], "new"))
            opened.append(device.key(new))
            assert {(signer(key), certified(key), key.name) for key in opened} == {("first", "first", new)}
            assert (meant(device), certified(device.key("release")), meant(device, new)) == ("new", "new", "first")


def test_a_rotation_on_both_boards_is_remembered(served, boards):
    for each in boards:
        with logged_in(each.url, "admin") as board:
            for word, name in (("first", "release"), ("new", "next")):
                board.load_key(KEYS[word], name=name).set_certificate(certificate(KEYS[word], word))
    with served(*boards) as device, on(device, boards[0]) as first, on(device, boards[1]) as second:
        opened = [device.key("release"), device.key("next")]
        first.store.rename("release", "old")
        with pytest.raises(monpro.InputError, match=f"{boards[1].url} already has another key named release"):
            first.store.rename("next", "release")
        for board, old, new in ((second, "release", "old"), (second, "next", "release"), (first, "next", "release")):
            assert [(signer(key), certified(key)) for key in opened] == [("first", "first"), ("new", "new")]
            board.store.rename(old, new)
        assert [(certified(key), key.name) for key in opened] == [("first", "old"), ("new", "release")]
    for each in boards:
        assert sorted(BoardFile(each.url).load().keys) == ["old", "p256", "release", "rsa"]
    boards[0].unplug()
    with served(*boards) as device:
        assert names(device) == ["old", "p256", "release", "rsa"]
        assert (meant(device), meant(device, "old")) == ("new", "first")


def test_a_renamed_key_keeps_its_new_name_over_a_restart_with_its_board_down(served, rivals):
    first, second = rivals
    with served(first, second) as device, on(device, first) as board:
        assert meant(device) == "first"
        board.store.rename("release", "old")
    first.unplug()
    with logged_in(second.url, "admin") as board:
        board.store.rename("release", "old")
    with served(first, second) as device:
        with pytest.raises(monpro.DeviceError, match=first.url):
            device.key("old")
        first.plug()
        await_states(device, "up", "up")
        assert (meant(device, "old"), certified(device.key("old"))) == ("first", "first")


def test_the_service_may_write_where_it_remembers(monkeypatch):
    unit = (Path(__file__).parents[2] / "packaging/monpro.service").read_text().replace("%S", "/var/lib")
    settings = dict(line.rsplit("=", 1) for line in unit.splitlines() if "=" in line)
    monkeypatch.setenv("XDG_STATE_HOME", settings["Environment=XDG_STATE_HOME"])
    assert BoardFile("a board").path.is_relative_to(Path("/var/lib", settings["StateDirectory"]))


def test_a_damaged_file_withholds_names_until_its_board_answers(served, rivals):
    with served(*rivals):
        pass
    path = BoardFile(rivals[0].url).path
    path.write_text(path.read_text().replace("release", "relEase"))
    rivals[0].unplug()
    for _ in range(2):
        with served(*rivals) as device, pytest.raises(monpro.DeviceError, match=f"{path}: is damaged"):
            device.key("release")
    rivals[0].plug()
    with served(*rivals) as device:
        assert meant(device) == "first"
    assert "release" in BoardFile(rivals[0].url).load().keys


def test_no_damage_to_a_file_goes_unseen():
    file = BoardFile("a board")
    file.load()
    file.save(contents := Contents({"release": "12"}, {"release": Meaning("12", "a board", ["34"], 1.5)}))
    whole, chance = file.path.read_bytes(), random.Random(1)
    damaged = [b"", b"[]", b"null", b"{}", b"[" * 100_000, *(whole[:size] for size in range(len(whole) - 1))]
    for at, byte in enumerate(whole):
        damaged.append(whole[:at] + bytes([byte ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
    for data in damaged:
        file.path.write_bytes(data)
        assert BoardFile("a board").load() in (None, contents)
    for resaved in (whole.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + whole, whole.decode().encode("utf-16")):
        file.path.write_bytes(resaved)
        assert BoardFile("a board").load() == contents


def test_two_daemons_keep_what_the_other_has_written():
    one, other = BoardFile("a board"), BoardFile("a board")
    one.load()
    one.save(Contents({"both": "1", "deleted": "2", "replaced": "3"}))
    theirs = other.load()
    one.save(Contents({"both": "1", "replaced": "4", "ones": "5"}))
    other.save(Contents(theirs.keys | {"others": "6"}))
    assert BoardFile("a board").load().keys == {"both": "1", "replaced": "4", "ones": "5", "others": "6"}


def test_it_does_not_start_without_a_memory_that_it_can_use(folder, boards, state):
    def refusal(**settings):
        devices = [word for board in boards for word in ("--device", board.url)]
        result = run(*devices, "serve", "--socket", folder / "serve", timeout=60, **settings)
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
        return result.stderr

    no_folder = os.environ | {"XDG_STATE_HOME": str(boards[0].flash)}
    assert "cannot remember which key each name means" in refusal(env=no_folder)
    with serving(folder / "serve", boards[0].url, env=no_folder):
        pass
    state.mkdir(parents=True)
    newer = json.dumps({"version": 2, "sha256": hashlib.sha256(b'{"version": 2}').hexdigest()})
    (path := BoardFile(boards[1].url).path).write_text(newer)
    assert "is from a newer release" in refusal()
    assert path.read_text() == newer


def test_a_name_is_not_given_out_before_it_is_on_disk(served, rivals):
    with served(*rivals) as device:
        (obstacle := BoardFile(rivals[0].url).path.with_suffix(".part")).mkdir()
        with pytest.raises(monpro.DeviceError, match="cannot remember"):
            device.key("release")
        obstacle.rmdir()
        assert meant(device) == "first"
