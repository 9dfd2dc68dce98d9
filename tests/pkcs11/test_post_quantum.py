"""ML-DSA and ML-KEM through python-pkcs11, and beside programs that know neither."""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pkcs11
import pytest
from pkcs11 import Attribute, KeyType, Mechanism, ObjectClass

from monpro.keyfile.read import parse_key
from monpro.sim.simulator import Simulator
from monpro.soc.config import REFERENCE
from monpro.toolchain.pkcs11_library import build_library
from tests.pkcs11.bare import words
from tests.pkcs11.rig import PIN, Rig
from tests.serve.rig import serving
from tests.system import post_quantum as openssl

READABLE = {Attribute.SENSITIVE: False, Attribute.EXTRACTABLE: True}
SECRET = {"key_type": KeyType.AES, "key_length": 256, "template": READABLE}


@pytest.fixture(scope="module")
def rig(flash):
    """One board for all, whose store keeps what the tests add."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        board = stack.enter_context(Simulator(REFERENCE, flash=Path(shutil.copy(flash, folder)), uart_port=0))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.delenv("MONPRO_USER", raising=False)
        patch.setenv("MONPRO_SOCKET", str(folder / "serve"))
        serve = stack.enter_context(serving(folder / "serve", board.urls[0], env=os.environ | {"MONPRO_USER": "alice"}))
        yield Rig(folder, str(build_library()), board, board.urls[0], serve, stack)


def with_context(context, hedging=0):
    """CK_SIGN_ADDITIONAL_CONTEXT."""
    return words(hedging, context, len(context))


def create_private(session, key_type, **parts):
    kind = {Attribute.CLASS: ObjectClass.PRIVATE_KEY, Attribute.KEY_TYPE: key_type, Attribute.PARAMETER_SET: 1}
    return session.create_object(kind | {Attribute[name.upper()]: value for name, value in parts.items()})


def test_token_key_signs_and_verifies(rig, session):
    public, private = session.generate_keypair(
        KeyType.ML_DSA, label="signer", store=True, public_template={Attribute.PARAMETER_SET: 1}
    )
    with rig.device() as device:
        pem = device.key("signer").public_key()
    assert (public[Attribute.VALUE], private[Attribute.PARAMETER_SET]) == (parse_key(pem).encoded, 1)
    for name in (Attribute.VALUE, Attribute.SEED):
        with pytest.raises(pkcs11.AttributeSensitive):
            private[name]
    parameter = with_context(b"context")
    signature = private.sign([b"in ", b"parts"], mechanism_param=bytes(parameter))
    openssl.assert_verifies(pem, signature, b"in parts", b"context")
    assert public.verify(b"in parts", signature, mechanism_param=bytes(parameter))
    assert not public.verify(b"in parts", signature)
    for parameter in (with_context(bytes(256)), with_context(b"c", 2), with_context(b"c", 3)):
        with pytest.raises(pkcs11.MechanismParamInvalid):
            private.sign(b"", mechanism_param=bytes(parameter))


def test_imported_session_key_signs_as_openssl_does(session):
    file, parameter = openssl.private_key("ml-dsa-44"), with_context(b"c", 2)
    key = create_private(session, KeyType.ML_DSA, seed=parse_key(file).seed)
    expected = openssl.sign(file, b"message", b"c", "-pkeyopt", "deterministic:1")
    assert key.sign(b"message", mechanism_param=bytes(parameter)) == expected
    with pytest.raises(pkcs11.AttributeValueInvalid):
        create_private(session, KeyType.ML_DSA, seed=bytes(32), value=parse_key(file).expanded)
    with pytest.raises(pkcs11.TemplateIncomplete):
        create_private(session, KeyType.ML_DSA)


def test_token_key_decapsulates_until_that_is_cleared(rig, session, tmp_path):
    public, private = session.generate_keypair(
        KeyType.ML_KEM, label="receiver", store=True, public_template={Attribute.PARAMETER_SET: 2}
    )
    with rig.device() as device:
        secret, ciphertext = openssl.encapsulate(device.key("receiver").public_key(), tmp_path)
        assert private.decapsulate_key(ciphertext, **SECRET)[Attribute.VALUE] == secret
        ciphertext, sent = public.encapsulate_key(**SECRET)
        assert private.decapsulate_key(ciphertext, **SECRET)[Attribute.VALUE] == sent[Attribute.VALUE] != secret
        with pytest.raises(pkcs11.WrappedKeyLenRange):
            private.decapsulate_key(ciphertext[1:], **SECRET)

        private[Attribute.DECAPSULATE] = False
        with pytest.raises(pkcs11.PKCS11Error):
            private.decapsulate_key(ciphertext, **SECRET)
        assert [entry.allow for entry in device.store.entries() if entry.name == "receiver"] == [()]


def test_mechanisms_are_listed(token):
    assert {Mechanism.ML_DSA, Mechanism.ML_KEM, Mechanism.ML_KEM_KEY_PAIR_GEN} <= set(token.slot.get_mechanisms())


def test_programs_that_know_neither_still_find_their_keys(rig):
    with rig.device() as device:
        file = openssl.private_key("ml-dsa-44")
        certificate = openssl.run("req", "-x509", "-new", "-key", file, "-subj", "/CN=new")
        device.load_key(openssl.in_form(file, "seed-only"), name="a-signer", certificate=certificate)
        device.generate_key("ml-kem-512", name="a-receiver")
        device.generate_key("P-256", name="for-ssh")
    engine = ("-engine", "pkcs11", "-keyform", "engine", "-key", f"pkcs11:object=p256;type=private?pin-value={PIN}")
    assert "CERTIFICATE REQUEST" in rig.run("openssl", "req", "-new", *engine, "-subj", "/CN=old")
    assert "ecdsa-sha2-nistp256" in rig.run("ssh-keygen", "-D", rig.module)
    assert "p256" in rig.run("pkcs11-tool", "--module", rig.module, "--list-objects")
    login = ("--device", rig.serve.url, "--user", "alice", "--pin-file", rig.write("pin", PIN))
    assert "for-ssh" in rig.run(sys.executable, "-m", "monpro", *login, "agent", "--", "ssh-add", "-L")
