"""Secret keys and wrapping through `monpro serve`."""

import pytest
from cryptography.hazmat.primitives.keywrap import aes_key_wrap_with_padding

import monpro
from tests import openssl
from tests.secret_vectors import gcm, mac
from tests.serve.rig import logged_in, serving
from tests.store.people import PINS

KEK, SECRET, DATA = bytes(range(32)), bytes(range(100, 132)), bytes(range(250)) * 40
WRAPPED = aes_key_wrap_with_padding(KEK, SECRET)


@pytest.mark.parametrize("policy", [{"name": "kek"}, {"name": "kek", "volatile": True}, {}], ids=str)
def test_everything_works_through_one_board(serve, keys, policy):
    with logged_in(serve.url, "alice") as device:
        kek = device.load_key(KEK, algorithm="aes-256", **policy)
        sealed = kek.encrypt(DATA, aad=b"a header")
        assert sealed[12:] == gcm(KEK, sealed[:12], DATA, b"a header")
        assert kek.decrypt(sealed, aad=b"a header") == DATA
        with pytest.raises(monpro.InvalidCiphertext):
            kek.decrypt(sealed)
        assert kek.cipher("ecb").encrypt(DATA) == openssl.aes("aes-256-ecb", KEK, None, DATA, "-nopad")
        for name in ("moved", None):
            moved = kek.unwrap(WRAPPED, "hmac-sha256", name=name, exportable=True)
            assert (moved.sign(DATA), kek.wrap(moved)) == (mac("hmac-sha256", SECRET, DATA), WRAPPED)
        wrapped = device.load_key(keys["rsa"].public_key()).wrap(moved)
        assert device.key("rsa").unwrap(wrapped, "hmac-sha256").sign(b"") == moved.sign(b"")


def test_one_clients_login_serves_no_other(serve):
    with logged_in(serve.url, "alice") as alice, logged_in(serve.url, "bob") as bob, monpro.open(serve.url) as nobody:
        alice.load_key(KEK, algorithm="aes-256", name="kek").encrypt(b"")
        for other, cause in ((bob, "another user"), (nobody, "login")):
            with pytest.raises(monpro.InputError, match=cause):
                other.key("kek").encrypt(b"")
            with pytest.raises(monpro.InputError, match=cause):
                other.key("kek").unwrap(WRAPPED, "aes")


def test_restored_key_is_the_same_key_and_its_namesake_is_not(folder, boards):
    with logged_in(boards[0].url, "admin") as first, logged_in(boards[1].url, "admin") as second:
        first.load_key(KEK, algorithm="aes-256", name="kek")
        second.store.restore(first.store.backup(PINS["admin"])[0], PINS["admin"], only_key=["kek"])
        first.load_key(SECRET, algorithm="aes-256", name="differs")
        second.generate_key("aes-256", name="differs")
    with serving(folder / "serve", *(board.url for board in boards)) as serve, logged_in(serve.url, "admin") as device:
        kek, differs = device.key("kek"), device.key("differs")
        assert {differs.sign(b"") for _ in range(4)} == {mac("aes-256", SECRET, b"")}
        assert {kek.unwrap(WRAPPED, "aes").sign(b"") for _ in range(3)} == {mac("aes-256", SECRET, b"")}
        boards[0].unplug()
        assert kek.sign(DATA) == mac("aes-256", KEK, DATA)
        with pytest.raises(monpro.Error):
            differs.sign(b"")
        boards[0].plug()
