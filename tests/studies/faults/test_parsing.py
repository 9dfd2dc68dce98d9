"""A signature's own checks take the fields that the parser gave, so the parser needs a check of its own."""

from collections import Counter

import pytest

from monpro.studies.faults.campaign import HARMLESS, Campaign, blank_device
from monpro.studies.faults.scenes import REFUSED, SCENES

PARSING = ("read_fields", "read_string", "read_number", "read_ec", "read_rsa")
AROUND = ("run_sign", "run_sign_batch", "run_sign_batch_member", "run_with_login", "request_parse", "handle_sign")


def outcomes_of_skips(scene, functions):
    with blank_device() as device:
        return Counter(trial.outcome for trial in Campaign(device, SCENES[scene]).skipping_in(functions))


def test_no_skipped_instruction_of_the_parser_gives_a_wrong_signature():
    """The request is inside a login's, so both are parsed."""
    outcomes = outcomes_of_skips("p256-sign", PARSING)
    assert set(outcomes) <= set(HARMLESS)
    assert outcomes.total() > 200
    assert outcomes[REFUSED] > 20


@pytest.mark.full
@pytest.mark.parametrize("scene", [name for name, scene in SCENES.items() if scene.is_allowed])
def test_no_skipped_instruction_on_a_fields_way_to_its_algorithm_gives_a_wrong_signature(scene):
    outcomes = outcomes_of_skips(scene, (*PARSING, *AROUND, "authorise_with_own_key"))
    assert set(outcomes) <= set(HARMLESS)
    assert outcomes[REFUSED] > 20
