import re
from pathlib import Path

RULES = Path(__file__).parents[1] / "packaging" / "99-monpro.rules"


def test_no_later_rule_can_change_who_may_use_the_port():
    """99-openfpgaloader.rules sorts later, and gives the same port another group and mode 664."""
    rules = "\n".join(line for line in RULES.read_text().splitlines() if not line.startswith("#"))
    assignments = re.findall(r'\b(OWNER|GROUP|MODE)(\W*=)"(.*?)"', rules)
    assert assignments == [("GROUP", ":=", "monpro-serve"), ("MODE", ":=", "0660")]
