"""A running service keeps a PIN that was not judged, and any PIN that a board has works through `serve`."""

import signal
from contextlib import ExitStack

import pytest

import monpro
from monpro.keyfile.limits import MAX_PASSPHRASE_BYTES
from monpro.spec import store_commands, store_replies, wire
from monpro.store.pins import PinKeys, new_stretching
from tests.serve.rig import daemon, logged_in, serving, tool
from tests.store.people import PINS


def use_up_tries(url, user, **options):
    """With keys that are not stretched, which is quicker."""
    with monpro.open(url, **options) as device:
        stretching = device._client.call(store_commands.FIND_USER, name=user.encode()).stretching
        for _ in range(wire.WRONG_PINS):
            device._caller.user = user
            with pytest.raises(monpro.InputError, match="the PIN is wrong"):
                device._caller._log_in_with_keys(
                    PinKeys(stretching, bytes(32), bytes(32)), store_replies.UserReply(b"", 0, 0, 0, 0)
                )


def unlock(url, user, **options):
    with logged_in(url, "admin", **options) as device:
        device.store.unlock_user(user)


def skip_20_seconds(board):
    board.process.send_signal(signal.SIGUSR2)


def test_an_agent_keeps_its_pin_when_it_has_to_wait_after_a_replug(folder, serve, board, pin_file):
    with logged_in(serve.url, "admin") as device:
        (folder / "key.pub").write_bytes(device.generate_key("P-256", name="mine").public_key("ssh"))
    with daemon("--device", serve.url, "--pin-file", pin_file("admin"), "agent", "--socket", folder / "agent"):
        use_up_tries(serve.url, "admin")
        board.reset()
        assert tool(folder, "ssh-add", "-T", "key.pub", check=False).returncode
        skip_20_seconds(board)
        tool(folder, "ssh-add", "-T", "key.pub")


def test_a_login_carries_on_once_its_user_is_unlocked_also_over_a_restart_of_serve(folder, board):
    with ExitStack() as stack:
        with serving(folder / "serve", board.url) as serve:
            key = stack.enter_context(logged_in(serve.url, "alice")).key("p256")
            key.sign(b"before")
            use_up_tries(serve.url, "alice")
        with serving(folder / "serve", board.url):
            with pytest.raises(monpro.InputError, match="locked"):
                key.sign(b"locked")
            unlock(serve.url, "alice")
            key.verify(key.sign(b"unlocked"), b"unlocked")


def test_a_refused_login_does_not_come_about_later_and_a_wrong_pin_is_not_tried_again(serve):
    use_up_tries(serve.url, "alice")
    with ExitStack() as stack:
        asked, right, wrong = (stack.enter_context(monpro.open(serve.url)) for _ in range(3))
        with pytest.raises(monpro.InputError, match="locked"):
            asked.login("alice", PINS["alice"])
        right.login_when_needed("alice", iter([PINS["alice"]]).__next__)
        wrong.login_when_needed("alice", iter([PINS["bob"]]).__next__)
        for device in (right, wrong):
            with pytest.raises(monpro.InputError, match="locked"):
                device.key("p256").sign(b"text")
        unlock(serve.url, "alice")
        with pytest.raises(monpro.InputError, match="locked"):
            asked.key("p256").sign(b"text")
        for _ in range(wire.WRONG_PINS + 1):
            with pytest.raises(monpro.InputError, match="the PIN is wrong"):
                wrong.key("p256").sign(b"text")
        assert right.key("p256").sign(b"text")


def test_a_board_on_which_the_user_was_locked_joins_the_login_later(folder, boards):
    with serving(folder / "serve", *(board.url for board in boards)) as serve:
        use_up_tries(serve.url, "alice", board=boards[1].url)
        with logged_in(serve.url, "alice") as device:
            key = device.key("p256")
            assert all(key.sign(b"text") for _ in range(2))
            unlock(serve.url, "alice", board=boards[1].url)
            boards[0].unplug()
            assert key.sign(b"text")


@pytest.mark.parametrize("size", [4001, MAX_PASSPHRASE_BYTES])
def test_a_long_pin_that_the_first_release_set_works(folder, board, size):
    pin = b"p" * size
    with logged_in(board.url, "alice") as device:
        device._call(
            store_commands.CHANGE_PIN,
            name=b"alice",
            is_same_pin=False,
            credential=PinKeys.derive(pin, new_stretching()).credential,
        )
    with serving(folder / "serve", board.url) as serve, monpro.open(serve.url) as device:
        with pytest.raises(monpro.InputError, match="the PIN is wrong"):
            device.login("alice", pin[:-1] + b"q")
        device.login("alice", pin)
        assert device.key("p256").sign(b"text")
