import base64
import random
from dataclasses import replace

import pytest

from monpro.cli import main
from monpro.cli.commands import cipher
from monpro.spec.wire import BULK_BYTES
from tests import openssl

KEY, IV = random.Random(0).randbytes(24), random.Random(1).randbytes(8)
CBC = f"--alg 3des-cbc --key key --iv {IV.hex()}"
CTR = f"--alg aes-192-ctr --key key --iv {IV.hex() * 2}"
MESSAGE = b"Eleven byte"


@pytest.fixture
def run(tmp_path, device_url, monkeypatch, capfd):
    """Runs the command in this process, on a file. Gives its status, the output file's content and its messages."""
    monkeypatch.chdir(tmp_path)

    def run(options, data=MESSAGE, key=KEY):
        for name, content in {"key": key, "in": data, "out": b"as it was"}.items():
            (tmp_path / name).write_bytes(content)
        status = main(["--device", device_url, "cipher", "--in", "in", "--out", "out", *options.split()])
        assert {path.name for path in tmp_path.iterdir()} == {"key", "in", "out"}
        return status, (tmp_path / "out").read_bytes(), capfd.readouterr().err

    return run


def assert_refused(result, status, cause):
    assert result[:2] == (status, b"as it was")
    assert cause in result[2]
    assert result[2].count("\n") == 1


@pytest.mark.parametrize(
    "size",
    [
        *(0, 1, 7, 8, 9),
        *(BULK_BYTES + excess for excess in (-8, -1, 0, 1)),
        pytest.param(1 << 20, marks=pytest.mark.full),
    ],
)
def test_cbc_equals_openssl_in_both_directions(run, size):
    plaintext = random.Random(size).randbytes(size)
    ciphertext = openssl.des3(KEY, IV, plaintext)
    assert run(CBC, plaintext) == (0, ciphertext, "")
    assert run(f"{CBC} --decrypt", ciphertext) == (0, plaintext, "")


@pytest.mark.parametrize("key", [KEY, KEY[:16]], ids=["three keys", "two keys"])
@pytest.mark.parametrize("iv", [IV, None], ids=["cbc", "ecb"])
@pytest.mark.parametrize(("ours", "theirs", "size"), [("", [], 21), ("--no-pad", ["-nopad"], 24)])
def test_every_mode_equals_openssl(run, key, iv, ours, theirs, size):
    options = f"{CBC if iv else '--alg 3DES-ECB --key key'} {ours}"
    plaintext = random.Random(size).randbytes(size)
    ciphertext = openssl.des3(key, iv, plaintext, *theirs)
    assert run(options, plaintext, key) == (0, ciphertext, "")
    assert run(f"{options} --decrypt", ciphertext, key) == (0, plaintext, "")


@pytest.mark.parametrize(
    "content",
    [
        KEY.hex().encode(),
        KEY.hex().upper().encode() + b"\r\n",
        KEY.hex(":").encode() + b"\n",
        KEY.hex(" ", 2).encode("utf-8-sig"),
        KEY.hex("\n", 8).encode("utf-16"),
    ],
)
def test_hex_key_file_in_its_usual_forms(run, content):
    assert run(CBC, key=content) == (0, openssl.des3(KEY, IV, MESSAGE), "")


