"""Backups that open with shares."""

import itertools
from dataclasses import replace

import pytest
from shamir_mnemonic import Share, combine_mnemonics

import monpro
from tests.store.opening import Holder


@pytest.fixture
def shared(staffed):
    staffed.generate_key("P-256", name="root")
    content, _, shares = staffed.store.backup_in_shares(3, 5)
    return content, shares


def words_of(share):
    return share.decode().splitlines()[1]


def test_any_three_of_five_open_it_as_the_formats_page_says(staffed, shared):
    content, shares = shared
    for chosen in itertools.combinations(shares, 3):
        assert staffed.store.restore(content, shares=chosen, check_only=True)[-1].name == "root"
    secret = combine_mnemonics(list(map(words_of, shares[:3])))
    assert Holder().reads_backup(content, secret).keys.keys() == {"root"}
    staffed.delete_key("root")
    staffed.store.restore(content, shares=shares, all=True)
    assert staffed.key("root").sign(b"")


def test_share_may_be_typed_from_paper_or_saved_on_windows(staffed, shared):
    content, (first, second, third, *_) = shared
    saved = [words_of(first).upper().replace(" ", "\n").encode(), second.decode().encode("utf-16")]
    saved.append(third.decode().replace("\n", "\r\n").encode("utf-8-sig"))
    assert staffed.store.restore(content, shares=saved, check_only=True)


def test_bad_share_is_named_and_none_of_its_words_is_shown(staffed, shared):
    content, (first, second, third, *_) = shared
    words = words_of(third).split()
    share = Share.from_mnemonic(words_of(third))
    faults = {
        "c: is a wrong share": " ".join([*words[:10], "zero" if words[10] != "zero" else "acid", *words[11:]]),
        "c: is a wrong share, or none": "",
        "c: repeats share number 1, which is also a": first.decode(),
        "c: is a share of another backup": replace(share, identifier=share.identifier ^ 1).mnemonic(),
        "c: is a share in another format": third.decode().replace("format 1", "format 2"),
        "one of a, b, c is wrong": replace(share, value=bytes(32)).mnemonic(),
    }
    for message, text in faults.items():
        with pytest.raises(monpro.InputError, match=message) as caught:
            staffed.store.restore(content, shares={"a": first, "b": second, "c": text.encode()}, check_only=True)
        assert " ".join(words[:2]) not in str(caught.value)
    with pytest.raises(monpro.InputError, match="needs 3 shares, and 2 are given"):
        staffed.store.restore(content, shares=[first, second])


def test_shares_and_passphrases_are_not_mistaken_for_each_other(staffed, shared):
    with pytest.raises(monpro.InputError, match="opens with shares"):
        staffed.store.restore(shared[0], "a passphrase of some length")
    with pytest.raises(monpro.InputError, match="opens with a passphrase"):
        staffed.store.restore(staffed.store.backup("a passphrase of some length")[0], shares=shared[1])


@pytest.mark.parametrize("numbers", [(1, 3), (4, 3), (2, 17), ("2", 3)])
def test_numbers_out_of_range_are_refused(staffed, numbers):
    with pytest.raises(monpro.InputError, match="M is from 2 to N"):
        staffed.store.backup_in_shares(*numbers)
