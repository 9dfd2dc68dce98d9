"""ML-DSA's driver on the engine's Verilog."""

import ctypes
import itertools
import random

import pytest

from monpro.gateware.lattice.isa import FIELDS, Opcode
from tests import lattice_vectors, ml_dsa
from tests.drivers.lattice.driven import DSA_SIZES, DriverError
from tests.drivers.lattice.test_ml_kem import flipped
from tests.system.vectors import quick_and_full, sample

each_set = pytest.mark.parametrize("name", DSA_SIZES)


def first_case(name):
    case = lattice_vectors.ml_dsa(name)[0]
    return case, ml_dsa.digest(case.pk, case.msg, case.ctx)


def find(name, expanded, is_wanted, **options):
    """The first mu whose rejections are as wanted, with its signature."""
    digests = (number.to_bytes(64, "little") for number in itertools.count())
    signed = ((mu, *ml_dsa.sign(name, expanded, mu, **options)) for mu in digests)
    return next((mu, signature) for mu, signature, reasons in signed if is_wanted(reasons))


@each_set
@quick_and_full(2)
def test_known_answers(lattice, name, count):
    for case in sample(lattice_vectors.ml_dsa(name), count):
        key = lattice.load(name, seed=case.xi)
        assert (key.public, lattice.expanded(key)) == (case.pk, case.sk)
        mu = lattice.digest(key, case.msg, case.ctx)
        assert lattice.sign(key, mu) == case.signature == ml_dsa.sign(name, case.sk, mu)[0]
        lattice.verify(lattice.load(name, public=case.pk), mu, case.signature)


@each_set
def test_hedged_signature_from_an_expanded_key(lattice, name):
    case, mu = first_case(name)
    fresh = bytes(range(32))
    assert lattice.sign(lattice.load(name, expanded=case.sk), mu, fresh) == ml_dsa.sign(name, case.sk, mu, fresh)[0]


@pytest.mark.parametrize(
    "name", [44, pytest.param(65, marks=pytest.mark.full), pytest.param(87, marks=pytest.mark.full)]
)
def test_attempt_with_too_many_hints_is_rejected(lattice, name):
    case, _ = first_case(name)
    mu, signature = find(name, case.sk, lambda reasons: "hints" in reasons)
    assert lattice.sign(lattice.load(name, seed=case.xi), mu) == signature


def test_low_part_is_held_to_its_limit_exactly(lattice):
    case, _ = first_case(44)
    key, low, high = lattice.load(44, seed=case.xi), 48_000, 95_232
    mu, _ = find(44, case.sk, lambda reasons: reasons[:1] == ["low part"], low_limit=low)
    usual, _ = ml_dsa.sign(44, case.sk, mu)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ml_dsa.sign(44, case.sk, mu, low_limit=middle)[1] else (low, middle)
    for limit in (low, high):
        signature = ctypes.create_string_buffer(len(usual))
        assert lattice.library.sign_with_low_limit(key, mu, limit, signature) & 1
        assert signature.raw == ml_dsa.sign(44, case.sk, mu, low_limit=limit)[0]
        assert (signature.raw == usual) == (limit == high)


def test_digest_takes_any_lengths(lattice):
    case, _ = first_case(44)
    key, chance = lattice.load(44, public=case.pk), random.Random(2)
    for size, context_size in [(0, 0), (1, 0), (69, 0), (70, 0), (3, 255), (4093, 0), (4094, 0), (9000, 7)]:
        message, context = chance.randbytes(size), chance.randbytes(context_size)
        assert lattice.digest(key, message, context) == ml_dsa.digest(case.pk, message, context)
    with pytest.raises(DriverError, match="REFUSED"):
        lattice.digest(key, b"", bytes(256))


@each_set
def test_altered_signatures_and_other_encodings_of_the_hints_are_invalid(lattice, name):
    (case, mu), p = first_case(name), ml_dsa.SETS[name]
    key, good = lattice.load(name, public=case.pk), case.signature
    start = len(good) - p.omega - p.k
    body, places, ends = good[:start], good[start : -p.k], good[-p.k :]
    assert ends[0] >= 2
    assert ends[-1] < p.omega
    more = bytes(end + 1 for end in ends)
    bad = [
        *(flipped(good, 8 * at) for at in (0, p.challenge_bytes - 1, p.challenge_bytes, start - 1)),
        good[:-1],
        good + b"\0",
        body + places[1::-1] + places[2:] + ends,
        body + places[:1] + places[:-1] + more,
        body + places[:-1] + b"\1" + ends,
        body + places + ends[:-1] + bytes([p.omega + 1]),
        body + places + ends[:1] + b"\0" + ends[2:],
        body + places[1:] + b"\0" + bytes(end - 1 for end in ends),
    ]
    for signature in bad:
        with pytest.raises(DriverError, match="INVALID"):
            lattice.verify(key, mu, signature)
    with pytest.raises(DriverError, match="INVALID"):
        lattice.verify(key, flipped(mu, 511), good)


