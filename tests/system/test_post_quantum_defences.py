"""Constant time, faults, erasure and the stack, for ML-DSA and ML-KEM on the SoC."""

import itertools
import random
from collections import Counter

import pytest

import monpro
from monpro.algorithms.ml_dsa import MlDsaPrivate
from monpro.algorithms.ml_kem import MlKemPrivate
from monpro.spec.algorithms.ml_kem import PUBLIC_BYTES
from tests import lattice_vectors, ml_dsa
from tests.system.test_constant_time import Meter
from tests.system.test_faults import Operation, targets

full = pytest.mark.full
DSA_SETS = [44, *(pytest.param(name, marks=full) for name in (65, 87))]
KEM_SETS = [512, *(pytest.param(name, marks=full) for name in (768, 1024))]
ENGINE_MEMORIES = ("buffer", "lower_bank", "upper_bank")
HINTS_FUNCTION = "pack_hints"

pytestmark = pytest.mark.reference


@pytest.mark.parametrize("name", KEM_SETS)
def test_decapsulation_shows_neither_validity_nor_the_secret(probed, name):
    """The matrix is public, and its sampling takes its own time. So the keys differ in z, and the ciphertexts in m."""
    meter, case = Meter(*probed), lattice_vectors.ml_kem(name)[0]
    for z in (case.z, bytes(32), b"\xff" * 32):
        with meter.load(MlKemPrivate(name, case.d + z)) as key:
            _, fresh = meter.measure("encapsulate", key.encapsulate)
            for ciphertext in (fresh, case.ct_n, bytes(len(fresh))):
                meter.measure("decapsulate", key.decapsulate, ciphertext)
    meter.assert_uniform()


def with_secret(case, secret):
    """K only seeds the masks, so any other gives the same public key."""
    return case.sk[:32] + secret + case.sk[64:]


def messages_by_attempts(name, case, expanded):
    for number in itertools.count():
        message = number.to_bytes(4)
        signature, reasons = ml_dsa.sign(name, expanded, ml_dsa.digest(case.pk, message))
        if set(reasons) <= {"long"}:
            yield message, signature, len(reasons)


@pytest.mark.parametrize("name", DSA_SETS)
def test_signing_runs_alike_under_any_masks_until_its_hints_are_public(probed, name):
    """Each signature has one rejected attempt. tests/drivers/lattice/ also varies s1 and s2."""
    device, probe = probed
    case, runs = lattice_vectors.ml_dsa(name)[0], []
    for secret in (bytes(32), b"\xff" * 32, random.Random(name).randbytes(32)):
        expanded = with_secret(case, secret)
        message, expected, _ = next(each for each in messages_by_attempts(name, case, expanded) if each[2] == 1)
        with device.load_key(MlDsaPrivate(name, b"", expanded)) as key, probe.addresses() as executed:
            assert key.sign(message, deterministic=True) == expected
        hints = probe.symbols[HINTS_FUNCTION]
        runs.append(executed[: next(step for step, (address, _) in enumerate(executed) if address in hints)])
    assert len(runs[0]) > 10_000
    assert [probe.first_difference(run, runs[0]) for run in runs[1:]] == [None, None]


def signing(name):
    case = lattice_vectors.ml_dsa(name)[0]
    message, expected, _ = next(each for each in messages_by_attempts(name, case, case.sk) if each[2] == 0)
    return Operation(MlDsaPrivate(name, case.xi), lambda key: key.sign(message, deterministic=True), expected)


def decapsulation(name):
    case = lattice_vectors.ml_kem(name)[0]
    return Operation(MlKemPrivate(name, case.d + case.z), lambda key: key.decapsulate(case.ct), case.ss)


def operation_of(name):
    return decapsulation(name) if name in PUBLIC_BYTES else signing(name)


@pytest.mark.parametrize(
    ("name", "count"), [(512, 3), *(pytest.param(name, 25, marks=full) for name in (44, 65, 87, *PUBLIC_BYTES))]
)
def test_flipped_bit_gives_the_right_answer_or_an_error(probed, name, count):
    """The engine is blank between requests, so its flips go to the words that every parameter set uses."""
    (device, probe), operation, chance = probed, operation_of(name), random.Random(name)
    key, outcomes = device.load_key(operation.private), Counter()
    assert operation.run(key) == operation.expected
    cycles = device.last_cycles
    places = [[(memory, word, 23) for word in range(256)] for memory in ENGINE_MEMORIES] + [targets(probe, "copy")]
    for used in places * count:
        memory, word, bits = chance.choice(used)
        probe.at(chance.randrange(cycles * 9 // 10)).flip(memory, word, chance.randrange(bits))
        try:
            outcomes["right" if operation.run(key) == operation.expected else "wrong"] += 1
        except monpro.DeviceError as error:
            outcomes[error.status] += 1
            key.close()
            key = device.load_key(operation.private)
        assert probe.fired() == 1
    key.close()
    assert outcomes.keys() <= {"right", "fault", "key_damaged"}
    assert outcomes["fault"]


def is_blank(probe):
    probe.settle()
    return not any(any(probe.words(memory)) for memory in ENGINE_MEMORIES)


@pytest.mark.parametrize("name", [*DSA_SETS, *KEM_SETS])
def test_nothing_stays_after_a_request_a_close_or_a_reset(probed, name):
    (device, probe), operation = probed, operation_of(name)
    case = (lattice_vectors.ml_kem if name in PUBLIC_BYTES else lattice_vectors.ml_dsa)(name)[0]
    vector = case.sk[128:256]
    secrets = [operation.private.seed, vector, case.ss if name in PUBLIC_BYTES else case.sk[32:64]]
    with device.load_key(operation.private) as key:
        assert operation.run(key) == operation.expected
        assert "ram" in probe.find(vector)
        assert is_blank(probe)
    assert not any(map(probe.find, secrets))

    key = device.load_key(operation.private)
    probe.at(cycle=25_000).reset()
    with pytest.raises(monpro.DeviceError):
        operation.run(key)
    assert is_blank(probe)
    assert not any(map(probe.find, secrets))
