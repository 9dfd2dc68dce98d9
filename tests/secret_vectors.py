"""NIST's and the RFCs' vectors for GCM, the MACs and key wrapping, and the same functions from OpenSSL."""

import hmac
import re

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.cmac import CMAC
from cryptography_vectors import open_vector_file


def rows(path):
    """A row's hex is bytes, by its name in lower case. One that must be refused has `fail`."""
    with open_vector_file(path, "r") as file:
        paragraphs = re.split(r"\n\s*\n", file.read())
    for paragraph in paragraphs:
        values = re.findall(r"(?m)^(\w+) *= *([0-9A-Fa-f]*)\s*?$", paragraph)
        row = {name.lower(): bytes.fromhex(text) for name, text in values if name.lower() not in ("count", "len")}
        if row:
            yield row | {"fail": "FAIL" in paragraph}


def gcm(key, nonce, plaintext, aad=b""):
    """The ciphertext and the tag."""
    encryptor = Cipher(algorithms.AES(key), modes.GCM(nonce)).encryptor()
    encryptor.authenticate_additional_data(aad)
    return encryptor.update(plaintext) + encryptor.finalize() + encryptor.tag


def mac(algorithm, key, message):
    if algorithm.startswith("hmac-"):
        return hmac.digest(key, message, algorithm.removeprefix("hmac-"))
    state = CMAC(TripleDES((key + key)[:24]) if algorithm == "3des" else algorithms.AES(key))
    state.update(message)
    return state.finalize()
