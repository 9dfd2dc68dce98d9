"""What a program sees of two-person control: a refusal, whose cause is logged, and after approval one success."""

import hashlib
import subprocess

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from monpro import InputError
from tests import secret_vectors
from tests.pkcs11.bare import CERTIFICATE, PRIVATE, PUBLIC, Code, mechanism, status_of
from tests.pkcs11.rig import KEYS, PIN, certificate
from tests.pkcs11.test_habits import facts, new_key, writers
from tests.pkcs11.test_secret_keys import gcm
from tests.pkcs11.test_token import as_der
from tests.serve.rig import MONPRO, daemon, tool

CAUSE = "waits for other admins"
DAVES_PIN = b"the long PIN of dave"
SECRET = hashlib.sha256(b"seal").digest()


@pytest.fixture
def approve(rig):
    """Two admins must agree, and one to each use of `signer` and `seal`. It gives the actions that it approved."""
    with rig.device() as device:
        device.load_key(KEYS["p256"], name="signer")
        device.load_key(SECRET, algorithm="aes-256", name="seal")
    admin, dave = (rig.stack.enter_context(rig.device("admin")) for _ in range(2))
    admin.store.add_user("dave", DAVES_PIN, "admin")
    dave.login("dave", DAVES_PIN)

    def approve():
        waiting = dave.store.approvals()
        for request in waiting:
            for each in (dave, admin)[: request.needed]:
                each.store.approve(request.id)
        return [request.action for request in waiting]

    admin.store.set_quorum(2)
    for name in ("signer", "seal"):
        with pytest.raises(InputError, match=CAUSE):
            admin.store.set_policy(name, approvals=1)
        approve()
        admin.store.set_policy(name, approvals=1)
    return approve


def test_a_call_is_rejected_until_it_is_approved(approve, rig, bare):
    def causes():
        return (rig.folder / "serve.log").read_text().count(CAUSE)

    def once(action, call, *arguments):
        logged = causes()
        before = facts(bare, bare.find(kind=PUBLIC) + bare.find(kind=CERTIFICATE))
        assert [status_of(call, *arguments) for _ in range(2)] == [Code.FUNCTION_REJECTED] * 2
        assert causes() == logged + 2
        assert approve() == [action]
        result = call(*arguments)
        assert facts(bare, bare.find(kind=PUBLIC) + bare.find(kind=CERTIFICATE)) == before
        return result

    der = certificate(key := new_key(), "site")
    write = writers(bare, key, der, label="site", id=b"site")
    handles = [write[kind]() for kind in (PUBLIC, CERTIFICATE, PRIVATE)]
    assert sorted(bare.find(id=b"site")) == sorted(handles)
    seal, nonce = bare.one(label="seal"), bytes(12)
    assert (bare.get(seal, "check_value"), approve()) == (b"", [])

    signing = ("Sign", mechanism("ECDSA_SHA256"), bare.one(kind=PRIVATE, label="signer"), b"text")
    signature = as_der(once("sign", bare.run, *signing))
    KEYS["p256"].public_key().verify(signature, b"text", ec.ECDSA(hashes.SHA256()))
    sealed = secret_vectors.gcm(SECRET, nonce, b"text", b"")
    assert once("decrypt", bare.run, "Decrypt", gcm(nonce), seal, sealed) == b"text"
    once("delete", bare.destroy, bare.one(kind=PRIVATE, label="rsa"))
    assert bare.find(kind=PRIVATE, label="rsa") == []
    assert status_of(bare.run, *signing) == Code.FUNCTION_REJECTED


def test_the_agent_refuses_until_it_is_approved(approve, rig):
    options = ("--device", rig.serve.url, "--user", "alice", "--pin-file", rig.write("pin", PIN))
    rig.write(
        "key.pub", subprocess.check_output([MONPRO, *options, "pubkey", "--key", "device:signer", "--format=ssh"])
    )

    def signs():
        command = ("ssh-keygen", "-Y", "sign", "-f", "key.pub", "-n", "file")
        return "BEGIN SSH SIGNATURE" in tool(rig.folder, *command, input="text", check=False).stdout

    with daemon(*options, "agent", "--socket", rig.folder / "agent", stderr=subprocess.PIPE) as agent:
        assert (signs(), approve(), signs(), signs()) == (False, ["sign"], True, False)
        agent.terminate()
        assert agent.stderr.read().count(CAUSE) == 2
