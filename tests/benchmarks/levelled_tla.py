"""Whether the wheel's entry is what holds back the paper's location network (docs/study.md).

python tests/benchmarks/levelled_tla.py

It measures the spike that a crack gives, in m/s⁴. Then it repeats the study's run for S = 1 m
and seed 1, with one change: every record is divided by the intact beam's running rms. It takes as
long as that run, and reports as it goes.
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfiltfilt

from spanperch.records.document import load_json
from spanperch_core.crack import Crack
from spanperch_core.recording import SAMPLE_RATE_HZ
from spanperch_models.paper import cases
from spanperch_models.paper.recipes import Outcome
from spanperch_models.paper.scores import score
from spanperch_models.paper.training import training

RAW_RUN = Path(__file__).parents[2] / "docs/study/location-spacing-1-seed-1.json"
WINDOW = 250  # samples
AT_MIDSPAN = slice(2400, 2650)
SCORED_EPOCHS = (50, 100)


def main():
    raw, raw_tla = load_json(RAW_RUN, Outcome), cases.raw_tla
    intact = raw_tla(cases.CASES[0], raw.run.spacing_m, raw.run.recipe.samples)
    high_pass = butter(4, 200, "highpass", fs=SAMPLE_RATE_HZ, output="sos")
    for severity_pct in (15, 50, 90):
        series = raw_tla(Crack(5.0, severity_pct), raw.run.spacing_m, raw.run.recipe.samples)
        spike = np.abs(sosfiltfilt(high_pass, series)[:, AT_MIDSPAN]).max()
        print(f"{severity_pct}% at 5 m: spike {spike:.0f}, rms {series[:, AT_MIDSPAN].std():.0f}")
    level = np.sqrt(uniform_filter1d(np.mean(intact**2, axis=0), WINDOW))
    torch.set_num_threads(1)
    with patch.object(cases, "raw_tla", lambda *case: raw_tla(*case) / level):
        network, data, epochs = training(raw.run)
        tested = data.signals((*cases.TEST, cases.FIELD_CASE))

    def scores():
        with torch.no_grad():
            *estimates, field_case = (network.eval()(tested) * data.label_range).tolist()
        return score(raw.truths, estimates, field_case)

    for index, epoch in enumerate(epochs):
        print(
            f"Epoch {epoch.number}: training loss {epoch.training_loss:.4f} "
            f"(raw {raw.training_losses[index]:.4f}), validation {epoch.validation_loss:.4f} "
            f"(raw {raw.validation_losses[index]:.4f})",
            *([scores()] if epoch.number in SCORED_EPOCHS else []),
            flush=True,
        )
    print("Levelled:", scores())
    print("Raw:", score(raw.truths, raw.estimates, raw.field_case))


if __name__ == "__main__":
    main()
