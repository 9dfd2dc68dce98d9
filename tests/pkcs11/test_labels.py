"""A word means the same key to PKCS #11 and to the command."""

import hashlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_der_public_key
from pkcs11 import Attribute, Mechanism, exceptions

from monpro import InputError
from monpro.pkcs11 import labels, records
from monpro.pkcs11.constants import CKA
from monpro.store.search import Query, search
from tests.pkcs11.rig import KEYS, public_der
from tests.pkcs11.test_token import PUBLIC, as_der, find, generate, names, pair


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
        stored = search(device._caller, Query().of_everything)
        made = {found[record.listing.name].label for record in stored if labels.is_from_pkcs11(record)}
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


def assert_same_key(device, name, private):
    signature = as_der(private.sign(b"text", mechanism=Mechanism.ECDSA_SHA256))
    load_der_public_key(device.key(name).public_key("der")).verify(signature, b"text", ec.ECDSA(hashes.SHA256()))


def test_relabelling_renames_the_key_and_keeps_its_handles(rig, session):
    (_, retired), (public, live) = (generate(session, store=True, label=label) for label in ("release", "next"))
    retired[Attribute.LABEL] = "retired"
    live[Attribute.LABEL] = public[Attribute.LABEL] = "release"
    with rig.device() as device:
        assert names(device) == {"release", "retired"}
        assert_same_key(device, "release", live)
        assert_same_key(device, "retired", retired)
        rig.board.reset()
        assert_same_key(device, "release", live)
        retired.destroy()
        assert {entry.name for entry in device.store.entries() if entry.private} & names(device) == {"release"}


def test_swapped_labels_never_lead_the_command_to_the_other_key(rig, session):
    retired, live = (generate(session, store=True, label=label)[1] for label in ("release", "next"))
    retired[Attribute.LABEL] = "next"
    with rig.device() as device:
        (made_up,) = names(device) - {"next"}
        with pytest.raises(InputError, match=f"label of the key {made_up}"):
            device.key("next")
        with pytest.raises(InputError):
            device.key("release")
        live[Attribute.DERIVE] = False
        assert "derive" not in next(entry.allow for entry in device.store.entries() if entry.name == "next")
        live[Attribute.LABEL] = "release"
        assert_same_key(device, "release", live)
        with pytest.raises(InputError):
            device.delete_key("next")
        assert names(device) == {"release", made_up}
        assert labels.identities(device)[made_up].label == retired[Attribute.LABEL] == "next"
        retired[Attribute.LABEL] = "next"
        assert_same_key(device, "next", retired)


@pytest.mark.parametrize("label", ["two words", "bobs", "", "x" * 100])
def test_a_label_that_cannot_be_the_name_frees_the_old_one(rig, session, label):
    private = pair(session, "p256")[1]
    private[Attribute.LABEL] = label
    with rig.device() as device:
        (name,) = names(device)
        assert "p256" not in {entry.name for entry in device.store.entries()}
        assert device.store.certificates(name)
        assert_same_key(device, name, private)
    assert private[Attribute.LABEL] == label


def test_relabelling_renames_a_public_key_only_if_it_has_no_private_key(rig, session):
    with rig.device() as device:
        device.load_key(ec.generate_private_key(ec.SECP256R1()).public_key(), name="peer")
        for old, new in (("peer", "friend"), ("p256", "half")):
            session.get_key(PUBLIC, label=old)[Attribute.LABEL] = new
        assert names(device) == {"friend"}
        session.get_key(PUBLIC, label="friend")[Attribute.LABEL] = "rsa"
        assert {labels.other_key_labelled(device.store, "rsa")} == names(device)


@pytest.mark.parametrize("user", ["alice", "admin"])
def test_the_label_follows_a_rename(rig, session, user):
    public, private = generate(session, store=True, label="two words", id=b"\7")
    with rig.device(user) as device:
        device.store.rename(*names(device), "renamed")
        device.store.rename("p256", "plain")
        private[Attribute.ID] = b"\7"
        assert_same_key(device, "renamed", private)
    assert {item.handle for item in find(session, label="renamed", id=b"\7")} == {public.handle, private.handle}
    assert (len(find(session, label="plain")), find(session, label="two words")) == (3, [])


def test_the_label_that_the_first_release_stored_follows_a_rename(rig, session):
    with rig.device() as device:
        device.store.set_attributes("p256", as_first_released("p256"))
        device.store.rename("p256", "renamed")
    assert (len(find(session, label="renamed")), find(session, label="p256")) == (3, [])


def test_a_handle_never_passes_to_the_key_that_takes_its_name(rig, session):
    one, other = (generate(session, store=True, label=label)[1] for label in ("one", "other"))
    with rig.device() as device:
        for old, new in (("one", "aside"), ("other", "one"), ("aside", "other")):
            device.store.rename(old, new)
        assert_same_key(device, "other", one)
        one.destroy()
        assert_same_key(device, "one", other)
        with pytest.raises(exceptions.ObjectHandleInvalid):
            one.destroy()
