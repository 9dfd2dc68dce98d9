"""The store on the simulated SoC, with the flash at its pins, as a user meets it. tests/store/ has the rules."""

import hashlib
import json
import shutil
import signal
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

import monpro
from monpro import proof
from monpro.keyfile.read import parse_key
from monpro.link.message import STATUS_CODES
from monpro.sim.simulator import Simulator
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import Step
from monpro.store.caller import Caller
from monpro.store.store import Store
from tests import openssl, raw
from tests.host.cli.shell import Shell
from tests.sim.probe import Probe
from tests.store import kept
from tests.store.kept import FORMAT_1 as KEPT
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS
from tests.store.test_keys import fill
from tests.system import post_quantum
from tests.system.curves import BY_NAME

P256 = BY_NAME["P-256"]


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path, "sim")
    for name, pin in PINS.items():
        shell[f"{name}.pin"] = pin + b"\r\n"
    shell["data"], shell["backup.pass"] = b"a release", b"of the tests' backup\n"
    blank_flash(tmp_path / "flash")
    shell.environment |= {"MONPRO_FLASH": "flash", "MONPRO_PIN_FILE": "admin.pin"}
    return shell


@contextmanager
def served(shell, options=""):
    """Ends with SIGKILL."""
    with shell.start(f"sim serve {options}") as server:
        try:
            shell.urls = [server.stdout.readline().decode().strip() for _ in range(1 + ("udp" in options))]
            shell.environment["MONPRO_DEVICE"] = shell.urls[0]
            yield server
        finally:
            server.kill()


def assert_openssl_accepts(shell, public_key):
    shell["public.pem"] = public_key
    options = ("-verify", shell.folder / "public.pem", "-signature", shell.folder / "data.sig")
    assert b"Verified OK" in openssl.run("dgst", "-sha256", *options, stdin=shell["data"])


def test_key_outlasts_a_killed_simulator_and_moves_to_a_new_device(shell):
    as_alice = "--user alice --pin-file alice.pin"
    sign = f"{as_alice} sign --key device:release --in data --out data.sig"
    with served(shell):
        shell.run("init --label 'release signer'")
        shell.run("user add alice --new-pin-file alice.pin")
        shell.run(f"{as_alice} keygen --alg P-256 --name release --allow sign")
        public_key = shell.run("pubkey --key device:release")
    with served(shell):
        shell.run(sign)
        assert_openssl_accepts(shell, public_key)
        assert "PIN is wrong" in shell.fail(2, f"{sign} --pin-file bob.pin")
        assert "another user" in shell.fail(2, "sign --key device:release --in data")
        (key,) = json.loads(shell.run("keys --json"))
        wanted = {"name": "release", "algorithm": "P-256", "owner": "alice", "allow": ["sign"], "backup": True}
        assert key.items() >= (wanted | {"stored": True}).items()
        log = [(it["user"], it["action"], it["count"], it["result"]) for it in json.loads(shell.run("audit --json"))]
        assert {("alice", "sign", 1, "ok"), ("alice", "login", 1, "denied"), ("admin", "sign", 1, "denied")} < set(log)
        shell.run("backup --out backup --passphrase-file backup.pass")
        assert shell.run("wipe") == b"1 stored key remains\n"
    shell.environment |= {"MONPRO_DEVICE": "sim", "MONPRO_FLASH": "new-flash", "MONPRO_PIN_FILE": "bob.pin"}
    shell.run("init")
    shell.run("restore --in backup --passphrase-file backup.pass")
    shell.run(sign)
    assert_openssl_accepts(shell, public_key)
    assert json.loads(shell.run("info --json"))["store"].items() >= {"keys": 1, "capacity": wire.STORED_KEYS}.items()


def test_without_a_store_nothing_is_promised(shell):
    shell.run("keygen --alg P-256 --name key --volatile")
    assert "is the PIN file" in shell.fail(2, "pubkey --key device:key --out admin.pin")
    assert "is the flash file" in shell.fail(2, "backup --out flash --force --passphrase-file backup.pass")
    del shell.environment["MONPRO_PIN_FILE"]
    assert "--volatile" in shell.fail(2, "keygen --alg P-256 --name key")
    assert "--pin-file" in shell.fail(2, "init")
    shell["short"] = b"\xff" * 1000
    assert "not a flash file" in shell.fail(2, "sim serve --flash short")
    del shell.environment["MONPRO_FLASH"]
    assert "MONPRO_FLASH" in shell.fail(2, "init --pin-file admin.pin")


