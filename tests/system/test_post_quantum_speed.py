"""Holds each parameter set near the cycles of docs/lattice-engine.md, which are bare metal's."""

import re
from dataclasses import replace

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
    with SimulatedDevice(replace(REFERENCE, firmware="baremetal")) as opened:
        yield opened


def recorded(title):
    (cells,) = re.findall(rf"(?m)^\| {title} \|(.*)\|$", (ROOT / "docs" / "lattice-engine.md").read_text())
    return pytest.approx([int(cell.replace(",", "")) for cell in cells.split("|")], rel=0.03)


def ml_dsa_cycles(device, name):
    """Of loading, of signing at the first attempt and at the second, and of verifying."""
    case = lattice_vectors.ml_dsa(name)[0]
    with device.load_key(MlDsaPrivate(name, case.xi)) as key:
        cycles = [device.last_cycles]
        for rejected in (0, 1):
            message = next(each[0] for each in messages_by_attempts(name, case, case.sk) if each[2] == rejected)
            signature = key.sign(message, deterministic=True)
            cycles.append(device.last_cycles)
        key.verify(signature, message)
        return [*cycles, device.last_cycles]


def ml_kem_cycles(device, name):
    """Of loading, encapsulating and decapsulating."""
    case = lattice_vectors.ml_kem(name)[0]
    with device.load_key(MlKemPrivate(name, case.d + case.z)) as key:
        loading = device.last_cycles
        key.encapsulate()
        encapsulating = device.last_cycles
        key.decapsulate(case.ct)
        return [loading, encapsulating, device.last_cycles]


@pytest.mark.parametrize("name", DSA_SETS)
def test_ml_dsa(device, name):
    loading, first, second, verifying = ml_dsa_cycles(device, name)
    assert [loading, first, second - first, verifying] == recorded(f"ML-DSA-{name}")


@pytest.mark.parametrize("name", KEM_SETS)
def test_ml_kem(device, name):
    assert ml_kem_cycles(device, name) == recorded(f"ML-KEM-{name}")
