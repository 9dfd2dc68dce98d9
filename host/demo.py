"""`make demo`: the device signs and enciphers a file, and independent software checks each result."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.ciphers import Cipher, modes

import monpro
from monpro.algorithms.ec import EcPrivate
from monpro.keyfile.names import find_curve
from monpro.known_answers import MESSAGE, known_answers

DOCUMENT = Path(__file__)

# Takes the device's result, raises unless it is right, and names the judge.
Judge = Callable[[bytes], str]


def main() -> int:
    print(f"Signing and enciphering {DOCUMENT.name} ({DOCUMENT.stat().st_size:,} bytes) with fresh keys.", flush=True)
    data = DOCUMENT.read_bytes()
    try:
        with monpro.open() as device:
            info = device.info()
            clock = f"{'simulated ' * info['simulated']}at {info['clock_hz'] / 1e6:g} MHz"
            print(f"Device: {device.url}, {clock}, firmware port {info['port']}\n")
            print(f"{'':24}{'cycles':>10}{'device time':>14}{'wall time':>12}", flush=True)
            for step in (_rsa, _p256, _k283, _triple_des):
                step(device, data)
    except monpro.Error as error:
        print(f"monpro: {error}", file=sys.stderr)
        return error.exit_status
    return 0


def _rsa(device: monpro.Device, data: bytes) -> None:
    private = rsa.generate_private_key(65537, 2048)

    def judge(signature: bytes) -> str:
        private.public_key().verify(signature, data, padding.PKCS1v15(), hashes.SHA256())
        return "verified by `cryptography`"

    with device.load_key(private) as key:
        _show("RSA-2048 signature", device, lambda: key.sign(data), judge)


def _p256(device: monpro.Device, data: bytes) -> None:
    private = ec.generate_private_key(ec.SECP256R1())

    def judge(signature: bytes) -> str:
        private.public_key().verify(signature, data, ec.ECDSA(hashes.SHA256()))
        return "verified by `cryptography`"

    with device.load_key(private) as key:
        _show("ECDSA P-256 signature", device, lambda: key.sign(data), judge)


def _k283(device: monpro.Device, data: bytes) -> None:
    """`cryptography` has no binary curves, so this step signs a published example in place of the file."""
    example = next(row for row in known_answers("ecdsa") if row.curve == "K-283")

    def judge(signature: bytes) -> str:
        if signature != example.signature:
            raise monpro.DeviceError("the signature differs from RFC 6979's")
        return "equal to RFC 6979's example"

    with device.load_key(EcPrivate(find_curve(example.curve), int.from_bytes(example.scalar))) as key:
        _show("ECDSA K-283 signature", device, lambda: key.sign(MESSAGE, example.hash, raw=True), judge)


def _triple_des(device: monpro.Device, data: bytes) -> None:
    secret, iv, blocks = os.urandom(24), os.urandom(8), data + bytes(-len(data) % 8)

    def judge(ciphertext: bytes) -> str:
        if Cipher(TripleDES(secret), modes.CBC(iv)).decryptor().update(ciphertext) != blocks:
            raise monpro.DeviceError("the ciphertext does not decrypt to the file")
        return "decrypted by `cryptography`"

    with device.cipher("3des-cbc", secret, iv) as cipher:
        _show("3DES-CBC encryption", device, lambda: cipher.encrypt(blocks), judge)


def _show(label: str, device: monpro.Device, operation: Callable[[], bytes], judge: Judge) -> None:
    started = time.monotonic()
    result = operation()
    seconds, cycles = time.monotonic() - started, device.last_cycles
    milliseconds = 1000 * cycles / device.info()["clock_hz"]
    print(f"{label:24}{cycles:>10,}{milliseconds:>11.2f} ms{seconds:>10.2f} s   {judge(result)}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