def test_settings_outlast_a_factory_reset_by_the_button(shell):
    with served(shell, "--udp-port 0 --link-key old.key") as server:
        assert "another simulator" in shell.fail(3, "info --device sim")
        assert "only the UART" in shell.fail(2, f"--device {shell.urls[1]} --link-key old.key configure --ip 10.0.0.9")
        shell.run("init")
        shell.run("configure --ip 10.0.0.7 --mac 02:00:00:00:00:07 --new-link-key new.key")
        with shell.start("factory-reset --yes --button -v") as reset:
            while b"button_reset" not in reset.stderr.readline():
                assert reset.poll() is None
            server.send_signal(signal.SIGUSR1)
            reset.communicate()
        assert reset.returncode == 0
    with served(shell, "--udp-port 0 --link-key old.key"):
        info = shell.run(f"--device {shell.urls[1]} --link-key new.key info --json")
        assert json.loads(info)["store"]["state"] == "empty"
        shell.environment["MONPRO_TIMEOUT"] = "1"
        assert "no answer" in shell.fail(3, f"--device {shell.urls[1]} --link-key old.key info")


@contextmanager
def probed(flash, **options):
    with Simulator(uart_port=0, seed=1, flash=flash, **options) as simulator, monpro.open(simulator.urls[0]) as device:
        yield device, Probe(simulator)


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    with NativeDevice(kept.kept_flash(tmp_path_factory.mktemp("kept") / "flash")) as device:
        for user in ("admin", "alice"):
            device.login(user, PINS[user])
    return device.flash


@pytest.fixture
def kept_flash(tmp_path, migrated):
    """The store that the first release with one made, on 4 MiB. Migrating it natively is quicker."""
    return Path(shutil.copy(migrated, tmp_path / "kept"))


def assert_has_the_kept_keys(device):
    device.login("alice", PINS["alice"])
    files = sorted(KEPT.glob("*.pem"))
    assert [entry.name for entry in device.store.entries()] == sorted(file.stem for file in files)
    for file in files:
        key, private = device.key(file.stem), file.read_bytes()
        if key.algorithm in ("x25519", "ffdhe2048"):
            peer = openssl.private_key(key.algorithm)
            assert key.exchange(openssl.public_key(peer)) == openssl.derive(private, peer)
        else:
            openssl.assert_verifies(private, key.sign(b"data"), b"data")
    assert device.key("P-256").certificate() == (KEPT / "P-256.crt").read_bytes()
    device.login("carol", PINS["carol"])
    assert all(entry.intact for entry in device.store.audit())


def test_store_of_format_1_opens(tmp_path):
    with probed(kept.kept_flash(tmp_path / "flash")) as (device, _):
        assert_has_the_kept_keys(device)


def test_login_takes_its_recorded_cycles(kept_flash):
    with probed(kept_flash) as (device, _):
        for user in ("alice", "admin"):
            device.login(user, PINS[user])
            print(f"{user}: {device.last_cycles:,} cycles")
            assert device.last_cycles <= 800_000


def test_backup_of_format_1_opens(tmp_path):
    with probed(blank_flash(tmp_path / "flash")) as (device, _):
        device.store.init(PINS["bob"])
        device.login("admin", PINS["bob"])
        assert not any(it.problem for it in device.store.restore((KEPT / "backup").read_bytes(), b"of the backup"))
        assert_has_the_kept_keys(device)


@pytest.mark.full
@pytest.mark.parametrize("source", ["flash", "backup"])
def test_every_kind_of_key_in_format_2_works(tmp_path, source):
    flash = kept.kept_flash(tmp_path / "flash", kept.FORMAT_2 / "flash.gz")
    with probed(flash if source == "flash" else blank_flash(flash)) as (device, probe):
        if source == "backup":
            device.store.init(PINS["admin"])
            device.login("admin", PINS["admin"])
            device.store.restore((kept.FORMAT_2 / "backup").read_bytes(), kept.FORMAT_2_PASSPHRASE)
        device.login("alice", PINS["alice"])
        for name, secret in 2 * [*kept.format_2_keys().items()]:  # The second use follows those of all the others.
            key = device.key(name)
            if name.startswith("ml-dsa"):
                post_quantum.assert_verifies(post_quantum.public_key(secret), key.sign(b"data"), b"data")
            elif name.startswith("ml-kem"):
                with device.load_key(post_quantum.public_key(secret)) as public:
                    shared, ciphertext = public.encapsulate()
                assert key.decapsulate(ciphertext) == shared
            elif name in ("x25519", "ffdhe2048"):
                peer = openssl.private_key(name)
                assert key.exchange(openssl.public_key(peer)) == openssl.derive(secret, peer)
            elif name == "ed25519":
                load_pem_private_key(secret, None).public_key().verify(key.sign(b"data"), b"data")
            elif key.is_secret:
                how = {"aes-256": "-cipher aes-256-cbc CMAC", "3des": "-cipher des-ede3-cbc CMAC"}
                options = how.get(name, "-digest sha256 HMAC").split()
                mac = openssl.run("mac", "-binary", "-macopt", f"hexkey:{secret.hex()}", *options, stdin=b"data")
                assert key.sign(b"data") == mac
            else:
                openssl.assert_verifies(secret, key.sign(b"data"), b"data")
            assert not any(probe.variable("key_in_use")), name


