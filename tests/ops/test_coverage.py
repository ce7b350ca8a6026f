"""Every operator in the list has a test. It runs last, and looks at what the others ran."""

import importlib.util
import re
from pathlib import Path

import pytest
from support.paths import ROOT
from support.runner import operators_run


@pytest.mark.last
def test_every_listed_operator_has_run(request):
    collected = {item.path for item in request.session.items}
    config = request.config
    narrowed = config.option.keyword or config.option.markexpr or "::" in "".join(config.args)
    if narrowed or not collected.issuperset(Path(__file__).parent.glob("test_*.py")):
        pytest.skip("only some of tests/ops were selected")
    if importlib.util.find_spec("ai_edge_litert") is None:
        pytest.skip("the tests that need ai-edge-litert did not run")
    listing = (ROOT / "src" / "model" / "operators.inc").read_text()
    builtin = re.findall(r"^TWITE_BUILTIN\((\w+),", listing, re.M)
    custom = re.findall(r'^TWITE_CUSTOM\(.*"(.+)"', listing, re.M)
    assert builtin and custom
    assert sorted({*builtin, *custom} - operators_run) == []