@pytest.mark.full
def test_response_at_its_limit_is_invalid_and_one_below_is_valid(lattice):
    """Both are made by the standard's own steps, but for the bound on z."""
    case, _ = first_case(44)
    key, limit, found = lattice.load(44, public=case.pk), 2**17 - 78, {}
    for number in itertools.count():
        mu = number.to_bytes(64, "little")
        signature, _ = ml_dsa.sign(44, case.sk, mu, slack=1)
        found[abs(2**17 - ml_dsa.unpack(signature[32:2336], 18)).max()] = mu, signature
        if {limit, limit - 1} <= found.keys():
            break
    lattice.verify(key, *found[limit - 1])
    with pytest.raises(DriverError, match="INVALID"):
        lattice.verify(key, *found[limit])


@each_set
def test_keys_are_checked(lattice, name):
    case, other = lattice_vectors.ml_dsa(name)[:2]
    lattice.load(name, case.pk, case.xi, case.sk)
    refused = [{"expanded": case.sk[:128] + b"\xff" + case.sk[129:]}, {"public": case.pk[:-4]}, {"seed": bytes(64)}, {}]
    inconsistent = [
        {"seed": case.xi, "public": other.pk},
        {"seed": case.xi, "expanded": flipped(case.sk, 8 * 40)},
        *({"expanded": flipped(case.sk, 8 * at)} for at in (0, 127, len(case.sk) - 1)),
    ]
    for result, cases in (("REFUSED", refused), ("INCONSISTENT", inconsistent)):
        for parts in cases:
            with pytest.raises(DriverError, match=result):
                lattice.load(name, **parts)


def test_every_rejected_attempt_takes_the_same_time_under_any_secret(lattice):
    """The keys share rho, which is public and decides how long the matrix takes to sample."""
    cases, lengths = lattice_vectors.ml_dsa(44), set()
    for case in cases[1:4]:
        key = lattice.load(44, seed=case.xi)
        key[72:104] = cases[0].pk[:32]
        expanded = cases[0].pk[:32] + case.sk[32:]
        mu, _ = find(44, expanded, lambda reasons: reasons == ["long"] * 3)
        shuffles = []

        def note(word, shuffles=shuffles):
            shuffles += [lattice.bench.cycles] * (word >> FIELDS["opcode"].start == Opcode.SHUFFLE)
            return word

        with lattice.watched(note), pytest.raises(DriverError, match="FAULT"):  # Its t1 is of another matrix.
            lattice.sign(key, mu)
        lengths |= {after - before for before, after in itertools.pairwise(shuffles[:4])}
    assert len(lengths) == 1


@quick_and_full(12)
def test_no_altered_instruction_lets_an_invalid_signature_out(lattice, count):
    case, _ = first_case(44)
    key, (mu, _) = lattice.load(44, seed=case.xi), find(44, case.sk, lambda reasons: not reasons)
    chance, seen, noticed = random.Random(1), [], 0
    with lattice.watched(lambda word: seen.append(word) or word):
        lattice.sign(key, mu)
    for place in sample(range(len(seen)), count or 300):
        changes = iter([0] * place + [1 << chance.randrange(32)])
        try:
            with lattice.watched(lambda word, changes=changes: word ^ next(changes, 0)):
                signature = lattice.sign(key, mu)
        except DriverError:
            noticed += 1
        else:
            lattice.verify(key, mu, signature)
    assert noticed > 2


def test_signing_leaves_nothing_in_the_engine(lattice):
    case, mu = first_case(44)
    lattice.sign(lattice.load(44, seed=case.xi), mu)
    for name in ("lower_bank", "upper_bank", "buffer", "words"):
        assert not any(lattice.bench.peek(name, index) for index in range(lattice.bench.memories[name].depth))
