"""What each exported core's test bench does. The expected values are Python's integers', hashlib's and OpenSSL's."""

import hashlib
import random
import struct
from collections.abc import Callable

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import BlockCipherAlgorithm, Cipher, algorithms, modes

from monpro.gateware.binary import geometry as binary_geometry
from monpro.gateware.binary import isa as binary_isa
from monpro.gateware.engine.isa import Instruction
from monpro.gateware.lattice import isa as lattice_isa
from monpro.gateware.prime import geometry as prime_geometry
from monpro.gateware.prime import isa as prime_isa
from monpro.soc.register_map import Core

_LEFT, _RIGHT, _TARGET = 1, 2, 3
_DESTINATION = 0x80


class Script:
    """Collects calls of the test bench's tasks, in `lines`."""

    def __init__(self, core: Core) -> None:
        assert core.memory is not None
        self.constants, self.memory = core.constants, core.memory.start
        self.lines: list[str] = []
        self._registers = {register.name: register for register in core.registers}

    def call(self, task: str, *numbers: int) -> None:
        arguments = ", ".join(f"32'h{number:x}" for number in numbers)
        self.lines.append(f"{task}({arguments});")

    def each_word(self, task: str, address: int, data: bytes) -> None:
        for index, (word,) in enumerate(struct.iter_unpack("<I", data)):
            self.call(task, address + 4 * index, word)

    def set(self, name: str, value: int = 0, **fields: int) -> None:
        register = self._registers[name]
        shifts = {field.name: field.shift for field in register.fields}
        self.call("put", register.offset, value | sum(part << shifts[field] for field, part in fields.items()))

    def wait(self) -> None:
        status = self._registers["status"]
        self.call("await_low", status.offset, next(1 << field.shift for field in status.fields if field.name == "busy"))

    def execute(self, *fields: int) -> None:
        self.set("command", Instruction(*fields).encode())
        self.wait()

    def operand(self, task: str, first_word: int, words: int, value: int) -> None:
        bits = self.constants["WORD_BITS"]
        for index in range(words):
            word = (value >> index * bits) % (1 << bits)
            address = self.memory + (first_word + index) * self.constants["WORD_BYTES"]
            self.each_word(task, address, word.to_bytes(4 * -(-bits // 32), "little"))


def script_for(core: Core) -> list[str]:
    _SCRIPTS[core.name](script := Script(core), random.Random(core.name))
    return script.lines


def _prime(script: Script, draw: random.Random) -> None:
    """A Montgomery product, for a modulus that the engine needs no scaling for."""
    modulus = draw.getrandbits(256) | 1 << 255 | (1 << prime_geometry.SCALE_BITS) - 1
    digits = prime_geometry.digits_for(256, 0)
    needed, tiles = -(-digits // prime_geometry.TILE_LANES), script.constants["LANES"] // prime_geometry.TILE_LANES
    folds = -(-needed // tiles)
    used = -(-needed // folds)
    words, r = used * folds, 1 << prime_geometry.LIMB_BITS * digits
    shift = (words - 1).bit_length()
    script.wait()
    script.set(
        "layout", digits=digits, register_shift=shift, last_word=words - 1, last_slot=folds - 1, last_tile=used - 1
    )
    script.operand("put", 0, words, modulus + 1 >> prime_geometry.SCALE_BITS)
    script.execute(prime_isa.Opcode.SET_MODULUS)
    a, b = draw.randrange(modulus), draw.randrange(modulus)
    script.operand("put", _LEFT << shift, words, a)
    script.operand("put", _RIGHT << shift, words, b)
    script.execute(prime_isa.Opcode.MULTIPLY, _TARGET, _LEFT, _RIGHT)
    script.operand("check", _TARGET << shift, words, (a * b + -a * b * pow(modulus, -1, r) % r * modulus) // r)


def field_product(left: int, right: int, polynomial: int) -> int:
    product = 0
    for bit in reversed(range(right.bit_length())):
        product = min(product << 1, product << 1 ^ polynomial) ^ left * (right >> bit & 1)
    return product


def _binary(script: Script, draw: random.Random) -> None:
    field, shift = binary_geometry.FIELDS[0], binary_geometry.REGISTER_SHIFT
    a, b = draw.getrandbits(field.degree), draw.getrandbits(field.degree)
    product = field_product(a, b, field.polynomial)
    script.wait()
    script.set("modulus", binary_geometry.WIRED.index(field))
    script.operand("put", _LEFT << shift, field.words, a)
    script.operand("put", _RIGHT << shift, field.words, b)
    script.execute(binary_isa.Opcode.MULTIPLY, _TARGET, _LEFT, _RIGHT)
    script.operand("check", _TARGET << shift, field.words, product)


def _lattice(script: Script, draw: random.Random) -> None:
    """Numbers of 12 bits from SHAKE256, each times a factor modulo ML-KEM's prime."""
    seed, factor, modulus, width = draw.randbytes(32), 1234, 3329, 12
    stream = int.from_bytes(hashlib.shake_256(seed).digest(32 * width), "little")
    products = sum((stream >> at) % (1 << width) * factor % modulus << at for at in range(0, 256 * width, width))
    opcode, setting = lattice_isa.Opcode, lattice_isa.Setting
    settings = {
        setting.RATE: lattice_isa.Rate.SHAKE256,
        setting.MODULUS: modulus,
        setting.RECIPROCAL: lattice_isa.reciprocal(modulus),
        setting.FACTOR: factor,
    }
    script.wait()
    script.each_word("put", script.memory, seed)
    for name, value in settings.items():
        script.set("command", lattice_isa.encode(opcode.SET, setting=name, value=value))
    script.set("command", lattice_isa.encode(opcode.ABSORB, value=len(seed) // 4))
    script.set("command", lattice_isa.encode(opcode.PAD, value=0x1F))
    script.set("command", lattice_isa.encode(opcode.MAP, source=lattice_isa.Source.SPONGE, width=width, pack=1))
    script.wait()
    script.each_word("check", script.memory, products.to_bytes(32 * width, "little"))


def _cipher(script: Script, draw: random.Random, algorithm: BlockCipherAlgorithm, iv_names: list[str]) -> None:
    """Four blocks in CBC mode."""
    iv = draw.randbytes(4 * len(iv_names))
    plaintext = draw.randbytes(4 * len(iv))
    script.wait()
    script.each_word("put", script.memory, bytes(algorithm.key).ljust(script.constants["CONTEXT_SIZE"], b"\0"))
    script.each_word("fill_ram", 0, plaintext)
    for name, (word,) in zip(iv_names, struct.iter_unpack("<I", iv), strict=True):
        script.set(name, word)
    for name, value in (("source", 0), ("destination", _DESTINATION), ("blocks", 4)):
        script.set(name, value)
    script.set("control", start=1, cbc=1)
    script.wait()
    script.each_word("check_ram", _DESTINATION, Cipher(algorithm, modes.CBC(iv)).encryptor().update(plaintext))


def _sha(script: Script, draw: random.Random) -> None:
    names, message = script.constants, draw.randbytes(100)
    commands, words = (script.memory + names[f"PORT_{port}"] for port in ("COMMAND", "WORD"))
    script.call("put", commands, names["COMMAND_START"] | names["CODE_SHA256"] << names["ALGORITHM_SHIFT"])
    for (word,) in struct.iter_unpack("<I", message):
        script.call("put", words, word)
    script.call("put", commands, names["COMMAND_FINISH"])
    for (word,) in struct.iter_unpack("<I", hashlib.sha256(message).digest()):
        script.call("check", words, word)


_SCRIPTS: dict[str, Callable[[Script, random.Random], None]] = {
    "prime": _prime,
    "binary": _binary,
    "lattice": _lattice,
    "des": lambda script, draw: _cipher(script, draw, TripleDES(draw.randbytes(24)), ["iv_first", "iv_last"]),
    "aes": lambda script, draw: _cipher(script, draw, algorithms.AES(draw.randbytes(16)), [f"iv{n}" for n in range(4)]),
    "sha": _sha,
}
