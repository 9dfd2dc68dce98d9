import pytest

from tests.host.cli.shell import Shell


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("build de10", "invalid choice: 'de10'"),
        ("build ecpix5 --ip 192.168.1", "not an IPv4 address"),
        ("build ecpix5 --ip 224.0.0.1", "cannot be a device's address"),
        ("build ecpix5 --mac 01:00:5e:00:00:01", "not a station's MAC address"),
        ("build ecpix5 --clock 5000", "not a clock from"),
        ("build ecpix5 --engines prime,serpent", "not a list of"),
        ("build ecpix5 --revision 3.0", "takes no --revision"),
        ("build ulx3s --revision new", "not a revision"),
        ("build ulx3s --revision v3.1", "must be 2.0 to 3.0.8"),
        ("build ulx3s --revision 1.7", "must be 2.0 to 3.0.8"),
        ("flash arty --permanent --keep-bootloader", "no bootloader to keep"),
        ("flash arty --permanent --replace-bootloader", "no bootloader to replace"),
        ("flash ulx3s --permanent", "give --keep-bootloader to write behind it, or --replace-bootloader"),
        ("flash ulx3s --permanent --keep-bootloader --replace-bootloader", "not both"),
        ("flash ecpix5", "run `monpro build ecpix5` first"),
        ("sim serve --lanes 5", "lanes, not 5"),
    ],
)
def test_bad_option_is_refused_in_one_line(tmp_path, line, cause):
    assert cause in Shell(tmp_path, "sim").fail(2, line)
