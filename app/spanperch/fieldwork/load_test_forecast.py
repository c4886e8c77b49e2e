"""What accuracy to expect of a load test, and which speeds serve."""

import math

from spanperch.units import Units
from spanperch.wording import TextTable
from spanperch_core.bridge import Bridge
from spanperch_core.plan import Plan
from spanperch_core.vehicle import Vehicle

_SPEEDS_KM_H = (10, 20, 30, 40, 50, 70)


def forecast_table(bridge: Bridge, vehicle: Vehicle, plan: Plan, units: Units) -> TextTable:
    """The plan as it stands, and then with every run at one speed."""
    from spanperch_models.load_test.analysis import WIDEST_INTERVAL
    from spanperch_models.load_test.forecast import SERVES, forecast
    from spanperch_models.load_test.runs import tested_bridge

    rows: list[tuple[str, ...]] = []
    for speed_m_s in (None, *(each / 3.6 for each in _SPEEDS_KM_H)):
        spread = forecast(tested_bridge(bridge), vehicle, plan, speed_m_s)
        use = "Serves" if spread <= SERVES else "Rough" if spread <= WIDEST_INTERVAL else "Too slow"
        accuracy = f"±{spread:.1%}" if math.isfinite(spread) else "Lost in the sensors' drift"
        rows.append((units.speed.text(speed_m_s) if speed_m_s else "As planned", accuracy, use))
    return TextTable(("Speed", "Largest deflection, 90% interval", "Use"), rows)