def shares_of(secret, order, ram):
    """Each number in the RAM that, less the one after it, is the secret or that plus the order."""
    size = 4 * (-(-order.bit_length() // 32) + 1)
    numbers = [int.from_bytes(ram[at : at + size], "little") for at in range(0, len(ram), 4)]
    pairs = zip(numbers, numbers[size // 4 :], strict=False)
    return {total for total, mask in pairs if total - mask in (secret, secret + order)}


@pytest.mark.parametrize("name", ["P-256", "B-163", "rsa-1024", "x25519"])
def test_stored_key_is_in_ram_only_as_shares_that_each_use_renews(kept_flash, name):
    private = (KEPT / f"{name}.pem").read_bytes()
    numbers, seen = parse_key(private), []
    with probed(kept_flash) as (device, probe):
        device.login("alice", PINS["alice"])
        key = device.key(name)
        for _ in range(3):
            if name in ("B-163", "x25519"):
                peer = openssl.private_key(name)
                assert key.exchange(openssl.public_key(peer)) == openssl.derive(private, peer)
            else:
                openssl.assert_verifies(private, key.sign(b"data"), b"data")
            ram = probe.dump()["ram"]
            if name == "x25519":
                secret = int.from_bytes(numbers.scalar, "little") % 2**255 & ~7 | 1 << 254
                words = [int.from_bytes(ram[at : at + 32], "little") for at in range(0, len(ram), 4)]
                pairs = zip(words, words[8:], strict=False)
                seen.append({choices for choices, mask in pairs if choices ^ mask >> 1 == secret ^ secret >> 1})
            else:
                secret, order = (
                    (numbers.dq - 1, numbers.q) if name == "rsa-1024" else (numbers.scalar, numbers.curve.order)
                )
                seen.append(shares_of(secret, order, ram))
            assert not probe.find(secret.to_bytes(-(-secret.bit_length() // 8)))
    assert [len(shares) for shares in seen] == [1, 1, 1]
    assert len(set.union(*seen)) == 3


@pytest.mark.parametrize("ending", ["logout", "wipe", "reset", "tamper"])
def test_stored_key_and_login_leave_the_ram(kept_flash, ending):
    scalar = load_pem_private_key((KEPT / "P-256.pem").read_bytes(), None).private_numbers().private_value
    with probed(kept_flash) as (device, probe):

        def secrets_in_ram():
            assert not probe.find(scalar.to_bytes(32))
            ram, start = probe.dump()["ram"], probe.in_ram("vault").start
            pin_keys = probe.find(keys.unwrapping_key) | probe.find(keys.handshake_key)
            return bool(shares_of(scalar, P256.order, ram)), any(ram[start : start + 32]), bool(pin_keys)

        device.login("alice", PINS["alice"])
        keys = device._caller._remembered.keys
        device.key("P-256").sign(b"data")
        assert secrets_in_ram() == (True, True, False)
        if ending == "tamper":
            probe.tamper(True)
            probe.settle()
            probe.tamper(False)
        else:
            getattr(probe if ending == "reset" else device, ending)()
        assert secrets_in_ram() == (False, False, False)


def test_store_is_destroyed_while_the_tampering_still_lasts(tmp_path):
    with probed(flash := blank_flash(tmp_path / "flash")) as (device, probe):
        device.store.init(PINS["admin"], erase_on_tamper=True)
        assert b"admin" in flash.read_bytes()
        probe.tamper(True)
        probe.settle()
        assert b"admin" not in flash.read_bytes()
        probe.tamper(False)


def test_ed25519_key_is_stored_and_each_signature_counts_once(kept_flash):
    private = Ed25519PrivateKey.generate()
    with probed(kept_flash) as (device, _):
        device.login("admin", PINS["admin"])
        key = device.load_key(private, name="edwards", deterministic=True)
        for message in (b"", bytes(wire.PIECE_BYTES + 1)):
            assert key.sign(message) == private.sign(message)
        assert [(it.action, it.count) for it in device.store.audit()][-1] == ("sign", 2)


def test_stored_key_signs_only_pieces_that_its_login_sent_and_all_of_them(kept_flash):
    private, piece = Ed25519PrivateKey.generate(), bytes(128)

    def after_its_first_piece():
        operation = raw.start(device, key)
        operation.update(piece, Step.ADD)
        return {"operation": operation.handle, "index": 1, "step": Step.END_PASS, "data": piece}

    with probed(kept_flash) as (device, _):
        device.login("admin", PINS["admin"])
        key = device.load_key(private, name="edwards")
        assert device._client.run(commands.UPDATE, after_its_first_piece()).status == STATUS_CODES["login_needed"]
        assert raw.status(device, commands.UPDATE, **after_its_first_piece() | {"index": 2}) == "out_of_order"
        second = after_its_first_piece()
        device._caller.forget("")  # The first login goes on.
        device.login("admin", PINS["admin"])
        assert raw.status(device, commands.UPDATE, **second) == "stale_handle"

        operation = raw.start(device, key)
        operation.update(piece, Step.END_PASS)
        device.store.set_policy("edwards", allow=[])
        with pytest.raises(monpro.InputError, match="no longer on the device"):
            operation.finish(piece)
        assert raw.status(device, commands.START, key, use=(Use.SIGN | Use.VERIFY).value) == "forbidden"
        assert {it.result for it in device.store.audit() if it.key == "edwards" and it.action == "sign"} == {"denied"}


def test_long_message_is_approved_by_its_hash_and_the_proofs_hold(kept_flash):
    private, message = Ed25519PrivateKey.generate(), bytes(range(256)) * 17

    def after_approval(action):
        with pytest.raises(monpro.InputError, match="waits for other admins"):
            action()
        (request,) = other.approvals()
        other.approve(request.id)
        return request, action()

    with probed(kept_flash) as (device, _):
        device.login("admin", PINS["admin"])
        device.store.add_user("bob", PINS["bob"], "admin")
        key, other = device.load_key(private, name="edwards"), Store(Caller(device._client))
        other._caller.log_in("bob", PINS["bob"])
        device.store.set_quorum(2)
        after_approval(lambda: device.store.set_policy("edwards", approvals=1))
        for signed in (message, message[:5]):
            request, signature = after_approval(partial(key.sign, signed))
            assert request.detail == f"message with SHA-512 {hashlib.sha512(signed).hexdigest()}"
            private.public_key().verify(signature, signed)
        identity = device.store.identity()
        assert proof.check(device.store.attest("edwards"), identity).public_key == key.public_key().decode()
        log = proof.check(device.store.export_audit(), identity)
        assert (log.entries[-2].action, log.problems) == ("attest", [])


def test_signing_takes_equal_cycles_whatever_the_stored_key(tmp_path):
    cycles = set()
    for which in range(2):
        with probed(blank_flash(tmp_path / "flash")) as (device, _):
            device.store.init(PINS["admin"])
            device.login("admin", PINS["admin"])
            key = device.load_key(openssl.private_key("P-256", which), name="key")
            for message in (b"the first use reads the flash", b"a", b"b"):
                key.sign(message)
                cycles |= {device.last_cycles} if len(message) == 1 else set()
    assert len(cycles) == 1


@pytest.mark.parametrize("cut_after", [5, *(pytest.param(it, marks=pytest.mark.full) for it in (0, 2, 3, 4, 6, 7, 8))])
def test_power_cut_leaves_the_old_state_or_the_new(kept_flash, cut_after):
    with suppress(monpro.DeviceError), probed(kept_flash) as (device, probe):
        device.login("alice", PINS["alice"])
        probe.ask("flash", "cut_after", cut_after)
        device.load_key(openssl.private_key("P-256"), name="new")
        pytest.fail("the power was not cut")
    with probed(kept_flash) as (device, _):
        device.login("alice", PINS["alice"])
        keys = {key.name: key for key in device.keys()}  # noqa: SIM118
        assert keys.keys() - {"new"} == {file.stem for file in KEPT.glob("*.pem")}
        for name in keys.keys() & {"new", "P-256"}:
            keys[name].verify(keys[name].sign(b""), b"")


@pytest.mark.full
def test_erase_may_outlast_the_watchdog(tmp_path):
    with probed(blank_flash(tmp_path / "flash")) as (device, probe):
        probe.ask("flash", "erase_cycles", 18_000_000)
        device.store.configure(mac=2)
        assert device.last_cycles > 1 << 24


@pytest.mark.full
def test_512_keys_start_and_sign_in_time(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash", 16)) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        fill(device, 512)
    with probed(tmp_path / "flash") as (device, _):
        start = device.info()["uptime_cycles"]
        device.login("admin", PINS["admin"])
        key = device.key(f"key-{300:028}")
        assert key.sign(b"data") == openssl.sign(openssl.private_key("rsa-4096"), b"data")
        first = device.last_cycles
        key.sign(b"data")
        print(f"{start:,} cycles to the first answer, and {first - device.last_cycles:,} more for a key not in RAM")
        assert start <= 8_000_000
        assert first - device.last_cycles <= 1_000_000
