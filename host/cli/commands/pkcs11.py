"""`pkcs11-module`."""

from monpro.cli.parser import Arguments, Commands


def register(commands: Commands) -> None:
    example = 'pkcs11-tool --module "$(monpro pkcs11-module)" --list-objects'
    parser = commands.add("pkcs11-module", pkcs11_module, "print the path of the PKCS #11 library", example)
    parser.add_argument("--p11-kit", action="store_true", help="print a module file for p11-kit instead")


def pkcs11_module(arguments: Arguments) -> None:
    from monpro.toolchain.pkcs11_library import build_library

    print(f"module: {build_library()}" if arguments.p11_kit else build_library())