@pytest.mark.parametrize(
    "key",
    [
        b"0123456789abcdef",
        b"correct horse battery st",
        b"fifteen letters\n",
        "pässwörter, zwei".encode()[:16],
        "seven 7".encode("utf-16"),
        base64.b64encode(KEY[:16]),
    ],
)
def test_text_of_a_keys_length_is_raw_only_when_told(run, key):
    result = run(CBC, key=key)
    assert_refused(result, 2, "--key-format")
    assert key[2:8].decode("latin-1") not in result[2]
    assert run(f"{CBC} --key-format binary", key=key) == (0, openssl.des3(key, IV, MESSAGE), "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has 0 bytes"),
        (KEY[:8], "has 8 bytes"),
        (KEY + b"\n", "has 25 bytes"),
        (KEY[:20].hex().encode(), "holds 20 bytes in hex"),
        (KEY.hex()[1:].encode(), "is not hex"),
        (bytes(5000), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_key_file_is_refused(run, content, cause):
    assert_refused(run(CBC, key=content), 2, cause)


def test_key_in_base64_is_never_taken_unasked(run):
    assert_refused(run(CBC, key=base64.b64encode(KEY)), 2, "--key-format base64")
    assert_refused(run(CBC, key=base64.b64encode(KEY[:16])), 2, "--key-format base64")
    for key in (KEY, KEY[:16]):
        assert run(f"{CBC} --key-format base64", key=base64.b64encode(key)) == (0, openssl.des3(key, IV, MESSAGE), "")
    assert_refused(run(f"{CBC} --key-format hex", key=KEY[:8].hex().encode()), 2, "holds 8 bytes in hex")


@pytest.mark.parametrize("size", [0, 11, 2 * BULK_BYTES + 1])
def test_ciphertext_may_be_base64_or_hex(run, size):
    plaintext = random.Random(size).randbytes(size)
    ciphertext, lines = openssl.des3(KEY, IV, plaintext), openssl.des3(KEY, IV, plaintext, "-a")
    for form in (lines, lines.decode().replace("\n", "\r\n").encode("utf-16"), ciphertext.hex().encode()):
        assert run(f"{CBC} --decrypt", form) == (0, plaintext, "")


def test_text_that_breaks_off_is_refused(run):
    lines = openssl.des3(KEY, IV, bytes(BULK_BYTES), "-a")
    assert_refused(run(f"{CBC} --decrypt", lines + b"Regards, Ann\n"), 2, "in: is not base64 throughout")


@pytest.mark.parametrize("size", [1, 2, 8, 9, BULK_BYTES])
@pytest.mark.parametrize(
    ("form", "encode"),
    [
        ("base64", base64.encodebytes),
        ("base64", lambda data: base64.urlsafe_b64encode(data).rstrip(b"=")),
        ("base64", lambda data: base64.b64encode(data).decode().encode("utf-16")),
        ("hex", lambda data: data.hex().encode()),
        ("hex", lambda data: data.hex(":").encode("utf-8-sig") + b"\r\n"),
    ],
)
def test_ctr_decrypts_text_only_when_told(run, size, form, encode):
    plaintext, options = random.Random(size).randbytes(size), f"{CTR} --decrypt"
    text = encode(openssl.aes("aes-192-ctr", KEY, IV * 2, plaintext))
    assert_refused(run(options, text), 2, "--in-format")
    assert run(f"{options} --in-format {form}", text) == (0, plaintext, "")


@pytest.mark.parametrize("ciphertext", [b"Q", b"a!", b"\x80ab", b"two, three"])
def test_short_ctr_ciphertext_that_is_no_hex_or_base64_is_binary(run, ciphertext):
    assert run(f"{CTR} --decrypt", ciphertext) == (0, openssl.aes("aes-192-ctr", KEY, IV * 2, ciphertext), "")


@pytest.mark.parametrize("options", [CTR, CBC, f"{CBC} --no-pad"], ids=["ctr", "padded", "bare"])
@pytest.mark.parametrize("frame", ['"{}"', "-----BEGIN DATA-----\n{}\n-----END DATA-----\n", "Chiffré : {}", "{}\x1a"])
def test_ciphertext_within_other_text_is_never_read_as_binary(run, options, frame):
    text = frame.format(base64.b64encode(openssl.des3(KEY, IV, bytes(60))).decode()).encode()
    assert_refused(run(f"{options} --decrypt", text.ljust(128)), 2, "--in-format")


def test_example_draws_its_iv(capfd):
    with pytest.raises(SystemExit):
        main(["cipher", "--help"])
    assert '--iv "$(openssl rand' in capfd.readouterr().out


def test_bare_blocks_that_look_like_text_need_their_format(run):
    digits, options = b"0123456789abcdef", f"{CBC} --decrypt --no-pad"
    assert_refused(run(options, digits), 2, "--in-format hex, or binary")
    assert_refused(run(options, base64.b64encode(IV).rstrip(b"=")), 2, "--in-format")
    assert run(f"{options} --in-format binary", digits) == (0, openssl.des3(KEY, IV, digits, "-d", "-nopad"), "")
    expected = openssl.des3(KEY, IV, bytes.fromhex(digits.decode()), "-d", "-nopad")
    assert run(f"{options} --in-format hex", digits) == (0, expected, "")


@pytest.mark.parametrize("options", [[], ["-a"]], ids=str)
def test_file_encrypted_under_a_passphrase_is_refused(run, options):
    salted = openssl.run("enc", "-des3", "-pbkdf2", "-pass", "pass:sesame", *options, stdin=MESSAGE)
    assert_refused(run(f"{CBC} --decrypt", salted), 2, "made from a passphrase")


def test_key_given_in_place_of_its_file_is_not_repeated(run):
    result = run(f"{CBC} --key {KEY.hex()}")
    assert_refused(result, 2, "not the key itself")
    assert KEY.hex() not in result[2]


@pytest.mark.parametrize("option", ["", "--iv 0011", f"--iv {IV.hex()}00", "--iv 000102030405060g"])
def test_bad_iv_is_refused(run, option):
    assert_refused(run(f"--alg 3des-cbc --key key {option}"), 2, "--iv")


def test_openssl_name_is_taken(run):
    assert run(f"{CBC} --alg des-ede3-cbc") == (0, openssl.des3(KEY, IV, MESSAGE), "")


def test_ecb_warns_of_an_iv(run):
    expected = (0, openssl.des3(KEY, None, MESSAGE), "monpro: warning: 3des-ecb does not use --iv\n")
    assert run(f"{CBC} --alg 3des-ecb") == expected


@pytest.mark.parametrize(("options", "status"), [("--no-pad", 2), ("--no-pad --decrypt", 2), ("--decrypt", 1)])
def test_partial_block_is_refused(run, options, status):
    assert_refused(run(f"{CBC} {options}"), status, "in: has 11 bytes")


@pytest.mark.parametrize("padded", [b"", b"1234567\0", b"\t" * 16, b"12345\2\3\3", b"x" * (BULK_BYTES + 8)], ids=len)
def test_bad_padding_is_refused(run, padded):
    assert_refused(run(f"{CBC} --decrypt", openssl.des3(KEY, IV, padded, "-nopad")), 1, "bad padding")


@pytest.mark.parametrize(("blocks", "warnings"), [(4, 0), (5, 1), (BULK_BYTES // 8 + 1, 1)])
def test_warns_once_past_the_limit_for_one_key(run, monkeypatch, blocks, warnings):
    monkeypatch.setitem(cipher.CIPHERS, "3des-cbc", replace(cipher.CIPHERS["3des-cbc"], safe_blocks=4))
    status, _, messages = run(f"{CBC} --no-pad", bytes(8 * blocks))
    assert (status, messages.count("NIST")) == (0, warnings)


def test_pipes(shell):
    shell["key"] = KEY
    assert shell.run(f"cipher {CBC}", MESSAGE) == openssl.des3(KEY, IV, MESSAGE)
    assert "standard input: has 11 bytes" in shell.fail(2, f"cipher {CBC} --no-pad --out out", MESSAGE)


@pytest.mark.parametrize("name", ["aes-128-ecb", "aes-192-cbc", "aes-256-ctr"])
@pytest.mark.parametrize("size", [0, 11, 32])
def test_aes_is_openssls(run, name, size):
    key, iv, data = bytes(range(int(name[4:7]) // 8)), None if name.endswith("ecb") else IV * 2, bytes(range(size))
    options, expected = (
        f"--alg {name} --key key " + (f"--iv {iv.hex()}" if iv else ""),
        openssl.aes(name, key, iv, data),
    )
    assert run(options, data, key.hex().encode() + b"\n") == (0, expected, "")
    assert run(f"{options} --decrypt", expected, key) == (0, data, "")


@pytest.mark.parametrize(
    ("options", "key", "cause"),
    [
        ("--alg aes-128-ctr", bytes(16), "needs --iv"),
        (f"--alg aes-128-cbc --iv {IV.hex()}", bytes(16), "32 hex digits"),
        ("--alg aes-128-ecb", 64 * b"a", "an AES-128 key has 16"),
        ("--alg aes-256-ecb", 32 * b"a", "is 16 bytes in hex"),
        ("--alg aes-128-ecb --no-pad", bytes(16), "16-byte blocks"),
    ],
)
def test_aes_refuses_wrong_lengths(run, options, key, cause):
    status, output, errors = run(f"{options} --key key", bytes(8), key)
    assert (status, output) == (2, b"as it was")
    assert cause in errors
