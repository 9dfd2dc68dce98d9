"""The AES engine as a LiteX core."""

from litex.soc.interconnect.csr import CSR, CSRField
from migen import Cat, Mux, ResetInserter, Signal

from monpro.gateware.aes.datapath import Datapath
from monpro.gateware.aes.directed_keys import DirectedKeys
from monpro.gateware.aes.ghash import Ghash
from monpro.gateware.cipher.core import CipherEngine


class AesEngine(CipherEngine):
    """Enciphers memory with AES-128, AES-192 or AES-256, in ECB, CBC or CTR, in either direction.

    A job takes 12, 14 or 16 cycles a block and about 150 besides, whatever the keys and data are, if the memory moves a
    word a cycle. CTR counts over the whole IV, as a big-endian number.
    A job can add its output to GCM's hash, and then takes 17 cycles a block. The hash's key and sum stay until they are
    overwritten, or until reset.

    Its ports are those of `CipherEngine`.
    """

    def __init__(self) -> None:
        super().__init__(
            "aes",
            {f"iv{word}": f"bytes {4 * word} to {4 * word + 3}" for word in range(4)},
            [
                CSRField("ctr", description="CTR, in either direction. `cbc` and `decrypt` must then be zero."),
                CSRField("key_size", size=2, description="The key has 128 bits, and 64 more for each of these."),
                CSRField("hash", description="Adds each block of the output to GCM's hash."),
                CSRField("only_hash", description="With `ctr` and `hash`: hashes the input, and writes nothing."),
            ],
        )
        control = self.control.fields
        chain = Signal(128)
        self.schedule = schedule = DirectedKeys(control.decrypt)
        self.rounds = ResetInserter()(Datapath(schedule, control.decrypt, control.cbc, control.ctr, chain))
        self.ghash = Ghash(self.rounds.outgoing)
        self._add_jobs(schedule, self.rounds, self.ghash.busy)
        self._connect_hash()
        self.comb += [
            schedule.size.eq(control.key_size),
            self.store.index.eq(Cat(schedule.word_index[1:], control.context)),
            schedule.word.eq(Mux(schedule.word_index[0], self.store.key[32:], self.store.key[:32])),
            chain.eq(Cat(word.storage for word in self._iv_words)),
            Cat(word.dat_w for word in self._iv_words).eq(self.rounds.next_chain),
            [word.we.eq(self.rounds.chaining) for word in self._iv_words],
        ]

    def _connect_hash(self) -> None:
        self.hash_key = CSR(32, name="hash_key")
        self.hash_key.description = "Four writes set GCM's hash key, from its first word. It reads as zero."
        self.hash_sum = CSR(8, name="hash_sum")
        self.hash_sum.description = "The last byte of GCM's hash. A write moves all bytes on, and becomes the first."
        control, ghash = self.control.fields, self.ghash
        self.comb += [
            ghash.giving.eq(self.rounds.giving & control.hash),
            self.mover.holding.eq(~ghash.has_room),
            self.mover.discarding.eq(control.only_hash),
            self.rounds.copying.eq(control.only_hash),
            self.hash_sum.w.eq(ghash.last_byte),
        ]
        # From flip-flops, since each reaches a wide register.
        self.sync += [
            ghash.keying.eq(self.hash_key.re),
            ghash.key_word.eq(Mux(self.hash_key.re, self.hash_key.r, 0)),
            ghash.exchanging.eq(self.hash_sum.re),
            ghash.new_byte.eq(Mux(self.hash_sum.re, self.hash_sum.r, 0)),
        ]
