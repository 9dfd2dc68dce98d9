"""What Zephyr may add to bare metal's cycles."""


def with_margin(cycles):
    """5%, or for a whole request 2,000 cycles."""
    return cycles + max(0.05 * cycles, 2000 if cycles > 5000 else 0)
