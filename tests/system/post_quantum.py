"""OpenSSL's side of ML-DSA and ML-KEM."""

import functools

from tests import openssl

SIGNING = ("ml-dsa-44", "ml-dsa-65", "ml-dsa-87")
ENCAPSULATING = ("ml-kem-512", "ml-kem-768", "ml-kem-1024")
FORMS = ("seed-priv", "seed-only", "priv-only")

run = functools.partial(openssl.run, program="openssl-pq")


@functools.cache
def private_key(algorithm, which=0):
    return run("genpkey", "-algorithm", algorithm)


def in_form(key, form, *options):
    choices = (word for family in ("ml-dsa", "ml-kem") for word in ("-provparam", f"{family}.output_formats={form}"))
    return run("pkey", "-in", key, *choices, *options)


def public_key(key):
    return run("pkey", "-in", key, "-pubout")


def sign(key, message, context=b"", *options):
    return run("pkeyutl", "-sign", "-inkey", key, "-in", message, *_context(context), *options)


def assert_verifies(public, signature, message, context=b""):
    run("pkeyutl", "-verify", "-pubin", "-inkey", public, "-in", message, "-sigfile", signature, *_context(context))


def encapsulate(public, folder):
    ciphertext = run("pkeyutl", "-encap", "-pubin", "-inkey", public, "-secret", folder / "theirs")
    return (folder / "theirs").read_bytes(), ciphertext


def decapsulate(key, ciphertext):
    return run("pkeyutl", "-decap", "-inkey", key, "-in", ciphertext)


def _context(context):
    return ("-pkeyopt", f"hexcontext-string:{context.hex()}") if context else ()
