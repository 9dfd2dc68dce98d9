"""The token through python-pkcs11, whose declarations are its own. `cryptography` gives the expected values."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, x25519
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_der_public_key,
)
from pkcs11 import KDF, MGF, Attribute, KeyType, Mechanism, ObjectClass, exceptions
from pkcs11.util.ec import encode_ec_public_key, encode_named_curve_parameters
from pkcs11.util.rsa import decode_rsa_private_key
from pkcs11.util.x509 import decode_x509_certificate

from monpro import InputError
from monpro.keyfile.read import parse_key
from monpro.pkcs11 import records
from monpro.pkcs11.constants import CKA
from monpro.spec import store_commands
from monpro.store import pins
from tests.pkcs11.rig import KEYS, PIN, certificate, public_der
from tests.store.people import PINS
from tests.system import implicit_rejection

PRIVATE, PUBLIC, CERTIFICATE = ObjectClass.PRIVATE_KEY, ObjectClass.PUBLIC_KEY, ObjectClass.CERTIFICATE
TEXT = os.urandom(3000)


def pair(session, label):
    return session.get_key(PUBLIC, label=label), session.get_key(PRIVATE, label=label)


def find(session, **attributes):
    return list(session.get_objects({Attribute[name.upper()]: value for name, value in attributes.items()}))


def generate(session, **options):
    curve = {Attribute.EC_PARAMS: encode_named_curve_parameters("secp256r1")}
    return session.create_domain_parameters(KeyType.EC, curve, local=True).generate_keypair(**options)


def as_der(signature):
    half = len(signature) // 2
    return encode_dss_signature(int.from_bytes(signature[:half]), int.from_bytes(signature[half:]))


def names(device):
    return {entry.name for entry in device.store.entries()} - {*KEYS, "bobs"}


def test_signatures_of_every_mechanism(session):
    public, private = pair(session, "rsa")
    own = KEYS["rsa"].public_key()
    for name in ("SHA1", "SHA224", "SHA256", "SHA384", "SHA512"):
        algorithm, digest = getattr(hashes, name)(), hashlib.new(name, TEXT).digest()
        expected = KEYS["rsa"].sign(TEXT, padding.PKCS1v15(), algorithm)
        assert private.sign(iter([TEXT[:7], TEXT[7:]]), mechanism=Mechanism[f"{name}_RSA_PKCS"]) == expected
        info = own.recover_data_from_signature(expected, padding.PKCS1v15(), None)
        assert private.sign(info, mechanism=Mechanism.RSA_PKCS) == expected
        assert public.verify(info, expected, mechanism=Mechanism.RSA_PKCS)
        assert not public.verify(info[1:], expected, mechanism=Mechanism.RSA_PKCS)
        parameters = (Mechanism[name.replace("SHA1", "SHA_1")], MGF.SHA256, 11)
        for data, mechanism in ((TEXT, f"{name}_RSA_PKCS_PSS"), (digest, "RSA_PKCS_PSS")):
            how = {"mechanism": Mechanism[mechanism], "mechanism_param": parameters}
            own.verify(
                signature := private.sign(data, **how), TEXT, padding.PSS(padding.MGF1(hashes.SHA256()), 11), algorithm
            )
            assert public.verify(data, signature, **how)
    longest = private.sign(TEXT[:245], mechanism=Mechanism.RSA_PKCS)
    assert own.recover_data_from_signature(longest, padding.PKCS1v15(), None) == TEXT[:245]
    with pytest.raises(exceptions.DataLenRange):
        private.sign(TEXT[:246], mechanism=Mechanism.RSA_PKCS)

    public, private = pair(session, "p256")
    digest = hashlib.sha256(TEXT).digest()
    for data, mechanism in (
        (TEXT, Mechanism.ECDSA_SHA256),
        (digest, Mechanism.ECDSA),
        (digest + b"cut", Mechanism.ECDSA),
    ):
        signature = private.sign(data, mechanism=mechanism)
        KEYS["p256"].public_key().verify(as_der(signature), TEXT, ec.ECDSA(hashes.SHA256()))
        assert public.verify(iter([TEXT[:1], TEXT[1:]]), signature, mechanism=Mechanism.ECDSA_SHA256)
        assert not public.verify(b"other", signature, mechanism=Mechanism.ECDSA_SHA256)
    assert public.verify(
        bytes(27) + b"short", private.sign(b"short", mechanism=Mechanism.ECDSA), mechanism=Mechanism.ECDSA
    )


@pytest.mark.parametrize("board_kind", ["simulated"])
def test_eddsa_and_the_hiding_of_its_keys(rig, session):
    public, private = pair(session, "ed25519")
    expected = KEYS["ed25519"].sign(TEXT * 2)
    assert private.sign(iter([TEXT, TEXT]), mechanism=Mechanism.EDDSA) == expected
    assert public.verify(TEXT * 2, expected, mechanism=Mechanism.EDDSA)
    assert not public.verify(TEXT, expected, mechanism=Mechanism.EDDSA)
    assert public[Attribute.EC_POINT] == b"\x04\x20" + KEYS["ed25519"].public_key().public_bytes_raw()
    assert "EDWARDS" not in rig.run("pkcs11-tool", "--module", rig.module, "-O", MONPRO_PKCS11_25519="0")


def test_oaep_key_agreement_digests_and_random_bytes(session):
    public, private = pair(session, "rsa")
    how = {"mechanism": Mechanism.RSA_PKCS_OAEP, "mechanism_param": (Mechanism.SHA256, MGF.SHA1, b"label")}
    oaep = padding.OAEP(padding.MGF1(hashes.SHA1()), hashes.SHA256(), b"label")
    assert KEYS["rsa"].decrypt(public.encrypt(b"text", **how), oaep) == b"text"
    assert private.decrypt(KEYS["rsa"].public_key().encrypt(b"text", oaep), **how) == b"text"
    with pytest.raises(exceptions.EncryptedDataInvalid):
        private.decrypt(bytes(256), **how)

    def derive(label, peer):
        how = {"mechanism": Mechanism.ECDH1_DERIVE, "mechanism_param": (KDF.NULL, None, peer)}
        readable = {Attribute.SENSITIVE: False, Attribute.EXTRACTABLE: True}
        key = session.get_key(PRIVATE, label=label)
        vars(key)["key_type"] = KeyType.EC  # python-pkcs11 has no name for CKK_EC_MONTGOMERY.
        return key.derive_key(KeyType.AES, 256, template=readable, **how)[Attribute.VALUE]

    peer = ec.generate_private_key(ec.SECP256R1()).public_key()
    point = peer.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    assert derive("p256", point) == derive("p256", b"\x04\x41" + point) == KEYS["p256"].exchange(ec.ECDH(), peer)
    with pytest.raises(exceptions.MechanismParamInvalid):
        derive("p256", point[:-1] + bytes([point[-1] ^ 1]))
    peer = x25519.X25519PrivateKey.generate().public_key()
    assert derive("x25519", peer.public_bytes_raw()) == KEYS["x25519"].exchange(peer)

    assert session.digest(iter([TEXT, TEXT]), mechanism=Mechanism.SHA384) == hashlib.sha384(TEXT * 2).digest()
    random = session.generate_random(8 * 9001)
    assert len(random) == 9001
    assert len({random[start : start + 8] for start in range(0, 9000, 8)}) == 1125


def test_pkcs1_decryption_gives_the_message_or_a_substitute(session):
    private, own = pair(session, "rsa")[1], KEYS["rsa"].public_key()
    decrypt = partial(private.decrypt, mechanism=Mechanism.RSA_PKCS)
    for message in (b"text", TEXT[:245]):
        assert decrypt(own.encrypt(message, padding.PKCS1v15())) == message
    wrong = b"\0" + b"\1" * 255
    assert decrypt(wrong) == implicit_rejection.decrypt(parse_key(KEYS["rsa"]), wrong)
    short = next(filter(lambda made: made[0] == 0, iter(lambda: own.encrypt(b"text", padding.PKCS1v15()), None)))
    assert decrypt(short[1:]) == b"text"
    with pytest.raises(exceptions.EncryptedDataInvalid):
        decrypt(b"\xff" * 256)
    for size in (1, 128, 257):
        with pytest.raises(exceptions.EncryptedDataLenRange):
            decrypt(bytes(size))


def test_a_user_sees_only_their_own_keys_and_never_a_private_value(rig, token):
    with token.open() as session:
        assert {item[Attribute.CLASS] for item in find(session)} == {PUBLIC, CERTIFICATE}
    with pytest.raises(exceptions.PinIncorrect):
        token.open(user_pin="not the PIN")
    with token.open(user_pin=PIN) as session:
        assert {item[Attribute.LABEL] for item in find(session)} == {"rsa", "p256", "x25519"}
        assert len(find(session, id=hashlib.sha256(public_der(KEYS["rsa"])).digest()[:20])) == 3
        for label, secret in (
            ("rsa", Attribute.PRIVATE_EXPONENT),
            ("rsa", Attribute.PRIME_1),
            ("p256", Attribute.VALUE),
        ):
            with pytest.raises(exceptions.AttributeSensitive):
                session.get_key(PRIVATE, label=label)[secret]
        assert pair(session, "rsa")[0][Attribute.MODULUS] == KEYS["rsa"].public_key().public_numbers().n.to_bytes(256)
        with pytest.raises(exceptions.SessionReadOnly):
            pair(session, "rsa")[1].destroy()
    listed = rig.run("pkcs11-tool", "--module", rig.module, "-O", MONPRO_USER="bob")
    assert "bobs" in listed
    assert "p256" not in listed


def test_policies_show_as_attributes(rig, session):
    with rig.device() as device:
        device.generate_key("P-256", name="kept", allow=["derive"], backup=False)
    with rig.device("admin") as device:
        device.store.set_policy("kept", protect=True)
    kept, free = pair(session, "kept")[1], generate(session, store=True, label="free")[1]
    assert kept[Attribute.NEVER_EXTRACTABLE]
    assert not free[Attribute.NEVER_EXTRACTABLE]
    assert (kept[Attribute.SIGN], kept[Attribute.DERIVE]) == (False, True)
    with pytest.raises(exceptions.AttributeReadOnly):
        kept[Attribute.SIGN] = True
    with pytest.raises(exceptions.PKCS11Error):
        kept.destroy()
    generate(session, store=True, label="signs", private_template={Attribute.DERIVE: False})
    with rig.device() as device:
        assert names(device) == {"kept", "free", "signs"}
        assert "derive" not in next(entry.allow for entry in device.store.entries() if entry.name == "signs")


def test_a_use_that_every_copy_has_cleared_binds_the_device_until_an_admin_allows_it_again(rig, session):
    private = pair(session, "p256")[1]
    copy = private.copy({Attribute.LABEL: "copy", Attribute.SIGN: True})
    private[Attribute.SIGN] = False
    assert copy.sign(TEXT, mechanism=Mechanism.ECDSA_SHA256)
    copy[Attribute.SIGN] = False
    with pytest.raises(exceptions.AttributeReadOnly):
        private[Attribute.SIGN] = True
    with rig.device() as device:
        with pytest.raises(InputError, match="do not allow"):
            device.key("p256").sign(TEXT)
        assert device.key("p256").exchange(KEYS["p256"].public_key())
    with rig.device("admin") as device:
        device.store.set_policy("p256", allow=["sign"])
    assert pair(session, "p256")[1].sign(TEXT, mechanism=Mechanism.ECDSA_SHA256)


def test_the_device_keeps_only_the_uses_of_the_copies_that_remain(rig, session):
    private = pair(session, "rsa")[1]
    private.copy({Attribute.DECRYPT: False})
    with rig.device() as device:
        assert device.key("rsa").decrypt(bytes(256), pkcs1=True) is not None
        private.destroy()
        with pytest.raises(InputError, match="do not allow"):
            device.key("rsa").decrypt(bytes(256), pkcs1=True)


def test_a_token_whose_store_is_gone_makes_no_key(rig, session):
    with rig.device("admin") as device:
        device.store.factory_reset()
        for _ in range(2):
            with pytest.raises(exceptions.PKCS11Error):
                generate(session, store=True, label="lost")
        assert device.keys() == []


def test_each_object_of_an_entry_is_destroyed_alone(rig, session):
    issuer = (ec.generate_private_key(ec.SECP256R1()), "root")
    chain = [certificate(KEYS["p256"], "leaf", issuer), certificate(*issuer)]
    with rig.device() as device:
        device.store.set_certificates("p256", chain)
        public, private = pair(session, "p256")
        signature, identifier = private.sign(TEXT, mechanism=Mechanism.ECDSA_SHA256), private.id
        copy = private.copy({Attribute.LABEL: "copy"})
        private.destroy()
        assert public.verify(TEXT, copy.sign(TEXT, mechanism=Mechanism.ECDSA_SHA256), mechanism=Mechanism.ECDSA_SHA256)
        copy.destroy()
        assert {entry.name for entry in device.store.entries() if entry.private} == {"rsa", "x25519", "bobs"}
        assert public.verify(TEXT, signature, mechanism=Mechanism.ECDSA_SHA256)
        assert {item[Attribute.CLASS] for item in find(session, label="p256", id=identifier)} == {PUBLIC, CERTIFICATE}
        find(session, value=chain[0])[0].destroy()
        public.destroy()
        assert [device.store.certificates(name) for name in names(device)] == [chain[1:]]
        find(session, value=chain[1])[0].destroy()
        assert names(device) == set()


def test_labels_and_ids_last_whatever_they_are(rig, token):
    der = KEYS["rsa"].private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    with token.open(rw=True, user_pin=PIN) as session:
        generate(session, store=True, label="bobs", id=b"\0\xff")
        brought = session.create_object(decode_rsa_private_key(der) | {Attribute.TOKEN: True, Attribute.LABEL: "x"})
        brought[Attribute.LABEL] = "my key, \N{GREEK SMALL LETTER PI}"
        lone = decode_x509_certificate(certificate(KEYS["ed25519"], "lone"))
        session.create_object(lone | {Attribute.TOKEN: True, Attribute.ID: b"7"})
        with pytest.raises(exceptions.AttributeValueInvalid):
            session.create_object(lone | {Attribute.TOKEN: True, Attribute.VALUE: b"junk"})
    rig.board.reset()
    listed = rig.run("pkcs11-tool", "--module", rig.module, "--login", "--pin", PIN, "-O")
    assert (listed.count("bobs"), listed.count("00ff"), listed.count("my key, \N{GREEK SMALL LETTER PI}")) == (2, 2, 2)
    assert "ID:         37\n" in listed


def test_session_keys_outnumber_the_slots_and_end_with_their_session(rig, token):
    with rig.device() as device:
        free = device.info()["free_key_slots"]
        with token.open(rw=True, user_pin=PIN) as session:
            pairs = [generate(session) for _ in range(3 * free)]
            with device.load_key(KEYS["p256"]) as other:
                assert other.exchange(KEYS["p256"].public_key())
            for public, private in pairs:
                own = load_der_public_key(encode_ec_public_key(public))
                own.verify(
                    as_der(private.sign(TEXT, mechanism=Mechanism.ECDSA_SHA256)), TEXT, ec.ECDSA(hashes.SHA256())
                )
            public, private = pairs[0]
            stored = private.copy({Attribute.TOKEN: True, Attribute.LABEL: "copied"})
            private.destroy()
            assert public.verify(
                TEXT, stored.sign(TEXT, mechanism=Mechanism.ECDSA_SHA1), mechanism=Mechanism.ECDSA_SHA1
            )
        assert device.info()["free_key_slots"] == free
        assert names(device) == {"copied"}


def test_threads_sign_in_sessions_of_their_own(token, session):
    def sign(number):
        own = token.open()
        return own.get_key(PRIVATE, label="p256").sign(bytes([number]), mechanism=Mechanism.ECDSA_SHA256)

    with ThreadPoolExecutor(8) as pool:
        for number, signature in enumerate(pool.map(sign, range(24))):
            KEYS["p256"].public_key().verify(as_der(signature), bytes([number]), ec.ECDSA(hashes.SHA256()))


def test_the_pin_changes_only_with_the_old_one(rig, session):
    with pytest.raises(exceptions.PinIncorrect):
        session.set_pin(PINS["bob"].decode(), "a new and longer PIN")
    with pytest.raises(exceptions.PinLenRange):
        session.set_pin(PIN, "short")
    session.set_pin(PIN, "a new and longer PIN")
    rig.board.reset()
    assert pair(session, "p256")[1].sign(bytes(32), mechanism=Mechanism.ECDSA)
    assert "Private Key" in rig.run(
        "pkcs11-tool", "--module", rig.module, "--login", "--pin", "a new and longer PIN", "-O"
    )


def test_a_new_pin_has_fifteen_characters_as_the_token_says(rig, session):
    assert "pin min/max        : 15/" in rig.run("pkcs11-tool", "--module", rig.module, "--list-slots")
    for short in ("x" * 14, "\N{GREEK SMALL LETTER PI}" * 14):
        with pytest.raises(exceptions.PinLenRange):
            session.set_pin(PIN, short)
    session.set_pin(PIN, "x" * 15)


@pytest.mark.parametrize("pin", ["12345678", "x" * 4001], ids=["short", "long"])
def test_any_pin_that_exists_logs_in(rig, token, pin):
    credential = pins.PinKeys.derive(pin.encode(), pins.new_stretching()).credential
    with rig.device("admin") as device:
        device._call(store_commands.CHANGE_PIN, name=b"alice", is_same_pin=False, credential=credential)
    assert "Private Key" in rig.run("pkcs11-tool", "--module", rig.module, "--login", "--pin", pin, "-O")
    with token.open(rw=True, user_pin=pin) as session:
        session.set_pin(pin, PIN)


def test_attributes_of_another_version_are_left_alone(rig, session):
    first = b'{"objects":{"private.0":{"ID":"01","SIGN":false}},"version":1}'
    assert records.load(first, "p256") == {"private.0": {CKA.ID: b"\x01", CKA.SIGN: False}}
    with rig.device() as device:
        device.store.set_attributes("p256", newer := first.replace(b":1}", b":2}"))
        private = pair(session, "p256")[1]
        with pytest.raises(exceptions.PKCS11Error):
            private[Attribute.LABEL] = "other"
        assert device.store.attributes("p256") == newer
