"""LUKS, GnuPG and CMS, which all encrypt with RSA PKCS #1 v1.5, decrypt through the token."""

import re
import shutil
import ssl

import pytest

from tests.pkcs11.rig import KEYS, PIN, certificate
from tests.pkcs11.test_tools import ENGINE, SYSTEM_PATH, uri

pytestmark = pytest.mark.full
TEXT = "for the token's eyes only"


@pytest.fixture(params=["native", "simulated"])
def board_kind(request):
    return request.param


def decryptions(rig):
    with rig.device("admin") as device:
        return sum(entry.count for entry in device.store.audit() if (entry.action, entry.key) == ("decrypt", "rsa"))


def test_openssl_cms_decrypts(rig):
    rig.write("rsa.crt", ssl.DER_cert_to_PEM_cert(certificate(KEYS["rsa"], "rsa")))
    rig.run("openssl", "cms", "-encrypt", "-aes256", "-out", "mail", "rsa.crt", input=TEXT)
    for recipient in ((), ("-recip", "rsa.crt")):
        assert TEXT in rig.run("openssl", "cms", "-decrypt", *ENGINE, "-inkey", uri("rsa"), "-in", "mail", *recipient)


def test_a_luks_volume_opens_after_its_password_is_wiped(rig):
    """p11-kit reads only the system's list of modules for root, so the tools get a mount namespace with another."""
    (rig.folder / "modules").mkdir()
    rig.write("modules/monpro.module", f"module: {rig.module}\n")
    rig.write("password", "to be wiped")
    rig.write("pin", PIN)
    script = """mount --bind modules /usr/share/p11-kit/modules
        truncate -s 20M image
        cryptsetup luksFormat -q --disable-locks --pbkdf pbkdf2 --pbkdf-force-iterations 1000 image password
        PASSWORD=$(cat password) PIN=$(cat pin) systemd-cryptenroll --wipe-slot=password \
            --pkcs11-token-uri='pkcs11:token=alice;object=rsa' image
        cryptsetup open --test-passphrase --key-file password image || echo the password is gone
        cryptsetup open --test-passphrase --token-only --verbose image < pin"""
    output = rig.run("unshare", "--map-root-user", "--mount", "sh", "-ec", script, PATH=SYSTEM_PATH)
    assert "the password is gone" in output
    assert "Key slot 1 unlocked" in output
    assert decryptions(rig) > 0


def test_gnupg_decrypts_and_signs(rig):
    (home := rig.folder / ".gnupg").mkdir(0o700)
    (home / "gpg-agent.conf").write_text(f"scdaemon-program {shutil.which('gnupg-pkcs11-scd')}\n")
    (home / "gnupg-pkcs11-scd.conf").write_text(f"providers monpro\nprovider-monpro-library {rig.module}\n")
    rig.write("pin", PIN)
    rig.stack.callback(rig.run, "gpgconf", "--kill", "gpg-agent")

    def gpg(*arguments, **settings):
        return rig.run("gpg", "--batch", "--pinentry-mode=loopback", "--passphrase-file=pin", *arguments, **settings)

    gpg("--card-status")
    (grip,) = re.findall(r"KEY-FRIEDNLY (\w+) /CN=rsa", rig.run("gpg-connect-agent", "SCD LEARN", "/bye"))
    gpg(
        "--generate-key", input=f"Key-Type: RSA\nKey-Grip: {grip}\nKey-Usage: sign,encrypt\nName-Email: a@example.org\n"
    )
    gpg("--encrypt", "--sign", "--recipient", "a@example.org", "--output", "message", input=TEXT)
    output = gpg("--decrypt", "message")
    assert TEXT in output
    assert "Good signature" in output
    # One RSA ciphertext in a few hundred has so few bits that GnuPG passes it on a byte short.
    while int.from_bytes((rig.folder / "message").read_bytes()[13:15]) >= 2040:
        gpg("--yes", "--encrypt", "--recipient", "a@example.org", "--output", "message", input=TEXT)
    assert TEXT in gpg("--decrypt", "message")
    assert decryptions(rig) > 0
