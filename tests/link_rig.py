"""Drones, radios and cables for the link's tests. Everything stays on loopback."""

import contextlib
import os
import random
import select
import socket
import subprocess
import sys
import threading
import time

import h5py
import numpy as np

from spanperch.station.recorder import PassOrder, Recorder
from spanperch.station.simulated_drone import SimulatedClock
from spanperch_core.files import journal_path
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.recording import Pass, Recording
from spanperch_firmware_bridge.agent import Agent, run_agents
from spanperch_firmware_bridge.endpoint import Endpoint
from spanperch_firmware_bridge.sources import Run, SampleSource
from spanperch_firmware_bridge.wire import BLOCK_NS, BLOCK_SAMPLES, SAMPLE_NS

ANY_PORT = "udpin:127.0.0.1:0"
KEY = bytes(range(1, 33))


def wait_for(condition, seconds=30):
    give_up_at = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up_at, "timed out"
        time.sleep(0.01)
    return value


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def numbered(first, count, salt=0):
    """Samples that say their own number in x and y, so that any stretch can be checked."""
    index = np.arange(first, first + count, dtype=np.uint32)
    scrambled = (index + np.uint32(salt)) * np.uint32(2654435761) >> 16
    return np.stack([index, index >> 16, scrambled], axis=1).astype(np.uint16).view(np.int16)


def first_number(samples):
    low, high = samples[0, :2].view(np.uint16).tolist()
    return low | high << 16


def assert_whole(channel, salt=0, count=None):
    assert not len(channel.gaps)
    expected = numbered(first_number(channel.samples), count or len(channel.samples), salt)
    np.testing.assert_array_equal(channel.samples, expected)


class NumberedSource(SampleSource):
    """In real time. It never gives the samples in `lost`."""

    simulated = True
    ended = False
    scale_m_s2 = 0.001
    sensor_rate_hz = 5000.0
    sampling_sd_s = 0.0

    def __init__(self, clock, salt=0, lost=range(0)):
        self.origin = clock.now_ns() // BLOCK_NS * BLOCK_SAMPLES
        self.given = 0
        self.lost = lost
        self._clock = clock
        self._salt = salt

    def read(self):
        first, self.given = self.given, self._clock.now_ns() // SAMPLE_NS - self.origin
        stretches = (
            (first, min(self.given, self.lost.start)),
            (max(first, self.lost.stop), self.given),
        )
        return [
            Run(self.origin + low, numbered(low, high - low, self._salt))
            for low, high in stretches
            if high > low
        ]


