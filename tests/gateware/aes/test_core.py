"""The AES engine's emitted Verilog behind the SoC's own RAM port, against NIST's vectors and OpenSSL."""

import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from litex.soc.interconnect import wishbone
from migen import Memory

from monpro.gateware.aes.core import AesEngine
from monpro.gateware.cipher.store import CONTEXT_SIZE, CONTEXTS
from monpro.soc.bus import MemoryPort
from tests import nist_aes
from tests.gateware.core_bench import CoreBench

RAM_WORDS = 2048
OUTPUT = 4096
each_mode = pytest.mark.parametrize("mode", ["ecb", "cbc", "ctr"])
each_direction = pytest.mark.parametrize("decrypt", [False, True])
each_size = pytest.mark.parametrize("size", [16, 24, 32])


class EngineWithRam(AesEngine):
    def __init__(self, bursts):
        super().__init__()
        memory = Memory(32, RAM_WORDS, name="ram")
        if bursts:
            self.ram = MemoryPort(memory, writable=True)
            self.ram.share_with([self.dma])
            self.specials += memory, self.ram.port
        else:
            self.ram = wishbone.SRAM(memory)
            self.comb += self.dma.connect(self.ram.bus)


@pytest.fixture(scope="module")
def built():
    return CoreBench(EngineWithRam(bursts=True))


@pytest.fixture
def bench(built):
    built.reset()
    built.run_until("status.busy", 0)
    return built


def oracle(mode, key, iv, data, decrypt=False):
    cipher = Cipher(algorithms.AES(key), modes.ECB() if mode == "ecb" else getattr(modes, mode.upper())(iv))
    return (cipher.decryptor() if decrypt else cipher.encryptor()).update(data)


def load(bench, key, iv, context=0):
    bench.write_bytes(context * CONTEXT_SIZE, key)
    for word in range(4):
        bench.write(f"iv{word}", int.from_bytes(iv[4 * word : 4 * word + 4], "little"))


