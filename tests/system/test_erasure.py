"""After a secret is erased, a search of every simulated memory does not find it."""

import hashlib
import re

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature

import monpro
from monpro.keyfile.read import parse_key
from monpro.spec.wire import Step
from tests import openssl, raw
from tests.sim.probe import Probe


def octets(number):
    return number.to_bytes((number.bit_length() + 7) // 8)


def use_rsa(device):
    private, plaintext = openssl.private_key("rsa-1024"), bytes(range(7, 250, 5))
    key, parts = device.load_key(private), parse_key(private)
    assert key.decrypt(openssl.oaep("encrypt", private, plaintext)) == plaintext
    return key, [*map(octets, (parts.p, parts.q, parts.d, parts.dp, parts.dq, parts.qinv)), plaintext]


def use_curve(device, curve):
    key = device.load_key(openssl.private_key(curve))
    shared = key.exchange(openssl.public_key(openssl.private_key(curve, 1)))
    key.sign(b"a message")
    return key, [octets(parse_key(openssl.private_key(curve)).scalar), shared]


def use_x25519(device):
    key = device.load_key(openssl.private_key("x25519"))
    shared = key.exchange(openssl.public_key(openssl.private_key("x25519", 1)))
    return key, [parse_key(openssl.private_key("x25519")).scalar, shared]


def use_ed25519(device):
    """Leaves a signature unfinished, between its passes."""
    key, seed = device.load_key(openssl.private_key("ed25519")), parse_key(openssl.private_key("ed25519")).seed
    key.sign(b"a message")
    raw.start(device, key).update(b"a message", Step.END_PASS)
    expanded = hashlib.sha512(seed).digest()
    return key, [seed, expanded, hashlib.sha512(expanded[32:] + b"a message").digest()]


def use_cipher(device, name="3des-cbc", block_size=8):
    key, plaintext = openssl.run("rand", 24), openssl.run("rand", 64)
    cipher = device.cipher(name, key, bytes(block_size))
    cipher.decrypt(cipher.encrypt(plaintext))
    return cipher, [key, plaintext]


USES = {
    "rsa": use_rsa,
    "prime curve": lambda device: use_curve(device, "P-256"),
    "binary curve": lambda device: use_curve(device, "B-163"),
    "x25519": use_x25519,
    "ed25519": use_ed25519,
    "3des": use_cipher,
    "aes": lambda device: use_cipher(device, "aes-192-cbc", 16),
}


def holders(probe, secrets):
    """An engine keeps numbers in forms that no search would know, so its memories must be blank."""
    found = {(index, memory) for index, secret in enumerate(secrets) for memory in probe.find(secret)}
    engines = [
        name for name in probe.memories if re.search("operands|scalar|limbs|columns|digits|inverter|round_keys", name)
    ]
    assert engines
    return found | {("anything", name) for name in engines if len(set(probe.words(name))) > 1}


@pytest.mark.parametrize("link", [0, pytest.param(1, marks=pytest.mark.full)], ids=["uart", "udp"])
def test_close_leaves_nothing(simulator, profile, link_key_file, link):
    probe, is_built = Probe(simulator), {"ed25519": profile.has_ed25519, "aes": "aes" in profile.engines}
    with monpro.open(simulator.urls[link], link_key_file) as device:
        for name, use in USES.items():
            if not is_built.get(name, True):
                continue
            holder, secrets = use(device)
            assert name in ("3des", "aes") or "ram" in probe.find(secrets[0])
            holder.close()
            assert holders(probe, secrets) == set(), name


def generator_secrets(probe):
    """Its key and value, and the bytes that it has drawn ahead. Only what looks random is kept."""
    state = probe.variable("generator") + probe.variable("reserve")
    return {piece for at in range(0, len(state), 4) if len(set(piece := state[at : at + 8])) >= 7}


def ecdsa_nonce(key, private):
    r, s = decode_dss_signature(key.sign(b"a message"))
    parts, z = parse_key(private), int.from_bytes(hashlib.sha256(b"a message").digest())
    return ((z + r * parts.scalar) * pow(s, -1, parts.curve.order) % parts.curve.order).to_bytes(32)


def rsa_half(key, private):
    return octets(int.from_bytes(key.sign(b"a message")) % parse_key(private).p)


def agreed(kind):
    return lambda key, _: key.exchange(openssl.public_key(openssl.private_key(kind, 1)))


@pytest.mark.parametrize(
    ("kind", "use"),
    [("P-256", ecdsa_nonce), ("rsa-1024", rsa_half), *((kind, agreed(kind)) for kind in ("P-256", "B-163", "x25519"))],
)
def test_using_a_key_leaves_nothing_stale_in_ram_or_the_cache(simulator, profile, kind, use):
    """Such a request does not overwrite the data cache, which must then hold nothing that RAM has let go."""
    probe, private = Probe(simulator), openssl.private_key(kind)
    software_operands = None if "binary" in profile.engines else "state"  # Of software/binary/field.c.
    with monpro.open(simulator.urls[0]) as device, device.load_key(private) as key:
        use(key, private)
        before = generator_secrets(probe)
        result = use(key, private)
        spent = before - generator_secrets(probe)
        assert len(spent) >= 14, "the generator has not moved on"
        assert probe.find(result, apart_from=software_operands) <= {"operands", "operands_1"}
        cache = probe.dump()["data_cache"]
        operands = probe.variable(software_operands) if software_operands else b""  # One is a blinding factor.
        assert not any(piece in cache for piece in spent if piece not in operands)
        key.close()
        assert probe.find(result) == set()
        assert not any(piece in content for content in probe.dump().values() for piece in spent)


def test_exported_key_leaves_nothing(simulator):
    with monpro.open(simulator.urls[0]) as device:
        made = parse_key(device.generate_key_file("P-256"))
        assert Probe(simulator).find(octets(made.scalar)) == set()


def tamper(device, probe):
    probe.tamper(True)
    probe.tamper(False)
    with pytest.raises(monpro.DeviceError, match="tamper"):
        device.info()


@pytest.mark.parametrize(
    "erase",
    [lambda device, probe: device.wipe(), lambda device, probe: probe.reset(), tamper],
    ids=["wipe", "reset", "tamper"],
)
def test_named_keys_and_open_ciphers_go_too(simulator, erase):
    probe = Probe(simulator)
    with monpro.open(simulator.urls[0]) as device:
        named = openssl.private_key("P-384")
        device.load_key(named, name="kept", volatile=True)
        opened = [use(device) for use in (use_rsa, use_cipher)]
        secrets = [octets(parse_key(named).scalar), *(secret for _, each in opened for secret in each)]
        assert "ram" in probe.find(secrets[0])
        erase(device, probe)
        assert holders(probe, secrets) == set()


def test_reset_in_mid_operation_leaves_nothing(simulator):
    probe = Probe(simulator)
    with monpro.open(simulator.urls[0]) as device:
        key, secrets = use_rsa(device)
        probe.at(cycle=60_000).reset()
        with pytest.raises(monpro.DeviceError):
            key.sign(b"a message")
        assert holders(probe, secrets) == set()


def test_close_clears_the_engines_whose_limbs_no_search_would_match(simulator, profile):
    probe = Probe(simulator)
    curve, memories = ("B-163", 3) if "binary" in profile.engines else ("P-256", 2)

    def engines_in_use():
        probe.settle()
        return {name for name in probe.memories if ("operands" in name or "scalar" in name) and any(probe.words(name))}

    with monpro.open(simulator.urls[0]) as device:
        with device.load_key(openssl.private_key(curve)) as key:
            key.sign(b"a message")
            assert len(engines_in_use()) >= memories
        assert engines_in_use() == set()
