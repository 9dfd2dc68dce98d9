"""ML-DSA and ML-KEM on the SoC. tests/drivers/lattice/ has every known answer, and the standards' corners."""

import hashlib
import io
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.keywrap import aes_key_unwrap_with_padding, aes_key_wrap_with_padding

import monpro
from monpro import selftest
from monpro.algorithms.ml_dsa import WHOLE_MESSAGE_BYTES, MlDsaPrivate
from monpro.algorithms.ml_kem import MlKemPrivate, MlKemPublic
from monpro.keyfile.read import parse_key
from monpro.link.message import encode_fields
from monpro.sim.simulator import Simulator
from monpro.soc.config import REFERENCE
from monpro.spec import commands
from monpro.studies.bench.measure import SimulatedDevice
from tests import lattice_vectors
from tests.serve.rig import serving
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS
from tests.system import post_quantum as openssl
from tests.system.post_quantum import ENCAPSULATING, FORMS, SIGNING

full = pytest.mark.full
KEK = bytes(range(32))
TOO_LONG_TO_WRAP = {("ml-dsa-65", "seed-priv"), ("ml-dsa-87", "seed-priv"), ("ml-dsa-87", "priv-only")}


def first_is_quick(names):
    return [names[0], *(pytest.param(name, marks=full) for name in names[1:])]


def number_of(name):
    return int(name.rpartition("-")[2])


@pytest.fixture(scope="module")
def device():
    with SimulatedDevice(REFERENCE) as opened:
        yield opened


@pytest.mark.parametrize("name", first_is_quick(SIGNING))
def test_ml_dsa_gives_the_known_answer(device, name):
    case = lattice_vectors.ml_dsa(number_of(name))[1]
    with device.load_key(MlDsaPrivate(number_of(name), case.xi, case.sk)) as key:
        assert (key.algorithm, key.public_numbers().encoded) == (name, case.pk)
        assert key.sign(case.msg, context=case.ctx, deterministic=True) == case.signature


@pytest.mark.parametrize("name", first_is_quick(ENCAPSULATING))
def test_ml_kem_gives_the_known_answers(device, name):
    case = lattice_vectors.ml_kem(number_of(name))[1]
    with device.load_key(MlKemPrivate(number_of(name), case.d + case.z, case.sk)) as key:
        assert (key.algorithm, key.public_numbers().encoded) == (name, case.pk)
        assert (key.decapsulate(case.ct), key.decapsulate(case.ct_n)) == (case.ss, case.ss_n)


@pytest.mark.parametrize("name", first_is_quick(SIGNING))
def test_signatures_pass_both_ways_with_openssl(device, name):
    private = device.generate_key_file(name)
    public = openssl.public_key(private)
    assert private == openssl.in_form(private, "seed-priv")
    with device.load_key(private) as key, device.load_key(public) as verifier:
        assert key.public_key() == public
        openssl.assert_verifies(public, key.sign(b"ours", context=b"c" * 255), b"ours", b"c" * 255)
        theirs = openssl.sign(private, b"theirs", b"context")
        verifier.verify(theirs, b"theirs", context=b"context")
        for signature, context in ((theirs, b""), (theirs[:-1], b"context"), (theirs + b"\0", b"context")):
            with pytest.raises(monpro.InvalidSignature):
                verifier.verify(signature, b"theirs", context=context)


@pytest.mark.parametrize("name", first_is_quick(ENCAPSULATING))
def test_secrets_pass_both_ways_with_openssl(device, name, tmp_path):
    private = device.generate_key_file(name)
    public = openssl.public_key(private)
    assert private == openssl.in_form(private, "seed-priv")
    with device.load_key(private) as key, device.load_key(public) as sender:
        secret, ciphertext = sender.encapsulate()
        assert openssl.decapsulate(private, ciphertext) == secret != sender.encapsulate()[0]
        secret, ciphertext = openssl.encapsulate(public, tmp_path)
        assert key.decapsulate(ciphertext) == secret


