"""What ordinary clients count on: objects that stand alone, every attribute, any certificate, and true flags."""

import ssl
from itertools import permutations

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from pkcs11 import KeyType, Mechanism

from monpro.spec import wire
from tests.pkcs11.bare import CERTIFICATE, DATA, P256, PRIVATE, PUBLIC, SECRET, Code, Session, mechanism, status_of
from tests.pkcs11.rig import KEYS, PIN, certificate, public_der
from tests.pkcs11.test_token import names
from tests.store.people import PINS

COUNT_LOW, FINAL_TRY, LOCKED = 0x10000, 0x20000, 0x40000


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def writers(bare, key, der, **shared):
    """For the three objects of a key, as a client would write them."""
    curve = {"key_type": KeyType.EC, "ec_params": P256, "token": True}
    value, point = key.private_numbers().private_value.to_bytes(32), b"\4\x41" + public_der(key)[-65:]
    return {
        PRIVATE: lambda: bare.create(kind=PRIVATE, value=value, **curve, **shared),
        PUBLIC: lambda: bare.create(kind=PUBLIC, ec_point=point, **curve, **shared),
        CERTIFICATE: lambda: bare.certificate(der, **shared),
    }


def facts(bare, handles):
    wanted = ("kind", "label", "id", "unique_id", "public_key_info")
    return {handle: [bare.get(handle, name) for name in wanted] for handle in handles}


def test_objects_of_a_key_come_change_and_go_in_any_order(rig, bare):
    for number, order in enumerate(permutations((PRIVATE, PUBLIC, CERTIFICATE))):
        der = certificate(key := new_key(), "site")
        write = writers(bare, key, der, label="site", id=bytes([number]))
        handles = [write[kind]() for kind in order]
        assert sorted(bare.find(id=bytes([number]))) == sorted(handles)
        with rig.device() as device:
            (name,) = (entry.name for entry in device.store.entries() if entry.private and entry.name in names(device))
            assert (name, device.store.certificates(name)) == ("site", [der])
        for handle in handles:
            others = facts(bare, set(handles) - {handle})
            bare.set(handle, label=f"now {handle}", id=b"new%d" % handle)
            assert facts(bare, others) == others
        left = facts(bare, handles)
        for handle in handles[::-1] if number % 2 else handles:
            bare.destroy(handle)
            del left[handle]
            assert facts(bare, left) == left
    with rig.device() as device:
        assert names(device) == set()


def test_objects_that_the_command_stored_stand_alone_too(rig, bare):
    for label, order in (("p256", (PRIVATE, CERTIFICATE, PUBLIC)), ("rsa", (CERTIFICATE, PUBLIC, PRIVATE))):
        handles = [bare.one(kind=kind, label=label) for kind in order]
        left = facts(bare, handles[1:])
        bare.set(handles[0], label="changed", id=b"changed")
        assert facts(bare, left) == left
        for handle in handles[:2]:
            bare.destroy(handle)
            left.pop(handle, None)
            assert facts(bare, left) == left
        assert bare.find(label=label) == handles[2:]


@pytest.mark.parametrize("is_written_first", [True, False])
def test_a_renewed_certificate_stays_with_its_key_and_issuers(rig, bare, is_written_first):
    issuer = (new_key(), "root")
    old, new, root = (
        certificate(KEYS["p256"], "site", issuer),
        certificate(KEYS["p256"], "site", issuer),
        certificate(*issuer),
    )
    with rig.device() as device:
        device.store.set_certificates("p256", [old, root])
        replaced = bare.one(value=old)
        same = {name: bare.get(replaced, name) for name in ("label", "id")}
        if not is_written_first:
            bare.destroy(replaced)
        renewed = bare.certificate(new, **same)
        if is_written_first:
            assert len(bare.find(kind=CERTIFICATE, **same)) == 2
            bare.destroy(replaced)
        assert (bare.find(kind=CERTIFICATE, **same), len(bare.find(value=root))) == ([renewed], 1)
        assert device.store.certificates("p256") == [new, root][: 1 + is_written_first]


