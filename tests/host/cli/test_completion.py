"""Each shell completes from the script that `completion` prints."""

import subprocess

import pytest

from tests.host.cli.shell import Shell

ASKING = {
    "bash": """source ./script; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_LINE=$0; COMP_POINT=${#0}
        $(complete -p monpro | sed 's/.*-F \\([^ ]*\\).*/\\1/') 2> /dev/null; printf '%s\\n' "${COMPREPLY[@]}" """,
    "fish": "source ./script; complete --do-complete $argv[1]",
}


@pytest.mark.parametrize("name", ASKING)
def test_commands_options_and_files_are_completed(tmp_path, name):
    shell = Shell(tmp_path, "")
    shell["script"] = shell.run(f"completion {name}")
    for line, word in {
        "monpro att": "attest",
        "monpro user unl": "unlock",
        "monpro backup --shares-": "--shares-out",
        "monpro sign --in scr": "script",
    }.items():
        options = {"cwd": tmp_path, "env": shell.environment | {"HOME": str(tmp_path)}, "text": True}
        assert subprocess.check_output([name, "-c", ASKING[name], line], **options).split()[0].rstrip("=") == word


def test_zsh_reads_its_script(tmp_path):
    script = Shell(tmp_path, "").run("completion zsh")
    assert script.startswith(b"#compdef monpro")
    subprocess.run(["zsh", "-n"], input=script, check=True)
