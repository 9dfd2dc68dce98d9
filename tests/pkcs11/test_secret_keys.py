"""Secret keys, wrapping and data objects. NIST, the RFCs and `cryptography` give the expected values."""

import hashlib
import os
from ctypes import byref, c_ulong, create_string_buffer
from functools import partial
from itertools import islice, product

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives import hashes, keywrap
from cryptography.hazmat.primitives.asymmetric import ec, padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_der_private_key
from pkcs11 import MGF, Attribute, KeyType, Mechanism

from monpro import InputError
from tests import secret_vectors
from tests.pkcs11.bare import DATA, PRIVATE, PUBLIC, SECRET, Code, Session, mechanism, status_of, words
from tests.pkcs11.rig import KEYS, public_der
from tests.pkcs11.test_token import as_der, names

TEXT = os.urandom(5003)
AES_KEY = {"kind": SECRET, "key_type": KeyType.AES}
READABLE = {"sensitive": False, "extractable": True}
KW, KWP, ECB = map(mechanism, ("AES_KEY_WRAP", "AES_KEY_WRAP_KWP", "AES_ECB"))
OAEP = words(Mechanism.SHA256, MGF.SHA256, 1, b"label", 5)
SAME_OAEP = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), b"label")
RSA_AES = mechanism(0x1054, words(256, OAEP))


@pytest.fixture(params=["native", pytest.param("simulated", marks=pytest.mark.full)])
def board_kind(request):
    return request.param


def in_parts(data):
    return [data[:1], b"", data[1:16], data[16:49], data[49:]]


def enciphered(algorithm, mode, data):
    encryptor = Cipher(algorithm, mode).encryptor()
    return encryptor.update(data) + encryptor.finalize()


def gcm(nonce, aad=b"", tag_size=16):
    return mechanism("AES_GCM", words(nonce, len(nonce), 8 * len(nonce), aad, len(aad), 8 * tag_size))


def pkcs8(key):
    return key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())