def test_default_labels_and_ids_pair_each_key_with_one_certificate(rig, bare):
    """As Java needs: a root that is also in chains, one key stored twice, and subjects that are other keys' names."""
    root, web = new_key(), new_key()
    chains = {"root": [certificate(root, "web")], "web": [certificate(web, "root", (root, "web"))]}
    chains["twice"] = [certificate(web, "rsa", (root, "web")), *chains["root"]]
    chains["web"] += chains["root"]
    with rig.device() as device:
        for name, chain in chains.items():
            device.load_key(root if name == "root" else web, name=name)
            device.store.set_certificates(name, chain)
    ids = {name: bare.get(bare.one(kind=PRIVATE, label=name), "id") for name in chains}
    for name, chain in chains.items():
        assert bare.find(kind=PRIVATE, id=ids[name]) == bare.find(kind=PRIVATE, label=name)
        assert bare.one(kind=CERTIFICATE, id=ids[name]) == bare.one(kind=CERTIFICATE, label=name)
        assert bare.has(bare.one(kind=CERTIFICATE, label=name), value=chain[0])
    for kind in (PRIVATE, PUBLIC, CERTIFICATE):
        bare.destroy(bare.one(kind=kind, label="web"))
    assert bare.has(bare.one(kind=PRIVATE, label="twice"), id=ids["twice"])


def test_every_attribute_of_a_class_reads_back(rig, bare):
    stored = {
        "token": True,
        "private": True,
        "modifiable": True,
        "copyable": False,
        "destroyable": True,
        "label": "all",
    }
    dated = stored | {"id": b"\0id", "start_date": "20260101", "end_date": "20360101"}
    key = dated | {"derive": False, "allowed_mechanisms": Mechanism.ECDSA}
    guarded = {
        "sensitive": True,
        "extractable": True,
        "wrap_with_trusted": True,
        "sign": True,
        "decrypt": False,
        "unwrap": False,
    }
    curve = {"key_type": KeyType.EC, "ec_params": P256, "subject": b"0\0", "public_key_info": public_der(KEYS["p256"])}
    der = certificate(KEYS["p256"], "again")
    templates = {
        DATA: stored | {"application": "app", "object_id": b"\6\1\1", "value": b"data"},
        CERTIFICATE: dated
        | {
            "certificate_type": 0,
            "value": der,
            "trusted": True,
            "certificate_category": 2,
            "url": "https://example.org",
        }
        | {"subject": b"0\0", "issuer": b"0\0", "serial_number": b"\2\1\1", "java_midp_security_domain": 1}
        | {
            "hash_of_subject_public_key": bytes(32),
            "hash_of_issuer_public_key": bytes(32),
            "name_hash_algorithm": Mechanism.SHA256,
        },
        PUBLIC: key
        | curve
        | {"ec_point": b"\4\x41" + public_der(KEYS["p256"])[-65:], "verify": True, "encrypt": False}
        | {"verify_recover": False, "wrap": False, "trusted": True},
        PRIVATE: key | curve | guarded | {"sign_recover": False, "always_authenticate": True},
        SECRET: key
        | guarded
        | {"key_type": KeyType.AES, "encrypt": True, "verify": True, "wrap": True, "trusted": True},
    }
    values = {
        PRIVATE: {"value": KEYS["p256"].private_numbers().private_value.to_bytes(32)},
        SECRET: {"value": bytes(16)},
    }
    made = {}
    for kind, attributes in templates.items():
        for each in (attributes, attributes | {"token": False}):
            made[bare.create(kind=kind, **each, **values.get(kind, {}))] = each
    unique = {bare.get(handle, "unique_id"): handle for handle in bare.find()}
    assert len(unique) == len(bare.find())
    assert all(bare.has(handle, **attributes) for handle, attributes in made.items())
    assert all(bare.find(unique_id=each) == [handle] for each, handle in unique.items())
    assert status_of(bare.create, kind=DATA, unique_id="mine") == Code.ATTRIBUTE_READ_ONLY

    key = bare.one(kind=PRIVATE, label="all", token=True)
    assert status_of(bare.run, "Sign", mechanism("ECDSA"), key, bytes(32)) == Code.USER_NOT_LOGGED_IN
    bare.call("SignInit", mechanism("ECDSA"), key)
    bare.call("Login", 2, PIN.encode(), len(PIN))
    assert len(bare.output("Sign", bytes(32), 32)) == 64

    lasting = {each: made.get(handle, {}) for each, handle in unique.items() if bare.has(handle, token=True)}
    assert bare.library.Finalize(None) == bare.library.Initialize(None) == Code.OK
    rig.restart_board()
    again = Session(bare.library)
    assert all(again.has(again.one(unique_id=each), **attributes) for each, attributes in lasting.items())


