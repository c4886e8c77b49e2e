"""Files that other people measured, against the values published with them."""

import json

import numpy as np
import pytest

from comparing import compare_recordings
from spanperch_models.modal.identify import identify_modes

PEAKS_HZ = (12.0, 17.8, 26.0, 36.3)
NODES = [f"p{number}_001.CSV" for number in (1, 2, 3)]


@pytest.fixture
def footbridge(shared, imported):
    def run(*names):
        return imported(*(shared / "real/footbridge" / name for name in names), "--unit", "g")[0]

    return run


@pytest.mark.parametrize(
    ("names", "peaks_hz"),
    [
        (["VI1.txt"], PEAKS_HZ),
        (NODES, PEAKS_HZ),
        (NODES[:1], PEAKS_HZ),
        (NODES[1:2], PEAKS_HZ),
        (NODES[2:], PEAKS_HZ[:3]),  # this node's spectrum has no clear fourth peak
    ],
)
def test_the_footbridge_gives_its_modes(footbridge, cli, names, peaks_hz):
    status, printed, _ = cli("modes", footbridge(*names).path, "--json")
    found_hz = np.array([mode["frequency_hz"] for mode in json.loads(printed)["modes"]])
    assert status == 0
    assert [found_hz[np.abs(found_hz - hz).argmin()] for hz in peaks_hz] == pytest.approx(
        peaks_hz, rel=0.02
    )
    assert found_hz[0] > 11.7


def test_the_footbridges_nodes_agree_with_its_wired_reference(footbridge):
    nodes, wired = footbridge(*NODES), footbridge("VI1.txt")
    assert [(len(c.samples), round(c.rate_hz)) for one in nodes.passes for c in one.channels] == [
        (74_000, 7200)
    ] * 3
    assert nodes.passes[0].channels[0].gaps.tolist() == [[0, 1]]
    assert [(len(c.samples), round(c.rate_hz, 1)) for c in wired.passes[0].channels] == [
        (88_800, 7314.3)
    ] * 3
    for visit in (nodes, *map(footbridge, NODES)):
        for change in (compare_recordings(visit, wired), compare_recordings(wired, visit)):
            assert len(change.modes) >= 4
            assert not change.flagged
    assert not identify_modes(wired).harmonics


@pytest.mark.parametrize(
    ("name", "count", "first_m_s2"),
    [
        ("sample_log_small.ulg", 1298, (0.0012, -0.1543, -9.6342)),
        ("small.BIN", 594, (0.1515, -0.2476, -9.7702)),
        ("small.tlog", 528, np.array([37, 24, -983]) * 9.80665e-3),
    ],
)
def test_flight_logs(shared, imported, name, count, first_m_s2):
    channel = imported(shared / "real/flight-logs" / name)[0].passes[0].channels[0]
    assert (~channel.is_filler()).sum() == count
    assert channel.samples[0] * channel.scale_m_s2 == pytest.approx(first_m_s2, abs=6e-5)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("formats/Sample_UFF58b_bin.uff", "sound pressure"),
        ("formats/non_ascii_header.uff", "frequency response function"),
        ("formats/sample_dataset58_psd.uff", "power spectral density"),
        ("formats/raw1.tdms", "voltage"),
        ("sprung-mass-midspan.csv", "displacement"),
    ],
)
def test_other_quantities_are_refused_as_what_they_are(shared, refused, name, kind):
    assert kind in refused(shared / "real" / name, "--unit", "g")


def test_a_uff_with_a_short_last_line(shared, imported):
    recording, _ = imported(shared / "real/formats/time-history-not-all-columns-filled.uff")
    (channel,) = recording.passes[0].channels
    assert (len(channel.samples), channel.rate_hz, channel.samples[0]) == (13, 20_000, -3.81956)


def test_a_monitoring_table_of_mixed_channels(shared, imported, refused):
    path = shared / "real/formats/vanersborg_sample.csv"
    assert "--channels" in refused(path)
    recording, said = imported(path, "--unit", "m/s2", "--channels", "ch_18,ch_19,ch_23")
    assert [(c.name, c.rate_hz) for c in recording.passes[0].channels] == [
        ("ch_18", 200),
        ("ch_19", 200),
    ]
    assert "ch_23 (dead" in said
    assert recording.recorded_at.isoformat().startswith("2023-02-20T03:10:53")
