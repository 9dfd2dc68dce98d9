#include "flash/flash.h"

#include "number.h"

enum {
    PROGRAM_PAGE = 0x02,
    READ_DATA = 0x03,
    DISABLE_WRITE = 0x04,
    READ_STATUS = 0x05,
    ENABLE_WRITE = 0x06,
    ISSI_LEAVE_4_BYTE_ADDRESSES = 0x29,
    SPANSION_CLEAR_ERRORS = 0x30,
    READ_IDENTITY = 0x9F,
    WAKE = 0xAB,
    ERASE_BLOCK = 0xD8,
    LEAVE_4_BYTE_ADDRESSES = 0xE9,
    LEAVE_CONTINUOUS_READ = 0xFF,
};
enum { BUSY = 0x01, WRITE_ENABLED = 0x02, SPANSION_ERRORS = 0x60, NO_ANSWER = 0xFF };
enum { MAKER_ISSI = 0x9D, LEAST_SIZE_BITS = 20, ADDRESS_BITS = 24, LARGEST_SIZE_CODE = 0x22 };

/* A poll takes over 100 cycles, so these are five seconds or more; an erase takes three at most. Waking takes 30 us. */
enum { MOST_POLLS = 1 << 22, WAKING_WORDS = 32 };

static void begin(const struct flash *flash, uint32_t opcode, uint32_t address, unsigned bits)
{
    spi_select(flash, true);
    spi_transfer(flash, (opcode << ADDRESS_BITS) | address, bits);
}

/* Returns what the chip sent in the `bits` after the opcode. */
static uint32_t ask(const struct flash *flash, uint32_t opcode, unsigned bits)
{
    spi_select(flash, true);
    const uint32_t answer = spi_transfer(flash, opcode << ADDRESS_BITS, 8 + bits);
    spi_select(flash, false);
    return answer & ((1u << bits) - 1);
}

/* After a failed write Spansion's chips stay busy, and do not even tell their maker, until the errors are cleared.
 * Other makers keep settings in those bits, and ignore the command or take it for "resume". So a bit was an error
 * only if it went away. */
static bool wait_until_done(const struct flash *flash)
{
    uint32_t suspects = 0;
    for (uint32_t polls = 0; polls != MOST_POLLS; polls++) {
        const uint32_t status = ask(flash, READ_STATUS, 8);
        if (status == NO_ANSWER) {
            break;
        }
        if ((status & BUSY) == 0) {
            if ((status & WRITE_ENABLED) != 0) {
                ask(flash, DISABLE_WRITE, 0);
            }
            return (suspects & ~status) == 0;
        }
        suspects = status & SPANSION_ERRORS;
        if (suspects != 0) {
            ask(flash, SPANSION_CLEAR_ERRORS, 0);
        }
        flash->pause();
    }
    return false;
}

uint32_t flash_probe(const struct flash *flash)
{
    /* The FPGA's configuration may have left it in any mode, and a reset may have come during an erase. */
    ask(flash, LEAVE_CONTINUOUS_READ, 0);
    ask(flash, WAKE, 0);
    for (unsigned i = 0; i < WAKING_WORDS; i++) {
        spi_transfer(flash, 0, 32);
    }
    /* An earlier write's failure is no matter here, and a chip that is missing or still busy gives no size. */
    wait_until_done(flash);
    const uint32_t identity = ask(flash, READ_IDENTITY, 24);
    const uint32_t size_bits = identity & 0xFF;
    if (size_bits < LEAST_SIZE_BITS || size_bits > LARGEST_SIZE_CODE) {
        return 0;
    }
    if (size_bits > ADDRESS_BITS) {
        ask(flash, ENABLE_WRITE, 0);
        ask(flash, identity >> 16 == MAKER_ISSI ? ISSI_LEAVE_4_BYTE_ADDRESSES : LEAVE_4_BYTE_ADDRESSES, 0);
        ask(flash, DISABLE_WRITE, 0);
    }
    return 1u << (size_bits < ADDRESS_BITS ? size_bits : ADDRESS_BITS);
}

void flash_read(const struct flash *flash, uint32_t address, void *words, size_t size)
{
    begin(flash, READ_DATA, address, 32);
    for (size_t i = 0; i < size / 4; i++) {
        ((aliased_word *)words)[i] = __builtin_bswap32(spi_transfer(flash, 0, 32));
    }
    spi_select(flash, false);
    flash->pause();
}

bool flash_program(const struct flash *flash, uint32_t address, const void *words, size_t size)
{
    ask(flash, ENABLE_WRITE, 0);
    begin(flash, PROGRAM_PAGE, address, 32);
    for (size_t i = 0; i < size / 4; i++) {
        spi_transfer(flash, __builtin_bswap32(((const aliased_word *)words)[i]), 32);
    }
    spi_select(flash, false);
    return wait_until_done(flash);
}

bool flash_erase(const struct flash *flash, uint32_t address)
{
    ask(flash, ENABLE_WRITE, 0);
    begin(flash, ERASE_BLOCK, address, 32);
    spi_select(flash, false);
    return wait_until_done(flash);
}
