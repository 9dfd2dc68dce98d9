"""`serve`."""

import contextlib
import os

from monpro.cli.addresses import listening_address
from monpro.cli.connection import device_urls
from monpro.cli.daemon import until_terminated
from monpro.cli.parser import Arguments, Commands
from monpro.cli.pin_input import user_of
from monpro.errors import InputError

_EXAMPLE = "monpro --device /dev/ttyUSB1 serve &\n  monpro --device unix:// keys"


def register(commands: Commands) -> None:
    parser = commands.add("serve", serve, "share one or more devices among this computer's programs", _EXAMPLE)
    parser.add_argument("--socket", metavar="PATH", help="(default: $XDG_RUNTIME_DIR/monpro.sock)")
    parser.add_argument("--group", metavar="NAME", help="its members may use the socket too")
    parser.add_argument(
        "--metrics", type=listening_address, metavar="[HOST:]PORT", help="for Prometheus (default host: loopback)"
    )


def serve(arguments: Arguments) -> None:
    from monpro.arguments import as_user
    from monpro.link.transport import SERVE_SCHEME
    from monpro.serve.board import open_boards
    from monpro.serve.server import Server
    from monpro.serve.sockets import listening, users_path

    path, urls, user = arguments.socket or users_path(), device_urls(arguments), user_of(arguments)
    if not path:
        raise InputError("XDG_RUNTIME_DIR is not set, so give --socket")
    if arguments.board is not None or any(url.startswith(SERVE_SCHEME) for url in urls):
        raise InputError("`serve` needs the boards themselves; name each with --device")
    as_user(user)
    with until_terminated(), listening(path, arguments.group) as listener, contextlib.ExitStack() as stack:
        boards = open_boards(urls, arguments.link_key or os.environ.get("MONPRO_LINK_KEY"))
        for board in boards:
            stack.callback(board.close)
        if arguments.metrics:
            from monpro.serve.metrics import publishing

            stack.enter_context(publishing(boards, *arguments.metrics))
        server = Server(SERVE_SCHEME + os.path.abspath(path), boards, user)
        server.start_watching()
        print(server.url, flush=True)
        server.run(listener)
