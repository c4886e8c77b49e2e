import re
from pathlib import Path

import pytest

from pdf_text import text_of
from spanperch import api

PAGE = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_documented_example(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["crack"].location_m == pytest.approx(4, abs=0.3)
    first_hz = names["finding"].frequencies_hz[0]
    assert names["first_mode"].frequency_hz == pytest.approx(first_hz, rel=0.01)
    assert len(names["smooth_tla"]) == len(names["channel"].samples) - 2
    assert "Damage found" in text_of("visit.pdf")
    with pytest.raises(api.InputError, match="already exists"):
        api.save(names["recording"], "visit.h5")


def test_analyze_honours_a_reviews_corrections(cli, tmp_path):
    path = tmp_path / "visit.h5"
    api.save(api.simulate(), path)
    assert cli("review", path, "--exclude", "002")[0] == 0
    assert [one.name for one in api.open(path).passes] == ["001", "003", "004"]
    assert '"positions_m": [1.0, 2.0, 3.0, 5.0,' in cli("analyze", path, "--json")[1]