def test_each_cipher_whole_and_in_parts(bare):
    for key_type, size in (("AES", 16), ("AES", 24), ("AES", 32), ("DES3", 24), ("DES2", 16)):
        key = bare.secret(key_type, value := os.urandom(size), token=size == 24)
        prefix, own = ("AES", algorithms.AES(value)) if key_type == "AES" else ("DES3", TripleDES((value * 2)[:24]))
        iv, whole, padder = os.urandom(own.block_size // 8), TEXT[:4992], PKCS7(own.block_size).padder()
        cases = [
            (mechanism(f"{prefix}_ECB"), whole, enciphered(own, modes.ECB(), whole)),
            (mechanism(f"{prefix}_CBC", iv), whole, enciphered(own, modes.CBC(iv), whole)),
            (
                mechanism(f"{prefix}_CBC_PAD", iv),
                TEXT,
                enciphered(own, modes.CBC(iv), padder.update(TEXT) + padder.finalize()),
            ),
        ]
        if key_type == "AES":
            cases.append((mechanism("AES_CTR", bytes(c_ulong(128)) + iv), TEXT, enciphered(own, modes.CTR(iv), TEXT)))
        for (how, plain, expected), split in product(cases, (bytes, in_parts)):
            assert bare.run("Encrypt", how, key, split(plain)) == expected
            assert bare.run("Decrypt", how, key, split(expected)) == plain
        assert bare.get(key, "check_value") == enciphered(own, modes.ECB(), bytes(len(iv)))[:3]

    key, padded = bare.secret("AES", value := bytes(16)), mechanism("AES_CBC_PAD", bytes(16))
    assert bare.run("Decrypt", padded, key, bare.run("Encrypt", padded, key, b"")) == b""
    for use, how, data, code in (
        ("Encrypt", ECB, bytes(17), Code.DATA_LEN_RANGE),
        ("Decrypt", ECB, [bytes(17)], Code.ENCRYPTED_DATA_LEN_RANGE),
        ("Decrypt", padded, b"", Code.ENCRYPTED_DATA_LEN_RANGE),
        ("Decrypt", padded, enciphered(algorithms.AES(value), modes.ECB(), bytes(16)), Code.ENCRYPTED_DATA_INVALID),
        ("Encrypt", mechanism("AES_CBC", bytes(8)), bytes(16), Code.MECHANISM_PARAM_INVALID),
        ("Encrypt", mechanism("AES_CTR", bytes(c_ulong(8)) + b"\xff" * 16), bytes(17), Code.DATA_LEN_RANGE),
    ):
        assert status_of(bare.run, use, how, key, data) == code


def test_gcm_and_the_macs(rig, bare):
    for row in islice(secret_vectors.rows("ciphers/AES/GCM/gcmDecrypt256.rsp"), 0, None, 211):
        key, how = bare.secret("AES", row["key"]), gcm(row["iv"], row["aad"], len(row["tag"]))
        if row["fail"]:
            assert status_of(bare.run, "Decrypt", how, key, row["ct"] + row["tag"]) == Code.ENCRYPTED_DATA_INVALID
        else:
            assert bare.run("Decrypt", how, key, in_parts(row["ct"] + row["tag"])) == row["pt"]
            assert bare.run("Encrypt", how, key, row["pt"]) == row["ct"] + row["tag"]
    key, nonce = bare.secret("AES", value := os.urandom(32), token=True, label="sealer"), os.urandom(12)
    sealed, as_in_2_40 = secret_vectors.gcm(value, nonce, TEXT, b"aad"), words(nonce, 12, b"aad", 3, 128)
    assert bare.run("Encrypt", mechanism("AES_GCM", as_in_2_40), key, in_parts(TEXT)) == sealed
    with rig.device() as device:
        assert device.key("sealer").decrypt(nonce + sealed, aad=b"aad") == TEXT

    buffer, size = create_string_buffer(len(sealed)), c_ulong(len(sealed))
    bare.call("DecryptInit", gcm(nonce, b"other"), key)
    bare.call("DecryptUpdate", sealed, len(sealed), buffer, byref(size))
    assert status_of(bare.call, "DecryptFinal", buffer, byref(c_ulong(len(sealed)))) == Code.ENCRYPTED_DATA_INVALID
    assert (size.value, buffer.raw) == (0, bytes(len(sealed)))
    assert status_of(bare.run, "Decrypt", gcm(nonce), key, bytes(15)) == Code.ENCRYPTED_DATA_LEN_RANGE
    for how in (
        gcm(b""),
        gcm(nonce, tag_size=3),
        mechanism("AES_GCM"),
        mechanism("AES_GCM", words(0, 12, 0, 0, 0, 128)),
    ):
        assert status_of(bare.run, "Encrypt", how, key, b"") == Code.MECHANISM_PARAM_INVALID

    cases = [(f"SHA{bits}_HMAC", "GENERIC_SECRET", f"hmac-sha{bits}") for bits in ("224", "256", "384", "512")]
    cases += [("SHA_1_HMAC", "SHA_1_HMAC", "hmac-sha1"), ("AES_CMAC", "AES", "aes"), ("DES3_CMAC", "DES3", "3des")]
    for name, key_type, algorithm in cases:
        key = bare.secret(key_type, value := os.urandom(24), token="256" in name)
        tag, cut = secret_vectors.mac(algorithm, value, TEXT), mechanism(f"{name}_GENERAL", words(6))
        assert bare.run("Sign", mechanism(name), key, in_parts(TEXT)) == tag
        assert bare.run("Sign", cut, key, TEXT) == tag[:6]
        bare.verify(cut, key, TEXT, tag[:6])
        assert status_of(bare.verify, mechanism(name), key, TEXT[1:], tag) == Code.SIGNATURE_INVALID
    key = bare.secret("GENERIC_SECRET", value)
    long = secret_vectors.mac("hmac-sha256", value, TEXT * 15)
    assert bare.run("Sign", mechanism("SHA256_HMAC"), key, [TEXT] * 15) == long


def test_a_secret_key_is_the_same_to_the_token_and_to_the_command(rig, bare):
    key = bare.generate("AES_KEY_GEN", value_len=32, token=True, label="made", id=b"\1", encrypt=True)
    assert bare.has(key, local=True, private=True, sensitive=True, extractable=False, decrypt=False, value_len=32)
    assert status_of(bare.get, key, "value") == Code.ATTRIBUTE_SENSITIVE
    assert (
        status_of(bare.set, key, extractable=True)
        == status_of(bare.set, key, sensitive=False)
        == Code.ATTRIBUTE_READ_ONLY
    )
    assert status_of(bare.run, "Decrypt", ECB, key, bytes(16)) == Code.KEY_FUNCTION_NOT_PERMITTED
    assert status_of(bare.generate, "AES_KEY_GEN", value_len=17, token=True) == Code.KEY_SIZE_RANGE
    assert status_of(bare.secret, "AES", bytes(16), token=True, check_value=b"bad") == Code.ATTRIBUTE_VALUE_INVALID
    with rig.device() as device:
        assert names(device) == {"made"}
        with pytest.raises(InputError, match="do not allow"):
            device.key("made").sign(TEXT)
        with device.key("made").cipher("ecb", only="encrypt") as cipher:
            expected = cipher.encrypt(TEXT[:32])
        tag = device.generate_key("hmac-sha384", name="mac").sign(TEXT)
    rig.restart_board()
    assert bare.run("Encrypt", ECB, key, TEXT[:32]) == expected
    assert bare.run("Sign", mechanism("SHA384_HMAC"), bare.one(label="mac"), TEXT) == tag
    readable = bare.generate("DES3_KEY_GEN", token=True, **READABLE)
    own = TripleDES(bare.get(readable, "value"))
    assert bare.run("Encrypt", mechanism("DES3_ECB"), readable, TEXT[:8]) == enciphered(own, modes.ECB(), TEXT[:8])
    bare.call("Logout")
    assert bare.find(kind=SECRET) == []
    assert status_of(bare.run, "Encrypt", ECB, key, bytes(16)) == Code.USER_NOT_LOGGED_IN


def test_many_sessions_keep_their_ciphers_and_keys_apart(bare):
    values = {Session(bare.library, None): os.urandom(16) for _ in range(20)}
    for session, value in values.items():
        session.call("EncryptInit", mechanism("AES_CBC", bytes(16)), session.secret("AES", value))
    starts = {session: session.output("EncryptUpdate", TEXT, 32) for session in values}
    for session, value in values.items():
        expected = enciphered(algorithms.AES(value), modes.CBC(bytes(16)), TEXT[:32] * 2)
        assert starts[session] + session.output("EncryptUpdate", TEXT, 32) == expected


def test_keys_go_out_and_in_wrapped(rig, bare):
    under = bare.secret("AES", kek := os.urandom(32), token=True, wrap=True, unwrap=True)
    public, private = (bare.one(kind=kind, label="rsa") for kind in (PUBLIC, PRIVATE))
    oaep, value = mechanism("RSA_PKCS_OAEP", OAEP), os.urandom(24)

    def by_rsa_aes(data):
        return KEYS["rsa"].public_key().encrypt(kek, SAME_OAEP) + keywrap.aes_key_wrap_with_padding(kek, data)

    def from_rsa_aes(data):
        return keywrap.aes_key_unwrap_with_padding(KEYS["rsa"].decrypt(data[:256], SAME_OAEP), data[256:])

    ways = [
        (
            KWP,
            under,
            under,
            partial(keywrap.aes_key_wrap_with_padding, kek),
            partial(keywrap.aes_key_unwrap_with_padding, kek),
        ),
        (RSA_AES, public, private, by_rsa_aes, from_rsa_aes),
        (KW, under, under, partial(keywrap.aes_key_wrap, kek), partial(keywrap.aes_key_unwrap, kek)),
        (
            oaep,
            public,
            private,
            partial(KEYS["rsa"].public_key().encrypt, padding=SAME_OAEP),
            partial(KEYS["rsa"].decrypt, padding=SAME_OAEP),
        ),
    ]
    for (how, wraps, unwraps, seal, unseal), is_stored in product(ways, (False, True)):
        key = bare.unwrap(how, unwraps, seal(value), **AES_KEY, token=is_stored, extractable=True)
        assert bare.has(key, local=False, always_sensitive=False, never_extractable=False, value_len=24)
        assert bare.run("Encrypt", ECB, key, TEXT[:16]) == enciphered(algorithms.AES(value), modes.ECB(), TEXT[:16])
        assert unseal(bare.wrap(how, wraps, key)) == value
    own = ec.generate_private_key(ec.SECP384R1())
    for (how, wraps, unwraps, seal, unseal), is_stored in zip(ways, (False, True), strict=False):
        key = bare.unwrap(
            how, unwraps, seal(pkcs8(own)), kind=PRIVATE, key_type=KeyType.EC, token=is_stored, extractable=True
        )
        signature = as_der(bare.run("Sign", mechanism("ECDSA_SHA256"), key, TEXT))
        own.public_key().verify(signature, TEXT, ec.ECDSA(hashes.SHA256()))
        assert public_der(load_der_private_key(unseal(bare.wrap(how, wraps, key)), None)) == public_der(own)
        assert status_of(bare.get, key, "value") == Code.ATTRIBUTE_SENSITIVE


def test_a_bad_wrapping_is_refused_and_leaves_no_key(rig, bare):
    under = bare.secret("AES", kek := os.urandom(16))
    seal, before = partial(keywrap.aes_key_wrap_with_padding, kek), bare.find()
    good, ec_key = seal(bytes(32)), {"kind": PRIVATE, "key_type": KeyType.EC}
    cases = [
        (good[:-8], AES_KEY),
        (good[:-1], AES_KEY),
        (good[:-1] + bytes([good[-1] ^ 1]), AES_KEY),
        (bytes(9000), AES_KEY),
    ]
    cases += [(good, ec_key), (seal(bytes(20)), AES_KEY), (good, AES_KEY | {"value_len": 16})]
    cases += [(seal(pkcs8(KEYS["rsa"])), ec_key), (seal(pkcs8(KEYS["p256"])[:-1]), ec_key)]
    for (wrapped, attributes), is_stored in product(cases, (False, True)):
        assert status_of(bare.unwrap, KWP, under, wrapped, **attributes, token=is_stored) == Code.WRAPPED_KEY_INVALID
    assert status_of(bare.unwrap, KWP, under, b"", **AES_KEY) == Code.WRAPPED_KEY_LEN_RANGE
    assert bare.find() == before
    with rig.device() as device:
        assert names(device) == set()

    kept = [bare.generate("AES_KEY_GEN", value_len=16, token=is_stored) for is_stored in (False, True)]
    for key in (*kept, bare.one(kind=PRIVATE, label="p256")):
        assert status_of(bare.wrap, KWP, under, key) == Code.KEY_UNEXTRACTABLE
    assert status_of(bare.wrap, KWP, under, bare.one(kind=PUBLIC, label="p256")) == Code.KEY_NOT_WRAPPABLE
    odd = bare.secret("GENERIC_SECRET", bytes(20), wrap_with_trusted=True)
    assert status_of(bare.wrap, KWP, under, odd) == Code.KEY_NOT_WRAPPABLE
    assert status_of(bare.wrap, KW, bare.secret("AES", kek, trusted=True), odd) == Code.KEY_SIZE_RANGE
    assert status_of(bare.wrap, KWP, bare.secret("AES", kek, encrypt=True), odd) == Code.KEY_FUNCTION_NOT_PERMITTED

    strict = bare.secret(
        "AES", kek, token=True, wrap_template={"label": "mine"}, unwrap_template={"extractable": False}
    )
    assert status_of(bare.wrap, KWP, strict, bare.secret("AES", bytes(32))) == Code.KEY_HANDLE_INVALID
    assert bare.wrap(KWP, strict, bare.secret("AES", bytes(32), label="mine")) == good
    assert status_of(bare.unwrap, KWP, strict, good, **AES_KEY, extractable=True) == Code.TEMPLATE_INCONSISTENT
    inner = words(0, label := create_string_buffer(9), 9)
    bare.call("GetAttributeValue", strict, words(Attribute.WRAP_TEMPLATE, inner, 24), 1)
    assert (inner[0], label[: inner[2]]) == (Attribute.LABEL, b"mine")


def test_a_key_that_stops_being_extractable_stays_in(rig, bare):
    under = bare.secret("AES", bytes(16))
    stored, brief = (
        bare.generate("AES_KEY_GEN", value_len=16, token=each, label="first", **READABLE) for each in (True, False)
    )
    expected = enciphered(algorithms.AES(bare.get(brief, "value")), modes.ECB(), bytes(16))
    copied = bare.copy(brief, token=True, extractable=False, label="second")
    assert bare.run("Encrypt", ECB, copied, bytes(16)) == expected
    bare.set(stored, extractable=False)
    for key in (stored, copied):
        assert status_of(bare.wrap, KWP, under, key) == Code.KEY_UNEXTRACTABLE
        assert status_of(bare.get, key, "value") == Code.ATTRIBUTE_SENSITIVE
    with rig.device() as device:
        assert [entry.name for entry in device.store.entries() if entry.exportable and entry.name != "first"] == []


def test_data_objects_last_and_a_private_one_is_sealed(rig, bare):
    secret, other = hashlib.sha256(b"one").digest(), hashlib.sha256(b"other").digest()
    hidden = bare.create(kind=DATA, token=True, label="hidden", application="app", value=secret)
    shown = bare.create(kind=DATA, token=True, private=False, label="shown", object_id=b"\6\1\1", value=TEXT)
    copy = bare.copy(hidden, label="copy")
    bare.set(hidden, value=other)
    assert bare.has(bare.create(kind=DATA, value=TEXT * 9), value=TEXT * 9)
    assert status_of(bare.create, kind=DATA, token=True, value=TEXT * 2) == Code.DEVICE_MEMORY
    rig.restart_board()
    assert bare.has(hidden, value=other, application="app", private=True)
    assert bare.find(value=secret) == [copy]
    assert bare.find(kind=SECRET) == []
    flash = (rig.folder / "flash").read_bytes()
    assert TEXT[:16].hex().encode() in flash
    assert not any(form in flash for value in (secret, other) for form in (value, value.hex().encode()))
    bare.call("Logout")
    assert bare.find(kind=DATA, token=True) == [shown]
    assert bare.has(shown, value=TEXT, object_id=b"\6\1\1")
    bare.log_in()
    for item in (hidden, shown, copy):
        bare.destroy(item)
    with rig.device() as device:
        assert names(device) == set()
