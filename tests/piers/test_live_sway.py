from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
from scipy.signal import correlate

from spanperch.kinds.frame.simulation import FrameSimulation
from spanperch.station.demo import Demo, DemoSettings
from spanperch_core.frame import PAPER_FRAME
from spanperch_core.vertical import measured_acceleration


def test_the_live_feed_of_a_frame_carries_the_sway_that_is_recorded(tmp_path):
    frame = replace(PAPER_FRAME, spans_m=(45, 45), pier_heights_m=(30,))
    demo = Demo(FrameSimulation((), 2, 6, frame), DemoSettings(speed=4), tmp_path / "demo.h5")
    chunks = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(demo.run)
        while not wait([running], 0.02).done:
            chunks += demo.feed.read()
    for channel in running.result().recording.passes[0].channels:
        seen = [chunk.acceleration_m_s2 for chunk in chunks if chunk.location.name == channel.point]
        live, kept = np.nan_to_num(np.concatenate(seen)), measured_acceleration(channel)
        # The vertical holds only the sensor's own noise, and would share nothing with the sway.
        assert correlate(live - live.mean(), kept).max() > 0.3 * kept @ kept
