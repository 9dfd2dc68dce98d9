"""Holds each parameter set near the cycles of docs/lattice-engine.md."""

import re

import pytest

from monpro.algorithms.ml_dsa import MlDsaPrivate
from monpro.algorithms.ml_kem import MlKemPrivate
from monpro.soc.config import REFERENCE
from monpro.studies.bench.measure import SimulatedDevice
from tests import lattice_vectors
from tests.system.test_post_quantum_defences import DSA_SETS, KEM_SETS, messages_by_attempts
from tests.test_manual import ROOT


@pytest.fixture(scope="module")
def device():
    with SimulatedDevice(REFERENCE) as opened:
        yield opened


def recorded(title):
    (cells,) = re.findall(rf"(?m)^\| {title} \|(.*)\|$", (ROOT / "docs" / "lattice-engine.md").read_text())
    return pytest.approx([int(cell.replace(",", "")) for cell in cells.split("|")], rel=0.03)


@pytest.mark.parametrize("name", DSA_SETS)
def test_ml_dsa(device, name):
    case = lattice_vectors.ml_dsa(name)[0]
    with device.load_key(MlDsaPrivate(name, case.xi)) as key:
        loading, signing = device.last_cycles, []
        for rejected in (0, 1):
            message = next(each[0] for each in messages_by_attempts(name, case, case.sk) if each[2] == rejected)
            signature = key.sign(message, deterministic=True)
            signing.append(device.last_cycles)
        key.verify(signature, message)
        assert [loading, signing[0], signing[1] - signing[0], device.last_cycles] == recorded(f"ML-DSA-{name}")


@pytest.mark.parametrize("name", KEM_SETS)
def test_ml_kem(device, name):
    case = lattice_vectors.ml_kem(name)[0]
    with device.load_key(MlKemPrivate(name, case.d + case.z)) as key:
        loading = device.last_cycles
        key.encapsulate()
        encapsulating = device.last_cycles
        key.decapsulate(case.ct)
        assert [loading, encapsulating, device.last_cycles] == recorded(f"ML-KEM-{name}")
