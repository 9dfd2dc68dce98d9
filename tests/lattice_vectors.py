"""The known answers of ML-DSA and ML-KEM in `cryptography-vectors`."""

import functools
from types import SimpleNamespace

from tests.system import vectors


def _read(path, last):
    texts = (
        {name: text for name, text in record.items() if name not in ("count", "mlen", "smlen")}
        for record in vectors.nist(path, last)
    )
    return [SimpleNamespace(**{name: bytes.fromhex(text) for name, text in record.items()}) for record in texts]


@functools.cache
def ml_dsa(name):
    """Each has `xi`, `pk`, `sk`, `msg`, `ctx` and the deterministic `signature`."""
    cases = _read(f"MLDSA/kat_MLDSA_{name}_det_pure.rsp", "ctx")
    for case in cases:
        case.signature = case.sm[: -len(case.msg)]
    return cases


@functools.cache
def ml_kem(name):
    """Each has `d`, `z`, `pk`, `sk`, `msg`, `ct` and `ss`, and a ciphertext `ct_n` that is rejected with `ss_n`."""
    return _read(f"MLKEM/kat_MLKEM_{name}.rsp", "ss")
