"""`agent`."""

import contextlib
import os
import signal
from collections.abc import Callable

from monpro.cli.connection import open_chosen_device
from monpro.cli.daemon import until_terminated
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, bare_name
from monpro.cli.pin_input import pin_file_of, read_pin, user_of
from monpro.cli.terminal import naming
from monpro.errors import InputError

_SIGNALLED = 128


def register(commands: Commands) -> None:
    parser = commands.add("agent", agent, "be an SSH agent with the user's keys", "monpro agent -- git commit -S")
    parser.add_argument("--socket", metavar="PATH", help="(default: in a new temporary folder)")
    keys = "offer only these keys (default: all but those that have an X.509 certificate or come from PKCS #11)"
    parser.add_argument("--key", dest="names", action="append", default=[], type=bare_name, metavar="NAME", help=keys)
    parser.add_argument("command", nargs="*", metavar="COMMAND", help="after --: run this with the agent, and then end")


def agent(arguments: Arguments) -> None:
    import tempfile
    from functools import partial

    from monpro.serve.sockets import accept_forever, listening
    from monpro.ssh_agent.agent import serve_client
    from monpro.ssh_agent.identities import Identities

    user = user_of(arguments)
    status = 0
    with until_terminated(), contextlib.ExitStack() as stack:
        path = arguments.socket or os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "agent.sock")
        listener = stack.enter_context(listening(path))
        device = stack.enter_context(open_chosen_device(arguments))
        # Later, in the middle of a client's request, there is nobody to ask.
        if device.store.info()["state"] == "ready":
            device.login(user, read_pin(arguments))
        elif pin_file_of(arguments) is None:
            device.login_when_needed(user, None)
        for name in arguments.names:
            with naming(DEVICE_PREFIX + name, InputError):
                device.key(name).public_key("ssh")
        identities = Identities(device, user, arguments.names)
        offered = {identity.key.name for identity in identities.current()}
        for name in (name for name in arguments.names if name not in offered):
            raise InputError(f"{DEVICE_PREFIX}{name}: {user} cannot sign with it")
        serve = partial(accept_forever, listener, partial(serve_client, identities))
        if arguments.command:
            status = _run_beside(serve, arguments.command, os.path.abspath(path))
        else:
            print(f"SSH_AUTH_SOCK={os.path.abspath(path)}", flush=True)
            serve()
    if status:
        raise SystemExit(status)


def _run_beside(serve: Callable[[], None], command: list[str], path: str) -> int:
    """Gives the command's status. Ctrl-C is its business, and SIGTERM and SIGHUP are passed on to it."""
    import subprocess
    import threading

    threading.Thread(target=serve, name="monpro agent", daemon=True).start()
    with subprocess.Popen(command, env=os.environ | {"SSH_AUTH_SOCK": path}, close_fds=False) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: child.send_signal(number))
    return child.returncode if child.returncode >= 0 else _SIGNALLED - child.returncode
