"""Both sides of a login against the first vector of RFC 9383, appendix C."""

import pytest

from monpro.spec.store_texts import PAKE_M
from monpro.store.pake import Prover
from tests.store.native_device import blank_flash, run_inside

CONTEXT = b"SPAKE2+-P256-SHA256-HKDF-SHA256-HMAC-SHA256 Test Vectors"
W0, W1, L, X, SHARE_P, Y, SHARE_V, CONFIRM_P, CONFIRM_V, SHARED = map(
    bytes.fromhex,
    (
        "bb8e1bbcf3c48f62c08db243652ae55d3e5586053fca77102994f23ad95491b3",
        "7e945f34d78785b8a3ef44d0df5a1a97d6b3b460409a345ca7830387a74b1dba",
        "04eb7c9db3d9a9eb1f8adab81b5794c1f13ae3e225efbe91ea487425854c7fc00f"
        "00bfedcbd09b2400142d40a14f2064ef31dfaa903b91d1faea7093d835966efd",
        "d1232c8e8693d02368976c174e2088851b8365d0d79a9eee709c6a05a2fad539",
        "04ef3bd051bf78a2234ec0df197f7828060fe9856503579bb1733009042c15c0c1"
        "de127727f418b5966afadfdd95a6e4591d171056b333dab97a79c7193e341727",
        "717a72348a182085109c8d3917d6c43d59b224dc6a7fc4f0483232fa6516d8b3",
        "04c0f65da0d11927bdf5d560c69e1d7d939a05b0e88291887d679fcadea75810fb"
        "5cc1ca7494db39e82ff2f50665255d76173e09986ab46742c798a9a68437b048",
        "926cc713504b9b4d76c9162ded04b5493e89109f6d89462cd33adc46fda27527",
        "9747bcc4f8fe9f63defee53ac9b07876d907d55047e6ff2def2e7529089d3e68",
        "0c5f8ccd1413423a54f6c1fb26ff01534a87f893779c6e68666d772bfd91f3e7",
    ),
)


def prover():
    return Prover((int.from_bytes(W0), int.from_bytes(W1)), (CONTEXT, b"client", b"server"), int.from_bytes(X))


def respond(folder, share, w0=W0):
    return bytes.fromhex(run_inside(blank_flash(folder / "flash"), w0 + L[1:] + Y + share + CONTEXT, respond=True))


def test_host():
    assert prover().share == SHARE_P
    assert prover().agree(SHARE_V) == (CONFIRM_P, CONFIRM_V, SHARED)


def test_device(tmp_path):
    assert respond(tmp_path, SHARE_P) == SHARE_V + SHARED + CONFIRM_P + CONFIRM_V


@pytest.mark.parametrize("share", [SHARE_P[:-1] + b"\0", b"\4" + bytes(64), b"\2" + SHARE_P[1:]])
def test_share_that_is_no_point_is_refused(tmp_path, share):
    assert prover().agree(share) is None
    assert respond(tmp_path, share) == b""


def test_share_that_cancels_the_mask_does_not_confirm_a_guess(tmp_path):
    """With w0 = 1 the mask is M itself. A refusal would tell that, without an attempt being counted."""
    assert len(respond(tmp_path, PAKE_M, (1).to_bytes(32))) == len(respond(tmp_path, PAKE_M)) > 0