@contextlib.contextmanager
def in_thread(work):
    stop = threading.Event()
    thread = threading.Thread(target=work, args=(stop,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def drone(*links, system_id=1, salt=0, key=None, clock=None, source=None, **options):
    clock = clock or SimulatedClock(1e-6)
    with Endpoint(links, key) as endpoint:
        source = source or NumberedSource(clock, salt)
        agent = Agent(endpoint, system_id, source, clock=clock, **options)
        with in_thread(lambda stop: run_agents(endpoint, [agent], stop)):
            yield agent


def to(station):
    return f"udpout:127.0.0.1:{station.udp_port}"


class Recorded(dict):
    """Channels by name, once the `recording` block has ended."""


@contextlib.contextmanager
def recording(station, path, seconds):
    result = Recorded()
    with Recorder(path, Recording(())) as recorder:
        result.pass_recorder = station.record(
            recorder, PassOrder(Pass("001", ()), seconds, everyone=True)
        )
        try:
            yield result
            assert result.pass_recorder.done.wait(seconds + 60)
        finally:
            station.abandon(result.pass_recorder)
    result.update({c.name: c for c in read_recording(path).passes[0].channels})


def split_frames(data):
    while data:
        length = data[1] + (12 + 13 * (data[2] & 1) if data[0] == 0xFD else 8)
        yield data[:length]
        data = data[length:]


class Radio:
    """A UDP relay that loses, repeats and delays single frames, both ways.

    With a `baud`, it queues what fits in a small buffer and drops the rest, as an autopilot does.
    """

    def __init__(self, port, loss=0.0, duplicates=0.0, delayed=0.0, one_way=False, baud=None):
        self.cut_until = 0.0
        self.dropped = 0
        self.baud = baud
        self._station = ("127.0.0.1", port)
        self._faults = (loss, duplicates, delayed)
        self._one_way = one_way
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.link = f"udpout:127.0.0.1:{self._socket.getsockname()[1]}"

    def __enter__(self):
        self._running = in_thread(self._relay)
        self._running.__enter__()
        return self

    def __exit__(self, *error):
        self._running.__exit__(*error)
        self._socket.close()

    def _relay(self, stop):
        rng = random.Random(0)
        loss, duplicates, delayed = self._faults
        air, queue, free_at = None, [], [0.0, 0.0]
        while not stop.is_set():
            if select.select([self._socket], [], [], 0.005)[0]:
                data, sender = self._socket.recvfrom(65536)
                upwards = sender == self._station
                air = air if upwards else sender
                for frame in split_frames(data):
                    now = time.monotonic()
                    if rng.random() < loss or now < self.cut_until or (upwards and self._one_way):
                        self.dropped += 1
                        continue
                    if self.baud:
                        if (free_at[upwards] - now) * self.baud / 10 + len(frame) > 1024:
                            self.dropped += 1
                            continue
                        now = max(free_at[upwards], now) + len(frame) * 10 / self.baud
                        free_at[upwards] = now
                    for _ in range(1 + (rng.random() < duplicates)):
                        due = now + (rng.random() < delayed) * rng.uniform(0, 0.3)
                        queue.append((due, frame, air if upwards else self._station))
            now = time.monotonic()
            for _, frame, address in (entry for entry in queue if entry[0] <= now):
                self._socket.sendto(frame, address)
            queue = [entry for entry in queue if entry[0] > now]


@contextlib.contextmanager
def cable(folder, corrupt=lambda data: data):
    """Two pseudo-terminals joined like a null modem, under names that outlast a replug."""
    import tty

    pairs = [os.openpty() for _ in range(2)]
    names = [folder / "air", folder / "ground"]
    for (master, slave), name in zip(pairs, names, strict=True):
        tty.setraw(slave)
        os.set_blocking(master, False)
        name.symlink_to(os.ttyname(slave))
    air, ground = (master for master, _ in pairs)

    def copy(stop):
        while not stop.is_set():
            for end in select.select([air, ground], [], [], 0.01)[0]:
                with contextlib.suppress(BlockingIOError):
                    data = os.read(end, 4096)
                    os.write(*((ground, corrupt(data)) if end == air else (air, data)))

    try:
        with in_thread(copy):
            yield [str(name) for name in names]
    finally:
        for name, pair in zip(names, pairs, strict=True):
            name.unlink()
            for descriptor in pair:
                os.close(descriptor)


@contextlib.contextmanager
def process(*words, **options):
    child = subprocess.Popen(list(map(str, words)), stderr=subprocess.PIPE, text=True, **options)
    with child:
        try:
            yield child
        finally:
            child.kill()


def spanperch(*words, **options):
    return process(sys.executable, "-m", "spanperch", *words, **options)


def read_until(child, words):
    said = ""
    while words not in said:
        line = child.stderr.readline()
        assert line, said
        said += line


def kill_while_recording(path, after_s):
    """kill -9 `record`, run `recover`, and return how many seconds plain h5py finds lacking."""
    port, clock = free_port(), SimulatedClock(1e-6)
    with spanperch("record", "--link", f"udpin:127.0.0.1:{port}", "-o", path) as record:
        read_until(record, "Listening")
        source = NumberedSource(clock)
        with drone(f"udpout:127.0.0.1:{port}", clock=clock, source=source):
            wait_for(lambda: journal_path(path).stat().st_size > 2000)
            time.sleep(after_s)
            record.kill()
            taken = clock.now_ns() // SAMPLE_NS - source.origin
    with spanperch("recover", path, stdout=subprocess.DEVNULL) as recover:
        assert recover.wait(60) == 0
    with h5py.File(path) as file:
        dataset = file["passes/001/1"]
        assert "gaps" not in dataset.attrs
        np.testing.assert_array_equal(dataset, numbered(0, len(dataset)))
        return (taken - len(dataset)) / 5000