def test_any_certificate_that_openssl_reads_is_shown_and_taken(rig, bare):
    rig.run("openssl", "genpkey", "-algorithm", "ed448", "-out", "key")
    for options in (
        ("-subj", "/CN=odd/x500UniqueIdentifier=1234"),
        ("-subj", "/"),
        ("-subj", "/CN=one+CN=two/CN=\N{GREEK SMALL LETTER PI}", "-utf8", "-set_serial", "-5", "-days", "90000"),
        ("-subj", "/CN=ext", "-addext", "1.2.3.4=critical,DER:00ff", "-set_serial", "0"),
    ):
        rig.run("openssl", "req", "-x509", "-config", "/dev/null", "-key", "key", "-out", "crt", *options)
        der = ssl.PEM_cert_to_DER_cert((rig.folder / "crt").read_text())
        # BER's open length, and what OpenSSL appends to a trusted certificate.
        for form in (der, b"0\x80" + der[4:] + b"\0\0", der + b"0\0"):
            rig.run("openssl", "x509", "-inform", "DER", "-noout", "-in", rig.write("form", form))
            written = bare.certificate(form)
            assert written in bare.find(
                **{name: bare.get(written, name) for name in ("issuer", "serial_number")}, kind=CERTIFICATE
            )
            assert bare.find(kind=CERTIFICATE, value=form) == [written]
            bare.destroy(written)
        with rig.device() as device:
            device.store.set_certificates("p256", [certificate(KEYS["p256"], "p256"), der])
        assert len(bare.find(value=der)) == 1


def test_the_serial_number_and_the_flags_tell_the_truth(rig, library):
    session, (serial, _) = Session(library, None), library.token_info()

    def warnings():
        return library.token_info()[1] & (COUNT_LOW | FINAL_TRY | LOCKED)

    seen = [warnings()]
    for _ in range(wire.WRONG_PINS):
        assert status_of(session.log_in, "not the right PIN") in (Code.PIN_INCORRECT, Code.PIN_LOCKED)
        seen.append(warnings())
    assert seen == [0, *[COUNT_LOW] * (wire.WRONG_PINS - 2), COUNT_LOW | FINAL_TRY, COUNT_LOW | LOCKED]
    assert status_of(session.log_in) == Code.PIN_LOCKED
    with rig.device("admin") as device:
        device.store.unlock_user("alice")
        assert library.token_info()[0] == serial
        assert warnings() == 0
        assert serial.decode() not in rig.run("pkcs11-tool", "--module", rig.module, "-T", MONPRO_USER="bob")
        device.store.factory_reset()
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        device.store.add_user("alice", PIN)
    assert library.token_info()[0] != serial


def test_a_keys_history_tells_the_truth(rig, bare):
    def history(label):
        key, asked = bare.one(kind=PRIVATE, label=label), ("local", "always_sensitive", "never_extractable")
        return [name for name in asked if bare.has(key, **{name: True})]

    bare.copy(bare.generate_pair()[1], token=True, label="copied")
    bare.generate_pair(token=True, label="made")
    with rig.device() as device:
        device.generate_key("P-256", name="kept", backup=False)
        device.generate_key("P-256", name="free", backup=False, exportable=True)
    assert (history("p256"), history("copied")[:1]) == ([], ["local"])
    assert history("made") == history("free") == ["local", "always_sensitive"]
    bare.wrap(mechanism("AES_KEY_WRAP_KWP"), bare.secret("AES", bytes(16)), bare.one(kind=PRIVATE, label="free"))
    with rig.device("admin") as device:
        backup, _ = device.store.backup(passphrase := b"of the tests' backup")
        device.store.set_policy("made", backup=False)
        assert history("made") == history("free") == ["local"]
        assert history("kept") == ["local", "always_sensitive", "never_extractable"]
        for name in ("made", "copied"):
            device.delete_key(name)
        device.store.restore(backup, passphrase, only_key=["made", "copied"])
    assert history("made") == history("copied") == []
