"""`info`, `selftest` and `wipe`."""

import json
from typing import Any

from monpro.cli.connection import open_chosen_device, open_device
from monpro.cli.parser import Arguments, Commands
from monpro.cli.terminal import note
from monpro.errors import DeviceError


def register(commands: Commands) -> None:
    parser = commands.add("info", info, "show the device's versions, clock, engines and limits", "monpro info --json")
    parser.add_argument("--json", action="store_true", help="print JSON")
    commands.add(
        "selftest",
        selftest,
        "check the link, clock, flash and entropy, and every engine's answers",
        "monpro --device /dev/ttyUSB1 selftest",
    )
    commands.add(
        "wipe",
        wipe,
        "erase every secret in RAM but the link key, and end all connections and logins",
        "monpro --device /dev/ttyUSB1 wipe",
    )


def info(arguments: Arguments) -> None:
    with open_device(arguments) as device:
        facts: dict[str, Any] = {"device": device.url} | device.info()
        damage = device.store.check()
        facts["store"] = device.store.info()
    for sentence in damage:
        note(sentence)
    if missing := facts["store"].get("missing_copies"):
        note(f"the store is too full for second copies of {missing} users' records: delete a key to make room")
    if arguments.json:
        print(json.dumps(facts, indent=2))
        return
    boards = facts.pop("boards", ())
    width = max(map(len, facts))
    for name, value in facts.items():
        label, text = ("clock", f"{value / 1e6:g} MHz") if name == "clock_hz" else (name, _describe(value))
        print(f"{label.replace('_', ' '):{width}}  {text}")
    for board in boards:
        print(f"{'served board':{width}}  {board.pop('device')}: {board.pop('state')}, {_describe(board)}")


def selftest(arguments: Arguments) -> None:
    from monpro.selftest import checks, outcome

    failed = []
    with open_chosen_device(arguments) as device:
        for name, check in checks():
            result = outcome(check, device)
            print(f"{name:26}{result}", flush=True)
            if result.startswith("FAILED"):
                failed.append(name)
        if failed:
            raise DeviceError(f"the self-test failed: {', '.join(failed)}")


def wipe(arguments: Arguments) -> None:
    with open_chosen_device(arguments) as device:
        has_store = device.store.info()["state"] == "ready"
        remaining = device.wipe()
    if has_store:
        print(f"{remaining} stored {'key remains' if remaining == 1 else 'keys remain'}")


def _describe(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, dict):
        return str(value)
    parts = []
    for name, inner in value.items():
        detail = (f" ({_describe(inner)})" if inner else "") if isinstance(inner, dict) else f" {_describe(inner)}"
        parts.append(name.replace("_", " ") + detail)
    return ", ".join(parts) or "none"