def start(bench, mode, size, data, decrypt=False, destination=OUTPUT, context=0, **more):
    for at in range(0, len(data), 4):
        bench.poke("ram", at // 4, int.from_bytes(data[at : at + 4], "little"))
    bench.write("source", 0)
    bench.write("destination", destination)
    bench.write("blocks", len(data) // 16)
    modes = {"cbc": mode == "cbc", "ctr": mode == "ctr", "decrypt": decrypt and mode != "ctr"}
    bench.write("control", start=1, key_size=size // 8 - 2, context=context, **modes, **more)


def run(bench, mode, size, data, decrypt=False, destination=OUTPUT, context=0, **more):
    start(bench, mode, size, data, decrypt, destination, context, **more)
    bench.run_until("status.busy", 0)
    return b"".join(bench.peek("ram", (destination + at) // 4).to_bytes(4, "little") for at in range(0, len(data), 4))


def words_left(bench, *prefixes):
    memories = {name: memory for name, memory in bench.memories.items() if name.startswith(prefixes)}
    assert memories
    return sum(bench.peek(name, index) != 0 for name, memory in memories.items() for index in range(memory.depth))


@each_size
@pytest.mark.parametrize("mode", ["ecb", "cbc"])
@pytest.mark.parametrize("name", nist_aes.NAMES)
def test_nist_vectors(bench, mode, name, size):
    for vector in nist_aes.vectors(mode, name, size):
        load(bench, vector.key, vector.iv or bytes(16))
        assert run(bench, mode, size, vector.given, vector.decrypt) == vector.expected


def check_chain(bench, mode, size, decrypt):
    chance = random.Random(size)
    key, iv = chance.randbytes(size), chance.randbytes(16)
    pieces = [chance.randbytes(16 * blocks) for blocks in (1, 0, 2, 37, 1)]
    load(bench, key, iv)
    results = [run(bench, mode, size, piece, decrypt, destination=0) for piece in pieces]
    assert b"".join(results) == oracle(mode, key, iv, b"".join(pieces), decrypt)


@each_mode
@each_size
@each_direction
def test_chain_continues_over_jobs_in_place(bench, mode, size, decrypt):
    check_chain(bench, mode, size, decrypt)


def test_works_with_a_memory_that_has_no_bursts():
    bench = CoreBench(EngineWithRam(bursts=False))
    bench.run_until("status.busy", 0)
    for mode in "ecb", "cbc", "ctr":
        for decrypt in False, True:
            check_chain(bench, mode, 16, decrypt)


@pytest.mark.parametrize("bits", [8, 32, 64, 96, 128])
def test_counter_carries_over_all_its_bits(bench, bits):
    iv = (2**bits - 2).to_bytes(16)
    load(bench, bytes(16), iv)
    assert run(bench, "ctr", 16, bytes(64)) == oracle("ctr", bytes(16), iv, bytes(64))


def test_each_context_keeps_its_key(bench):
    keys = [random.Random(context).randbytes(32) for context in range(CONTEXTS)]
    for context, key in enumerate(keys):
        load(bench, key, bytes(16), context)
    for context, key in enumerate(keys):
        assert run(bench, "ecb", 32, bytes(16), context=context) == oracle("ecb", key, None, bytes(16))


def test_writes_only_the_blocks_asked_for(bench):
    for index in range(RAM_WORDS):
        bench.poke("ram", index, 0)
    run(bench, "ctr", 16, bytes(48))
    assert [index for index in range(RAM_WORDS) if bench.peek("ram", index)] == [OUTPUT // 4 + at for at in range(12)]


@each_mode
@each_direction
@pytest.mark.parametrize(("size", "block_cycles"), [(16, 12), (24, 14), (32, 16)])
def test_a_block_takes_the_same_cycles_whatever_the_key_and_data(bench, mode, decrypt, size, block_cycles):
    def cycles(fill, blocks):
        load(bench, fill(size), fill(16))
        start(bench, mode, size, fill(16 * blocks), decrypt)
        return bench.run_until("status.busy", 0)

    assert cycles(bytes, 110) == cycles(random.Random(1).randbytes, 110) == cycles(bytes, 10) + 100 * block_cycles


def test_keys_cannot_be_read_and_round_keys_end_with_the_job(bench):
    load(bench, random.Random(2).randbytes(AesEngine.bus_size), bytes(16))
    assert bench.read_bytes(0, AesEngine.bus_size) == bytes(AesEngine.bus_size)
    run(bench, "cbc", 32, bytes(16), decrypt=True)
    assert words_left(bench, "aes_round_keys") == 0

    start(bench, "cbc", 32, bytes(800))
    bench.run(200)
    assert words_left(bench, "aes_round_keys") == 60
    bench.reset()
    bench.run_until("status.busy", 0)
    assert words_left(bench, "aes_round_keys", "aes_keys") == 0


def exchange_sum(bench, given=bytes(16)):
    taken = b""
    for byte in reversed(given):
        taken = bytes([bench.read("hash_sum")]) + taken
        bench.write("hash_sum", byte)
    return taken


@each_size
def test_hash_gives_gcms_tag_over_several_jobs(bench, size):
    chance = random.Random(size)
    key, nonce, associated, text = map(chance.randbytes, (size, 12, 48, 160))
    load(bench, key, bytes(16))
    hash_key = run(bench, "ecb", size, bytes(16))
    for at in range(0, 16, 4):
        bench.write("hash_key", int.from_bytes(hash_key[at : at + 4], "little"))
    assert bench.read("hash_key") == 0

    assert run(bench, "ctr", size, associated, hash=1, only_hash=1)[:16] == hash_key  # So nothing was written.
    exchange_sum(bench, exchange_sum(bench))
    load(bench, key, nonce + (2).to_bytes(4))
    ciphertext = run(bench, "ctr", size, text, hash=1)
    run(bench, "ctr", size, (8 * len(associated)).to_bytes(8) + (8 * len(text)).to_bytes(8), hash=1, only_hash=1)
    load(bench, key, nonce + (1).to_bytes(4))
    assert ciphertext + run(bench, "ctr", size, exchange_sum(bench)) == AESGCM(key).encrypt(nonce, text, associated)
    assert exchange_sum(bench) == bytes(16)


@pytest.mark.parametrize("only_hash", [0, 1])
def test_a_hashed_block_takes_17_cycles(bench, only_hash):
    def cycles(data):
        start(bench, "ctr", 32, data, hash=1, only_hash=only_hash)
        before = bench.cycles
        bench.run_until("status.busy", 0)
        return bench.cycles - before

    assert cycles(bytes(16 * 30)) - cycles(b"\xff" * 16 * 10) == 17 * 20
