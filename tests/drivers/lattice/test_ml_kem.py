"""ML-KEM's driver on the engine's Verilog."""

import hashlib
import random

import pytest

from tests import lattice_vectors
from tests.drivers.lattice.driven import KEM_SIZES, DriverError
from tests.system.vectors import quick_and_full, sample

each_set = pytest.mark.parametrize("name", KEM_SIZES)


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@each_set
@quick_and_full(4)
def test_known_answers(lattice, name, count):
    for case in sample(lattice_vectors.ml_kem(name), count):
        key = lattice.load(name, seed=case.d + case.z)
        assert (key.public, lattice.expanded(key)) == (case.pk, case.sk)
        assert lattice.encapsulate(lattice.load(name, public=case.pk), case.msg) == (case.ss, case.ct)
        assert lattice.decapsulate(key, case.ct) == case.ss
        assert lattice.decapsulate(key, case.ct_n) == case.ss_n


@each_set
def test_any_altered_polynomial_is_rejected_implicitly_and_in_equal_time(lattice, name):
    case = lattice_vectors.ml_kem(name)[0]
    key = lattice.load(name, expanded=case.sk)
    assert lattice.decapsulate(key, case.ct) == case.ss
    cycles, bits = lattice.cycles, 8 * len(case.ct)
    for bit in (*range(0, bits, 2500), bits - 1):
        ciphertext = flipped(case.ct, bit)
        assert lattice.decapsulate(key, ciphertext) == hashlib.shake_256(case.z + ciphertext).digest(32)
        assert lattice.cycles == cycles


@each_set
def test_keys_are_checked(lattice, name):
    case, other = lattice_vectors.ml_kem(name)[:2]
    seed, half = case.d + case.z, len(case.pk) - 32
    lattice.load(name, case.pk, seed, case.sk)
    unreduced = (3329 << 4).to_bytes(2, "little")
    refused = [
        {"public": case.pk[: half - 2] + unreduced + case.pk[half:]},
        {"expanded": case.sk[: half - 2] + unreduced + case.sk[half:]},
        {"public": case.pk[:-4]},
        {"seed": case.d},
        {"expanded": case.sk + bytes(4)},
        {},
    ]
    inconsistent = [
        {"seed": seed, "public": other.pk},
        {"seed": seed, "expanded": flipped(case.sk, 8 * len(case.sk) - 1)},
        {"seed": other.d + case.z, "expanded": case.sk},
        {"expanded": flipped(case.sk, 8 * (len(case.sk) - 40))},
        {"expanded": other.sk[:half] + case.sk[half:]},
    ]
    for result, cases in (("REFUSED", refused), ("INCONSISTENT", inconsistent)):
        for parts in cases:
            with pytest.raises(DriverError, match=result):
                lattice.load(name, **parts)


def test_wrong_sizes_and_public_keys_are_refused(lattice):
    case = lattice_vectors.ml_kem(512)[0]
    private, public = lattice.load(512, seed=case.d + case.z), lattice.load(512, public=case.pk)
    for key, ciphertext in ((private, case.ct[:-1]), (private, case.ct + bytes(4)), (public, case.ct)):
        with pytest.raises(DriverError, match="REFUSED"):
            lattice.decapsulate(key, ciphertext)
    for name in (256, 513, 1280):
        with pytest.raises(DriverError, match="REFUSED"):
            lattice.load(name, seed=bytes(64))


@quick_and_full(25)
def test_no_altered_instruction_lets_a_wrong_ciphertext_out(lattice, count):
    case, chance = lattice_vectors.ml_kem(512)[0], random.Random(1)
    key, seen, noticed = lattice.load(512, public=case.pk), [], 0
    with lattice.watched(lambda word: seen.append(word) or word):
        lattice.encapsulate(key, case.msg)
    for place in sample(range(len(seen)), count):
        changes = iter([0] * place + [1 << chance.randrange(32)])
        try:
            with lattice.watched(lambda word, changes=changes: word ^ next(changes, 0)):
                assert lattice.encapsulate(key, case.msg) == (case.ss, case.ct)
        except DriverError:
            noticed += 1
    assert noticed > 5
