"""The algorithms, one in each module. The firmware's dispatch and the manual's tables come from them."""

import importlib
import pkgutil

from monpro.spec.algorithm import Algorithm

_ROWS = [importlib.import_module(f"{__name__}.{module.name}").ALGORITHM for module in pkgutil.iter_modules(__path__)]
ALGORITHMS: dict[int, Algorithm] = {row.kind: row for row in sorted(_ROWS, key=lambda row: row.kind)}
