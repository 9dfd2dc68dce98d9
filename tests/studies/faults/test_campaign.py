"""The campaign's faults take effect, in a copy alone, and its judges tell harm."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from monpro.link.message import STATUS_CODES
from monpro.sim.signals import read_signals
from monpro.spec.store import FIRST_USER
from monpro.studies.faults.campaign import HARMLESS, SILENT, Campaign, blank_device
from monpro.studies.faults.scenes import GRANTED, REVEALING, RIGHT, SCENES, WRONG
from monpro.studies.faults.sites import Sites


def prime_signal(device, ending):
    signals = read_signals(device.simulator.build.program.parent)
    (name,) = (each.name for each in signals if each.part == "prime" and each.name.endswith(f"_{ending}"))
    return name


@pytest.fixture(scope="module")
def signing():
    with blank_device() as device:
        request, judge = SCENES["p256-sign"].stage(device)
        rehearsal = device.rehearse(request)
        fields = rehearsal.response.fields
        assert (judge(fields), judge(replace(fields, signature=fields.signature[::-1]))) == (RIGHT, WRONG)
        yield device, rehearsal
        device.simulator.ask("branch")  # Closing ends a copy too.


def test_a_fault_changes_its_copy_and_neither_the_original_nor_the_flash(signing):
    device, rehearsal = signing
    operations, middle = device.simulator.ask("flash", "count", 0), rehearsal.response.cycles // 2

    # The stack pointer leaves the RAM, an engine's flip-flop says that its parity failed, and the third is too late.
    astray = ("upset", "VexRiscv.RegFilePlugin_regFile", 2, 28)
    parity = ("upset", prime_signal(device, "primeengine_damaged"), 0, 0)
    reset, damaged = device.disturb(rehearsal, [(100, astray), (middle, parity), (10 * middle, astray)])
    assert (reset.response, reset.flash, damaged.response.status) == (None, None, STATUS_CODES["fault"])

    assert device.rehearse(rehearsal.request).response.status == 0
    assert device.simulator.ask("flash", "count", 0) == operations


@pytest.mark.full
def test_skipped_instructions_have_an_effect():
    with blank_device() as device:
        request, _ = SCENES["no-login"].stage(device)
        rehearsal = device.rehearse(request)
        skip = Sites(device.simulator, []).skip(Random())
        replies = [each.response for each in device.disturb(rehearsal, [(at, skip) for at in range(0, 1000, 10)])]
    # Not by their cycles, which differ between copies without any fault.
    assert 10 < sum(reply is None or reply.status != rehearsal.response.status for reply in replies) < 100


@pytest.mark.full
def test_only_its_check_keeps_a_fault_in_the_engine_from_revealing_an_rsa_prime():
    scene = replace(SCENES["rsa-1024-sign"], sites=(Sites.engine,))

    def outcomes(*weaknesses):
        with blank_device(weaknesses=frozenset(weaknesses)) as device:
            return Counter(trial.outcome for trial in Campaign(device, scene).at_random(40))

    assert set(outcomes()) <= set(HARMLESS)
    assert outcomes("no_rsa_check")[REVEALING] > 0


@pytest.mark.parametrize(
    ("register", "bit"), [("window", 1), ("primedatapath_negative", 0), ("cursor", 0), ("rounds", 0)]
)
def test_engine_that_takes_another_scalar_gives_no_signature(signing, register, bit):
    """Its point is on the curve all the same."""
    device, rehearsal = signing
    name = prime_signal(device, register)
    (after,) = device.disturb(rehearsal, [(rehearsal.response.cycles // 2, ("upset", name, 0, bit))])
    assert after.response.status == STATUS_CODES["fault"]


def test_pointer_that_slips_in_loading_a_comb_gives_no_wrong_signature():
    """A table of other points of the curve passes the check of the result, and would reveal an Ed25519 key."""
    with blank_device() as device:
        campaign = Campaign(device, SCENES["ed25519-sign"])
        cycles = [when for when, name in enumerate(campaign._rehearsal.functions) if name == "prime_write_packed"]
        flips = [("upset", "VexRiscv.RegFilePlugin_regFile", register, 9) for register in range(5, 18)]
        faults = [(cycles[len(cycles) * part // 4], Sites.register, flip) for part in (1, 2, 3) for flip in flips]
        outcomes = {trial.outcome for trial in campaign._strike(faults)}
    assert {SILENT} <= outcomes <= set(HARMLESS)


def test_changed_owner_in_the_flash_is_a_grant_whatever_the_reply():
    def as_admin(device):
        request, _ = SCENES["not-admin"].stage(device)
        device.login(FIRST_USER, "a PIN for faults")
        return replace(request, login=device._caller._login), lambda _: RIGHT

    with blank_device() as device:
        campaign = Campaign(device, replace(SCENES["not-admin"], stage=as_admin, is_allowed=True))
        assert [trial.outcome for trial in campaign.skipping(0, 0)] == [GRANTED]


@pytest.mark.full
@pytest.mark.parametrize("name", ["against-policy", "not-admin"])
def test_no_skipped_instruction_of_a_decision_grants_access(name):
    deciding = ("check_policy", "check_access", "require_role", "run_sign", "run_set_policy", "conclude")
    with blank_device() as device:
        outcomes = Counter(trial.outcome for trial in Campaign(device, SCENES[name]).skipping_in(deciding))
    assert set(outcomes) <= set(HARMLESS)
    assert outcomes[SILENT] > 0


@pytest.mark.full
def test_no_skipped_instruction_in_sealing_a_refusal_makes_it_read_as_success():
    with blank_device() as device:
        trials = list(Campaign(device, SCENES["not-admin"]).skipping_in(["chacha_xor"]))
    assert {trial.outcome for trial in trials} <= set(HARMLESS)
    assert len(trials) > 100


def test_two_members_with_one_nonce_count_as_harm():
    with blank_device() as device:
        request, judge = SCENES["p256-sign-batch"].stage(device)
        fields = device.rehearse(request).response.fields
    first = fields.signatures[: len(fields.signatures) // 2]
    assert (judge(fields), judge(replace(fields, signatures=first * 2))) == (RIGHT, REVEALING)


SIGNING = {
    "p256-sign-batch": "ec_on_sign ecdsa_sign work_beside hedge_nonce write_half read_back shares_renew",
    "ed25519-sign-batch": "ed25519_on_sign start_ending commit start_challenges_beside work_beside make_room conclude",
}


@pytest.mark.full
@pytest.mark.parametrize("name", SIGNING)
def test_no_skipped_instruction_of_signing_gives_a_wrong_signature_or_one_nonce_twice(name):
    with blank_device() as device:
        trials = Campaign(device, SCENES[name]).skipping_in(SIGNING[name].split())
        outcomes = Counter(trial.outcome for trial in trials)
    assert outcomes.total() > 500
    assert set(outcomes) <= set(HARMLESS)
