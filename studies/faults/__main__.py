"""`python -m monpro.studies.faults`: counts what faults do, and lists each harmful one. Its status is 1 if any is."""

import argparse
import sys
from collections import Counter

from monpro.studies.faults.campaign import HARMLESS, Campaign, blank_device
from monpro.studies.faults.scenes import SCENES


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m monpro.studies.faults", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENE", help=f"{', '.join(SCENES)} (default: all)")
    parser.add_argument("--faults", type=int, default=1200, metavar="N", help="for each scene (default: 1200)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the cycles and the bits")
    parser.add_argument(
        "--skips", type=int, nargs=2, metavar=("FIRST", "LAST"), help="instead, skip an instruction in each such cycle"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SCENES):
        parser.error(f"no scene is named {min(unknown)!r}")
    if arguments.faults < 1:
        parser.error("--faults is at least 1")
    if arguments.skips and not 0 <= arguments.skips[0] <= arguments.skips[1]:
        parser.error("--skips takes two cycles, the earlier one first")

    is_harmed = False
    for name in arguments.names or SCENES:
        with blank_device(arguments.seed) as device:
            campaign = Campaign(device, SCENES[name])
            skips = arguments.skips
            made = list(campaign.skipping(*skips) if skips else campaign.at_random(arguments.faults, arguments.seed))
        counts = Counter(trial.outcome for trial in made)
        print(f"{name}: {', '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}")
        for trial in made:
            if trial.outcome not in HARMLESS:
                is_harmed = True
                print(f"  {trial.outcome}: {trial.site} in cycle {trial.cycle}, in {trial.function}:", *trial.action)
        sys.stdout.flush()
    return int(is_harmed)


if __name__ == "__main__":
    sys.exit(main())
