"""The link's long demonstrations: a 10 s outage on a bad radio, and 100 kills of the recorder."""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from link_rig import (
    ANY_PORT,
    KEY,
    Radio,
    assert_whole,
    drone,
    kill_while_recording,
    recording,
    wait_for,
)
from spanperch.station.station import Station

KILLS = 100


def outage(folder):
    with (
        Station([ANY_PORT], KEY) as station,
        Radio(station.udp_port, loss=0.2, duplicates=0.1, delayed=0.1) as radio,
        drone(radio.link, key=KEY),
        recording(station, folder / "outage.h5", 15.0) as channels,
    ):
        wait_for(lambda: channels.pass_recorder.fraction > 0.2)
        radio.cut_until = time.monotonic() + 10
        time.sleep(10.5)
        [track] = channels.pass_recorder.tracks.values()
        wait_for(lambda: len(track.missing) < 50)
        caught_up_s = time.monotonic() - radio.cut_until
    assert_whole(channels["1"], count=75_000)
    print(
        f"20% loss, 10% duplicates, 10% delayed and a 10 s outage ({radio.dropped} frames lost): "
        f"75,000 samples bit for bit; caught up {caught_up_s:.1f} s after the outage"
    )


def kills(folder):
    rng = random.Random(0)
    lacking_s = [
        kill_while_recording(folder / f"{k}.h5", rng.uniform(0, 1.5)) for k in range(KILLS)
    ]
    print(
        f"{KILLS} kills: all open with plain h5py, bit for bit; lacking a median of "
        f"{statistics.median(lacking_s):.3f} s and at most {max(lacking_s):.3f} s"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        outage(Path(folder))
        kills(Path(folder))


if __name__ == "__main__":
    main()
