"""The entropy source and the generator, on the whole SoC."""

import pytest

import monpro
from monpro.algorithms.ec import EcPrivate
from monpro.algorithms.rsa import RsaPublic
from monpro.algorithms.x25519 import X25519Private, X25519Public
from tests import openssl
from tests.system import curves, rsa_keys
from tests.system.probed import probed_device

RSA = rsa_keys.from_primes(rsa_keys.prime(512), rsa_keys.prime(512, 1))
P192 = EcPrivate(curves.BY_NAME["P-192"], 3**100)
X25519 = X25519Private(bytes(range(32)))
# Stuck either way, then biased but without a long run: only the adaptive proportion test sees that.
BAD_NOISE = {"low": 0, "high": 0xFFFFFFFF, "biased": 0x00010000}


def oaep_outputs(device):
    with device.load_key(RsaPublic(RSA.n, RSA.e)) as key:
        return key.encrypt(b""), key.encrypt(b"")


def test_info_says_what_feeds_the_source_and_only_a_seed_repeats(device, profile):
    outputs = []
    for seed in (1, 1, 2):
        with probed_device(profile=profile, seed=seed) as (seeded, _):
            assert seeded.info()["entropy"] == "seeded"
            outputs.append(oaep_outputs(seeded))
    assert device.info()["entropy"] == "operating system"
    assert outputs[0] == outputs[1]
    assert len({*outputs[1], *outputs[2], *oaep_outputs(device)}) == 6


@pytest.mark.parametrize("noise", BAD_NOISE)
def test_source_that_is_bad_from_the_start_is_never_used(profile, noise):
    with probed_device(profile=profile) as (device, probe):
        probe.stick_noise(BAD_NOISE[noise])
        probe.reset()
        assert device.info()["entropy"] == "failed"
        with pytest.raises(monpro.DeviceError, match="entropy source failed"):
            device.generate_key("x25519")


def test_source_that_fails_in_use_stops_all_that_needs_it_until_reset(profile):
    algorithms = ["rsa-1024", "P-256", "x25519", *(["ed25519"] if profile.has_ed25519 else [])]
    signature = openssl.sign(rsa_keys.pem(RSA), b"signed")
    with probed_device(profile=profile) as (device, probe):
        rsa, curve, x25519 = map(device.load_key, (RSA, P192, X25519))
        peer, ciphertext = curve.public_numbers(), rsa.encrypt(b"")
        probe.stick_noise(0)
        # Each request puts 32 more samples through the tests.
        assert [device.info()["entropy"] for _ in range(7)][-1] == "failed"
        probe.stick_noise(None)
        for call, argument in [
            (rsa.sign, b""),
            (rsa.encrypt, b""),
            (rsa.decrypt, ciphertext),
            (curve.sign, b""),
            (curve.exchange, peer),
            (x25519.exchange, X25519Public(bytes([9] * 32))),
            (device.load_key, P192),
            *((device.generate_key, algorithm) for algorithm in algorithms),
        ]:
            with pytest.raises(monpro.DeviceError, match="entropy source failed"):
                call(argument)
        rsa.verify(signature, b"signed")
        device.wipe()
        assert device.info()["entropy"] == "failed"

        probe.reset()
        assert device.info()["entropy"] == "seeded"
