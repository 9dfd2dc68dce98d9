"""Ed25519's keys in the forms of RFC 8410 and RFC 8037."""

from monpro.algorithms.ed25519 import Ed25519Private, Ed25519Public
from monpro.keyfile.raw import RawKeyFiles
from monpro.spec.algorithms.ed25519 import KEY_BYTES

FILES = RawKeyFiles(
    "Ed25519", "edwards25519", "1.3.101.112", KEY_BYTES, Ed25519Public, Ed25519Private, has_ssh_form=True
)
