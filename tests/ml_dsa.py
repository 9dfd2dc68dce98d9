"""ML-DSA's signing as FIPS 204 writes it, in plain integers. It also tells why each attempt was rejected."""

from dataclasses import dataclass
from hashlib import shake_128, shake_256

import numpy as np

Q = 8380417
_ROOTS = [pow(1753, 2 * int(f"{index:08b}"[::-1], 2) + 1, Q) for index in range(256)]
_FORWARD = np.array([[pow(root, power, Q) for root in _ROOTS] for power in range(256)])
_INVERSE = np.array([[pow(root, -power, Q) * pow(256, -1, Q) % Q for power in range(256)] for root in _ROOTS])


@dataclass(frozen=True)
class Set:
    k: int
    l: int  # noqa: E741 (the standard's name)
    eta: int
    tau: int
    gamma1: int
    gamma2: int
    omega: int
    challenge_bytes: int


SETS = {
    44: Set(4, 4, 2, 39, 2**17, (Q - 1) // 88, 80, 32),
    65: Set(6, 5, 4, 49, 2**19, (Q - 1) // 32, 55, 48),
    87: Set(8, 7, 2, 60, 2**19, (Q - 1) // 32, 75, 64),
}


def unpack(data, width):
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))


def _pack(numbers, width):
    return np.packbits(numbers.reshape(-1, 1) >> np.arange(width) & 1, bitorder="little").tobytes()


def _centred(values, modulus):
    return (values + (modulus - 1) // 2) % modulus - (modulus - 1) // 2


def _decompose(values, gamma2):
    low = _centred(values % Q, 2 * gamma2)
    wraps = values % Q - low == Q - 1
    return np.where(wraps, 0, (values % Q - low) // (2 * gamma2)), low - wraps


def _uniform(seed):
    candidates = unpack(shake_128(seed).digest(900), 24) % 2**23
    return candidates[candidates < Q][:256]


def _challenge(seed, tau):
    stream, c = shake_256(seed).digest(300), np.zeros(256, np.int64)
    places = iter(stream[8:])
    for i, sign in zip(range(256 - tau, 256), unpack(stream[:8], 1), strict=False):
        j = next(place for place in places if place <= i)
        c[i], c[j] = c[j], 1 - 2 * sign
    return c


def digest(public_key, message, context=b""):
    return shake_256(shake_256(public_key).digest(64) + bytes([0, len(context)]) + context + message).digest(64)


def sign(name, expanded, mu, random=bytes(32), low_limit=None, slack=0):
    """Gives the signature, and a word for each attempt before it: "long", "low part" or "hints"."""
    p, reasons = SETS[name], []
    eta_bits, mask_bits, beta = (2 * p.eta).bit_length(), p.gamma1.bit_length(), p.tau * p.eta
    end = 128 + 32 * eta_bits * (p.k + p.l)
    s = (p.eta - unpack(expanded[128:end], eta_bits)).reshape(-1, 256)
    secrets = np.concatenate([s, (4096 - unpack(expanded[end:], 13)).reshape(-1, 256)]) @ _FORWARD % Q
    matrix = np.array([[_uniform(expanded[:32] + bytes([j, i])) for j in range(p.l)] for i in range(p.k)])
    seed = shake_256(expanded[32:64] + random + mu).digest(64)
    while True:
        numbers = range(p.l * len(reasons), p.l * (len(reasons) + 1))
        streams = (shake_256(seed + number.to_bytes(2, "little")).digest(32 * mask_bits) for number in numbers)
        y = np.array([p.gamma1 - unpack(stream, mask_bits) for stream in streams])
        w = (matrix * (y @ _FORWARD % Q)).sum(1) % Q @ _INVERSE % Q
        high = _pack(_decompose(w, p.gamma2)[0], ((Q - 1) // (2 * p.gamma2) - 1).bit_length())
        commitment = shake_256(mu + high).digest(p.challenge_bytes)
        products = _centred(_challenge(commitment, p.tau) @ _FORWARD % Q * secrets % Q @ _INVERSE, Q)
        cs1, cs2, ct0 = np.split(products, [p.l, p.l + p.k])
        z, (r1, r0) = y + cs1, _decompose(w - cs2, p.gamma2)
        hints = _decompose(w - cs2 + ct0, p.gamma2)[0] != r1
        if abs(z).max() >= p.gamma1 - beta + slack or abs(r0).max() >= p.gamma2 - beta:
            reasons.append("long")
        elif abs(ct0).max() >= (low_limit or p.gamma2):
            reasons.append("low part")
        elif hints.sum() > p.omega:
            reasons.append("hints")
        else:
            places = bytes(np.nonzero(hints)[1].tolist()).ljust(p.omega, b"\0")
            return commitment + _pack(p.gamma1 - z, mask_bits) + places + bytes(hints.sum(1).cumsum().tolist()), reasons
