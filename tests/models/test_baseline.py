"""Which descriptions are of one bridge."""

from dataclasses import replace

from spanperch_core.points import EXAMPLE_POINTS
from spanperch_models.baseline import bridge_difference


def test_only_structural_fields_make_another_bridge():
    assert bridge_difference(replace(EXAMPLE_POINTS, footbridge=True), EXAMPLE_POINTS) is None
    assert "length_m" in bridge_difference(replace(EXAMPLE_POINTS, length_m=41), EXAMPLE_POINTS)
