from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanperch.display.replay import ReplayFeed
from spanperch.display.tla_map import entry_s, tla_map
from spanperch.display.traces import Envelope, LiveTraces, Trace
from spanperch.station.feed import Chunk
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.tla import tla
from spanperch_core.vertical import measured_acceleration
from spanperch_sim.conditions import FIELD
from spanperch_sim.inspection import simulate_inspection


class Clock:
    now_s = 0.0

    def __call__(self):
        return self.now_s


def test_playing_gives_every_sample_once_with_its_gaps(recording):
    one = recording.passes[0]
    channel = replace(one.channels[0], gaps=np.array([[900, 1300]]))
    feed = ReplayFeed(Recording((replace(one, channels=(channel,)),)), clock := Clock())
    feed.play()
    chunks = []
    while feed.playing:
        clock.now_s += 0.0173
        chunks += feed.read()
    assert [chunk.restart for chunk in chunks] == [True] + [False] * (len(chunks) - 1)
    played = np.concatenate([chunk.acceleration_m_s2 for chunk in chunks])
    np.testing.assert_allclose(played, measured_acceleration(channel), atol=1e-12)


def test_speed_pause_and_the_next_pass(recording):
    feed = ReplayFeed(recording, clock := Clock())
    feed.set_speed(0.5)
    feed.play()
    clock.now_s = 2
    feed.read()
    feed.pause()
    clock.now_s = 100
    assert feed.read() == [] and feed.time_s == 1
    feed.play()
    clock.now_s = 200
    feed.read()
    assert {chunk.location.along_m for chunk in feed.read()} == {3, 4, 5}
    assert (feed.pass_index, feed.time_s) == (1, 0)


@given(st.lists(st.integers(0, 5000), max_size=8), st.integers(0, 4999))
def test_an_envelope_keeps_a_one_sample_spike_however_it_is_chunked(cuts, at):
    values = np.zeros(5000)
    values[at] = 7
    envelope = Envelope(10.0, 5000.0, 1.0, 100)
    for part in np.split(values, sorted(cuts)):
        envelope.push(part)
    assert envelope.values.max() == 7
    assert envelope.times_s()[envelope.values.argmax()] == pytest.approx(10 + at / 5000, abs=0.01)


@pytest.mark.parametrize("cutoff_hz", [None, 150.0])
def test_the_plotted_tla_is_the_whole_record_s(recording, cutoff_hz):
    traces = LiveTraces(ReplayFeed(recording))
    traces.pull()
    traces.set_cutoff(cutoff_hz)
    whole = tla(measured_acceleration(recording.passes[0].channels[0]), 5000.0, cutoff_hz)
    assert traces.by_sensor["1"].tla.values.max() == pytest.approx(whole.max())


def test_the_spectrum_peaks_at_a_tone():
    tone = Chunk("1", 0.0, 5000.0, 0.3 * np.sin(2 * np.pi * 56 * np.arange(20000) / 5000))
    trace = Trace(tone, 4.0, 300, None)
    trace.push(tone)
    frequencies_hz, amplitudes = trace.spectrum(1, 1000)
    assert frequencies_hz[amplitudes.argmax()] == pytest.approx(56, rel=0.02)
    assert amplitudes.max() == pytest.approx(0.3, rel=0.05)


def test_the_vehicle_s_entry_is_found_and_not_invented():
    visit = simulate_inspection(conditions=replace(FIELD, lead_in_s=(0.8, 0.8)))
    assert [entry_s(one) for one in visit.passes] == pytest.approx([0.8] * 4, abs=0.05)
    assert tla_map(visit).positions_m.tolist() == list(range(1, 10))
    noise = Channel("1", np.random.default_rng(0).normal(size=20000), 5000.0)
    assert entry_s(Pass("001", (noise,))) is None
