"""A word means the same key to PKCS #11 and to the command."""

import hashlib

from pkcs11 import Attribute

from monpro.pkcs11 import labels, records
from monpro.pkcs11.constants import CKA
from tests.pkcs11.rig import KEYS, public_der
from tests.pkcs11.test_token import generate, pair


def as_first_released(label):
    """Attributes that do not say under which name they were written."""
    record = b'{"LABEL":"%s","TOKEN":true}' % label.encode().hex().encode()
    return b'{"objects":{"private.0":%s,"public.0":%s},"version":1}' % (record, record)


def test_the_host_sees_the_labels_and_ids_that_the_token_shows(rig, session):
    generate(session, store=True, label="made", id=b"\7")
    generate(session, store=True, label="two words", id=b"\10")
    pair(session, "p256")[1][Attribute.ID] = b"\11"
    pair(session, "p256")[0].destroy()
    with rig.device("bob") as device:
        found = labels.identities(device)
        made = {
            found[entry.name].label for entry in device.store.entries() if labels.is_from_pkcs11(device.store, entry)
        }
    assert found["made"] == labels.Identity("made", b"\7")
    assert found["p256"] == labels.Identity("p256", b"\11")
    assert found["rsa"] == labels.Identity("rsa", hashlib.sha256(public_der(KEYS["rsa"])).digest()[:20])
    assert found["bobs"].label == "bobs"
    assert made == {"made", "two words"}


def test_only_the_same_owners_label_stands_against_a_name(rig):
    with rig.device() as device:
        device.store.set_attributes("p256", as_first_released("rsa"))
        device.store.set_attributes("x25519", as_first_released("bobs"))
        found = {word: labels.other_key_labelled(device.store, word) for word in ("rsa", "p256", "bobs")}
    assert found == {"rsa": "p256", "p256": None, "bobs": None}


def test_labels_that_were_the_keys_do_not_outlast_its_name():
    shared, own = {CKA.LABEL: b"my key", CKA.ID: b"1"}, {CKA.LABEL: b"a copy"}
    kept = {"private.0": shared, "private.1234": own, "public.0": shared}
    assert records.load(records.dump(kept, "old"), "old") == kept
    unlabelled = {"private.0": {CKA.ID: b"1"}, "private.1234": own, "public.0": {CKA.ID: b"1"}}
    assert records.load(records.dump(kept, "old"), "new") == unlabelled
