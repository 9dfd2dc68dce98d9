"""The rounds and the key schedule as emitted Verilog, against FIPS 197 and OpenSSL."""

from random import Random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from litex.gen import LiteXModule
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import Array, Cat, If

from monpro.gateware.aes.keys import KEY_BITS, KeySchedule
from monpro.studies.cores.dandalis.aes_rounds import Rounds
from tests.gateware.core_bench import CoreBench


class Registers(LiteXModule):
    """Each block after the first is `block` plus the last result, as in CBC."""

    def __init__(self):
        self.key, self.block = CSRStorage(256, name="key"), CSRStorage(128, name="block")
        self.result, self.state = CSRStatus(128, name="result"), CSRStatus(128 + 256 + 128, name="state")
        self.schedule = schedule = KeySchedule()
        self.rounds = rounds = Rounds(schedule)
        words = Array(self.key.storage[at : at + 32] for at in range(0, 256, 32))
        self.comb += [
            schedule.word.eq(words[schedule.word_index]),
            rounds.incoming.eq(self.block.storage ^ rounds.outgoing),
            self.state.status.eq(Cat(rounds.boxes.result, *schedule._earlier, rounds.outgoing)),
        ]
        self.sync += If(rounds.giving, self.result.status.eq(rounds.outgoing))


@pytest.fixture(scope="module")
def bench():
    core = Registers()
    schedule, rounds = core.schedule, core.rounds
    inputs = {name: getattr(schedule, name) for name in ("expand", "size", "forget")}
    inputs |= {"available": rounds.available, "decrypt": rounds.decrypt}
    bench = CoreBench(core, inputs, {"ready": rounds.ready})
    yield bench
    bench.close()


def cycles_until_ready(bench):
    for cycles in range(100):
        if bench.pin("ready"):
            return cycles
        bench.run(1)
    raise TimeoutError


def pulse(bench, name, cycles=1):
    """Gives the cycles from the pulse's start until the core is ready again."""
    cycles_until_ready(bench)
    bench.set_pin(name, 1)
    bench.run(cycles)
    bench.set_pin(name, 0)
    return cycles + cycles_until_ready(bench)


def load(bench, key):
    bench.write("key", int.from_bytes(key, "little"))
    bench.set_pin("size", KEY_BITS.index(8 * len(key)))
    assert pulse(bench, "expand") == 61


def encipher(bench, block, decrypt=False, offered_cycles=1):
    bench.write("block", int.from_bytes(block, "little"))
    bench.set_pin("decrypt", decrypt)
    cycles = pulse(bench, "available", offered_cycles)
    bench.run(1)
    return bench.read("result").to_bytes(16, "little"), cycles


def stored_words(bench):
    return {bench.peek(f"aes_round_keys{column}", row) for column in range(4) for row in range(15)}


@pytest.mark.parametrize(
    ("bits", "rounds", "ciphertext"),
    [
        (128, 10, "69c4e0d86a7b0430d8cdb78070b4c55a"),
        (192, 12, "dda97ca4864cdfe06eaf70a0ec0d7191"),
        (256, 14, "8ea2b7ca516745bfeafc49904b496089"),
    ],
)
def test_fips_197s_examples_take_a_cycle_a_round(bench, bits, rounds, ciphertext):
    plaintext = bytes(range(0, 256, 0x11))
    load(bench, bytes(range(bits // 8)))
    assert encipher(bench, plaintext) == (bytes.fromhex(ciphertext), rounds)
    assert encipher(bench, bytes.fromhex(ciphertext), decrypt=True) == (plaintext, rounds)


def test_sizes_and_directions_follow_each_other_in_any_order(bench):
    draw = Random(1)
    for _ in range(60):
        key = draw.randbytes(draw.choice(KEY_BITS) // 8)
        load(bench, key)
        cipher = Cipher(algorithms.AES(key), modes.ECB())
        for _ in range(4):
            block, decrypt = draw.randbytes(16), draw.getrandbits(1)
            expected = (cipher.decryptor() if decrypt else cipher.encryptor()).update(block)
            assert encipher(bench, block, decrypt) == (expected, len(key) // 4 + 6)


def test_chained_blocks_lose_no_cycle(bench):
    key, block = Random(2).randbytes(16), Random(3).randbytes(16)
    load(bench, key)
    last = Cipher(algorithms.AES(key), modes.CBC(bytes(16))).encryptor().update(5 * block)[-16:]
    assert encipher(bench, block, offered_cycles=41) == (last, 50)


@pytest.mark.parametrize("erase", [lambda bench: pulse(bench, "forget"), CoreBench.reset], ids=["forget", "reset"])
def test_nothing_of_a_key_or_a_block_stays(bench, erase):
    load(bench, Random(4).randbytes(32))
    encipher(bench, bytes(16))
    assert bench.read("state").to_bytes(64, "little") == 16 * b"\x63" + bytes(48)  # The S-box of zero.
    assert len(stored_words(bench)) == 60
    erase(bench)
    cycles_until_ready(bench)
    assert stored_words(bench) == {0}
