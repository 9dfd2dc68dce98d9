import monpro
from monpro.cli import main
from monpro.sim.simulator import Simulator
from monpro.spec import commands


def test_samples_are_the_devices_own_one_to_a_byte(tmp_path, capfd):
    with Simulator(uart_port=0, seed=1) as simulator, monpro.open(simulator.urls[0]) as device:
        packed = device._call(commands.CAPTURE_ENTROPY, size=128).samples
    with Simulator(uart_port=0, seed=1) as simulator:
        arguments = ["--device", simulator.urls[0], "entropy", "--samples", "1001", "--out", str(tmp_path / "out")]
        assert main(arguments) == 0
    expected = format(int.from_bytes(packed, "little"), "01024b")[::-1][:1001]
    assert "".join(map(str, (tmp_path / "out").read_bytes())) == expected
    assert "seeded" in capfd.readouterr().err


def test_no_samples_is_bad_usage(shell):
    assert "--samples" in shell.fail(2, "entropy --samples 0 --out out")