@pytest.mark.parametrize("size", first_is_quick([WHOLE_MESSAGE_BYTES + 1, WHOLE_MESSAGE_BYTES, 3 << 20]))
def test_message_of_any_length_is_signed_as_openssl_does(device, size):
    private, message = openssl.private_key("ml-dsa-44"), (bytes(range(251)) * (size // 251 + 1))[:size]
    expected = openssl.sign(private, message, b"long", "-pkeyopt", "deterministic:1")
    with device.load_key(private) as key:
        assert key.sign(io.BytesIO(message), context=b"long", deterministic=True) == expected
        key.verify(expected, io.BytesIO(message), context=b"long")


def test_signatures_are_hedged_and_work_through_cryptography(device):
    with device.load_key(openssl.private_key("ml-dsa-44")) as key:
        adapted = key.as_cryptography()
        signatures = {adapted.sign(b"", b"context"), key.sign(b"", context=b"context")}
    assert len(signatures) == 2
    for signature in signatures:
        adapted.public_key().verify(signature, b"", b"context")


def test_cryptography_encapsulates_for_a_key_on_the_device(device):
    with device.generate_key("ml-kem-768") as key:
        secret, ciphertext = key.as_cryptography().public_key().encapsulate()
        assert key.as_cryptography().decapsulate(ciphertext) == secret


@pytest.mark.parametrize("name", ["ml-dsa-44", "ml-kem-512"])
def test_parts_that_disagree_are_refused(device, name):
    first, second = (parse_key(openssl.private_key(name, which)) for which in (0, 1))
    other_public = parse_key(openssl.public_key(openssl.private_key(name, 1))).encoded
    altered = first.expanded[:200] + second.expanded[200:296] + first.expanded[296:]
    for parts in (
        {"seed": second.seed},
        {"encoded": other_public},
        {"encoded": other_public, "expanded": b""},
        {"seed": b"", "expanded": altered},
    ):
        with pytest.raises(monpro.InputError) as refusal:
            device.load_key(replace(first, **parts))
        assert refusal.value.status == "inconsistent_key"


def test_public_key_with_a_coefficient_beyond_the_modulus_is_refused(device):
    with pytest.raises(monpro.InputError) as refusal:
        device.load_key(MlKemPublic(512, b"\x01\x0d" + bytes(798)))
    assert refusal.value.status == "bad_key"


def test_wrong_uses_and_lengths_are_refused(device):
    with device.generate_key("ml-dsa-44") as signer, device.generate_key("ml-kem-512") as receiver:
        for call, text in (
            (lambda: signer.sign(b"", context=bytes(256)), "at most 255 bytes"),
            (lambda: signer.sign(b"", "sha256"), "takes no hash"),
            (lambda: signer.sign_digest(bytes(32)), "takes no hash"),
            (signer.encapsulate, "needs an ML-KEM key"),
            (lambda: receiver.decapsulate(bytes(767)), "has 768 bytes, not 767"),
            (lambda: receiver.exchange(receiver), "use encapsulate"),
            (lambda: receiver.sign(b""), "cannot sign"),
            (lambda: signer.public_key("ssh"), "OpenSSH has no form"),
            (lambda: signer.public_key("jwk"), "JOSE has no form"),
        ):
            with pytest.raises(monpro.InputError, match=text):
                call()
        with pytest.raises(monpro.InputError) as refusal:
            device._slots.use(receiver._slot, commands.DERIVE, parameters=b"", input=bytes(764))
        assert refusal.value.status == "out_of_range"


@full
def test_six_of_the_largest_keys_fit(device):
    public = openssl.public_key(openssl.private_key("ml-dsa-87"))
    keys = [device.load_key(openssl.in_form(openssl.private_key("ml-dsa-87"), "seed-only")) for _ in range(6)]
    with pytest.raises(monpro.DeviceError, match="their memory"):
        device.load_key(public)
    for key in keys:
        assert key.public_key() == public
        key.close()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "name", ["ml-kem-512", *(pytest.param(name, marks=full) for name in (*SIGNING, *ENCAPSULATING[1:]))]
)
def test_key_of_any_form_is_unwrapped_and_wrapped_again(device, name, form):
    private = openssl.private_key(name)
    wrapped = aes_key_wrap_with_padding(KEK, openssl.in_form(private, form, "-outform", "der"))
    expected = openssl.in_form(private, form.replace("seed-priv", "seed-only"), "-outform", "der")
    with device.load_key(KEK, algorithm="aes-256") as kek:
        if (name, form) in TOO_LONG_TO_WRAP:
            with pytest.raises(monpro.InvalidCiphertext, match="a wrapped key has at most 4,096 bytes"):
                kek.unwrap(wrapped, name)
            return
        with kek.unwrap(wrapped, name, exportable=True) as key:
            assert key.public_key() == openssl.public_key(private)
            assert aes_key_unwrap_with_padding(KEK, kek.wrap(key)) == expected


@full
def test_selftest_checks_all_six_sets(device):
    checks = {name: check for name, check in selftest.checks() if name.startswith("ML-")}
    assert [selftest.outcome(check, device) for check in checks.values()] == [selftest.PASSED] * 6


def test_device_without_the_engine_says_so(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash")) as without:
        for call in (
            lambda: without.generate_key("ml-dsa-65"),
            lambda: without.load_key(openssl.private_key("ml-kem-768")),
        ):
            with pytest.raises(monpro.DeviceError, match="built without"):
                call()


@pytest.mark.parametrize(
    ("signing", "encapsulating", "form"),
    [("ml-dsa-44", "ml-kem-512", "seed-priv"), pytest.param("ml-dsa-87", "ml-kem-1024", "priv-only", marks=full)],
)
def test_stored_keys_outlast_a_reset_and_a_backup_and_work_through_serve(tmp_path, signing, encapsulating, form):
    files = {name: openssl.private_key(name) for name in (signing, encapsulating)}
    certificate = openssl.run("req", "-x509", "-new", "-key", files[signing], "-subj", "/CN=test")
    with Simulator(REFERENCE, uart_port=0, flash=blank_flash(tmp_path / "flash")) as simulator:
        with monpro.open(simulator.urls[0]) as device:
            device.store.init(PINS["admin"])
            device.login("admin", PINS["admin"])
            device.load_key(openssl.in_form(files[signing], form), name=signing, certificate=certificate)
            device.load_key(openssl.in_form(files[encapsulating], form), name=encapsulating)
            backup, _ = device.store.backup(b"a long passphrase")
            for name in files:
                device.delete_key(name)
            device.store.restore(backup, b"a long passphrase")
        simulator.ask("reset")
        with serving(tmp_path / "socket", simulator.urls[0]) as daemon, monpro.open(daemon.url) as device:
            device.login("admin", PINS["admin"])
            signer, receiver = map(device.key, files)
            assert signer.certificate() == certificate
            openssl.assert_verifies(openssl.public_key(files[signing]), signer.sign(b"stored"), b"stored")
            secret, ciphertext = openssl.encapsulate(openssl.public_key(files[encapsulating]), tmp_path)
            assert receiver.decapsulate(ciphertext) == secret
            assert len(receiver.encapsulate()[1]) == len(ciphertext)
            uses = {(entry.key, entry.action) for entry in device.store.audit()}
            assert {(signing, "sign"), (encapsulating, "decapsulate")} <= uses

            unhedged = encode_fields(signer._row.parameters, {"is_mu": False, "deterministic": True, "context": b""})
            with pytest.raises(monpro.InputError) as refusal:
                device._slots.use(signer._slot, commands.SIGN, parameters=unhedged, input=b"")
            assert refusal.value.status == "forbidden"


def test_an_approval_tells_a_message_from_a_mu(tmp_path):
    flash = blank_flash(tmp_path / "flash")
    with Simulator(REFERENCE, uart_port=0, flash=flash) as simulator, monpro.open(simulator.urls[0]) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        device.generate_key("ml-dsa-44", name="key")
        device.store.add_user("bob", PINS["bob"], "admin")
        device.store.set_quorum(2)
        with pytest.raises(monpro.InputError, match="approv"):
            device.store.set_policy("key", approvals=1)
        device.login("bob", PINS["bob"])
        device.store.approve(device.store.approvals()[0].id)
        device.login("admin", PINS["admin"])
        device.store.set_policy("key", approvals=1)
        for message in bytes(64), bytes(WHOLE_MESSAGE_BYTES + 1):
            with pytest.raises(monpro.InputError, match="approv"):
                device.key("key").sign(message)
        short, long = (request.detail for request in device.store.approvals())
    assert short == f"message with SHA-512 {hashlib.sha512(bytes(64)).hexdigest()}"
    assert long.startswith("digest ")
