import math
import os
import random
import struct
import sys
import time
import zlib

import numpy as np
import pytest

from link_rig import wait_for
from spanperch_core.errors import InputError
from spanperch_firmware_bridge.gnss_clock import pps_error_s
from spanperch_firmware_bridge.sensors.iio import IioSensor
from spanperch_firmware_bridge.sensors.resampled import Batch, ResampledSource
from spanperch_firmware_bridge.sensors.serial_stream import SerialSensor
from spanperch_firmware_bridge.timesync import ClockFit

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs pipes and pseudo-terminals")


class ScriptedSensor:
    """A 126 Hz tone in 10 ms batches, which arrive up to 0.3 ms late, and now and then 30 ms."""

    simulated, claimed_rate_hz, range_m_s2, latency_sd_s = False, 4000.0, 20.0, 1e-4

    def __init__(self, true_rate_hz, lost=(), restart_at=math.inf):
        self._script = (true_rate_hz, lost, restart_at)
        self._rng = np.random.default_rng(0)
        self._batch = 0

    def read(self):
        rate_hz, lost, restart_at = self._script
        first, self._batch = self._batch * 40, self._batch + 1
        times_s = 100 + np.arange(first, first + 40) / rate_hz
        late_s = self._rng.uniform(0, 3e-4) + 0.03 * (self._rng.random() < 0.1)
        values = np.repeat(np.sin(2 * np.pi * 126 * times_s)[:, None], 3, axis=1)
        first -= 40 * restart_at if self._batch > restart_at else 0
        return (
            [] if self._batch in lost else [Batch(first, values, int((times_s[-1] + late_s) * 1e9))]
        )


def stream(sensor, batches):
    source = ResampledSource(sensor)
    runs = [run for _ in range(batches) for run in source.read()]
    numbers = np.concatenate([run.first + np.arange(len(run.counts)) for run in runs])
    values = np.concatenate([run.counts[:, 0] for run in runs]) * source.scale_m_s2
    return source, numbers, values - np.sin(2 * np.pi * 126 * numbers / 5000)


@pytest.mark.parametrize("true_rate_hz", [4000.0, 3880.0, 3200.0, 4100.0])
def test_a_sensor_slower_or_faster_than_it_claims_still_gives_true_5_khz(true_rate_hz):
    source, numbers, errors = stream(ScriptedSensor(true_rate_hz), 800)
    assert source.sensor_rate_hz == pytest.approx(true_rate_hz, rel=2e-5)
    assert (np.diff(numbers) == 1).all()
    assert len(numbers) > 20_000
    assert np.abs(errors).max() < 2 * np.pi * 126 * 2 * source.sampling_sd_s


@pytest.mark.parametrize(
    ("fault", "gap_s"), [({"lost": range(400, 410)}, 0.1), ({"restart_at": 400}, 2.0)]
)
def test_lost_samples_and_a_restart_leave_a_gap_and_keep_time(fault, gap_s):
    _, numbers, errors = stream(ScriptedSensor(4000.0, **fault), 900)
    [skipped] = np.diff(numbers)[np.diff(numbers) != 1]
    assert gap_s <= skipped / 5000 < 1.1 * gap_s + 0.001
    assert np.abs(errors).max() < 0.08


@pytest.fixture
def iio(tmp_path):
    """Laid out as the kernel's ADXL355 driver does it: 20 bits, big-endian, in 32."""
    files = {"in_accel_sampling_frequency": "4000.000000", "in_accel_scale": "0.000038245"}
    files |= {"current_timestamp_clock": "realtime", "buffer/enable": "0", "buffer/length": "2"}
    types = dict.fromkeys(("accel_x", "accel_y", "accel_z"), "be:s20/32>>4")
    for index, (name, kind) in enumerate(
        (types | {"temp": "be:u12/16>>0", "timestamp": "le:s64/64>>0"}).items()
    ):
        for part, text in (
            ("en", "1" if name == "temp" else "0"),
            ("index", index),
            ("type", kind),
        ):
            files[f"scan_elements/in_{name}_{part}"] = text
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    os.mkfifo(tmp_path / "node")
    return tmp_path


@posix_only
def test_iio_scans_are_decoded_and_an_overrun_is_noticed(iio):
    sensor = IioSensor(iio, iio / "node")
    assert (iio / "current_timestamp_clock").read_text() == "monotonic\n"
    assert [(iio / f"scan_elements/in_{n}_en").read_text() for n in ("accel_y", "temp")] == [
        "1",
        "0",
    ]
    counts = (-(2**19), 2**19 - 1, -5)
    packed = b"".join(struct.pack(">I", 0xAB << 24 | (count % 2**20) << 4 | 7) for count in counts)
    scans = b"".join(
        packed + struct.pack("<4xq", 10**9 + k * 250_000) for k in (*range(500), *range(550, 650))
    )
    with (iio / "node").open("wb", buffering=0) as node:
        node.write(scans[:-5])
        first = sensor.read()
        node.write(scans[-5:])
        batches = first + sensor.read()
    sensor.close()
    assert [(b.first, len(b.values_m_s2)) for b in batches] == [(0, 500), (550, 76)]
    assert batches[0].by_ns == 10**9 + 499 * 250_000
    np.testing.assert_allclose(batches[1].values_m_s2[0], np.array(counts) * 0.000038245)
    assert sensor.range_m_s2 == pytest.approx(20.05, abs=0.01)
    assert (iio / "buffer/enable").read_text() == "0"


@posix_only
@pytest.mark.parametrize(
    ("rate_hz", "late", "lost"),
    [(4000, 0.005, 0), (4000, 0.3, 0), (4000, 0.005, 0.001), (3900, 0.05, 0.01), (2000, 0, 0)],
)
def test_late_stamps_cost_nothing_and_a_lost_sample_only_itself(iio, rate_hz, late, lost):
    """The ADXL355's driver has no FIFO, and stamps each sample in software."""
    rng, times_s = np.random.default_rng(0), 100 + np.arange(5 * rate_hz) / rate_hz
    stamps_s = times_s + rng.exponential(1e-5, len(times_s))
    stamps_s += (rng.random(len(times_s)) < late) * rng.choice([2e-4, 6e-4], len(times_s))
    scans = np.zeros(len(times_s), [("xyz", ">i4", 4), ("stamp", "<i8")])
    scans["xyz"] = np.rint(np.sin(2 * np.pi * 30 * times_s) / 0.000038245)[:, None] * 16
    scans["stamp"] = 1e9 * np.maximum.accumulate(stamps_s)
    source, runs = ResampledSource(sensor := IioSensor(iio, iio / "node")), []
    with (iio / "node").open("wb", buffering=0) as node:
        for some in np.array_split(scans[rng.random(len(scans)) >= lost], 125):
            node.write(some.tobytes())
            runs += source.read()
    sensor.close()
    numbers = np.concatenate([run.first + np.arange(len(run.counts)) for run in runs])
    values = np.concatenate([run.counts[:, 0] for run in runs]) * source.scale_m_s2
    assert len(numbers) == np.ptp(numbers) + 1 > 13_000
    assert np.std(values - np.sin(2 * np.pi * 30 * numbers / 5000)) < 0.003
    assert source.interpolated == pytest.approx(3 * rate_hz * lost, rel=0.5)
    assert ("runs at 2000 Hz, and claims 4000" in source.fault) == (rate_hz == 2000)


@posix_only
@pytest.mark.parametrize(
    ("name", "text"), [("in_accel_scale", "nan"), ("scan_elements/in_accel_x_type", "le:s40/32>>0")]
)
def test_an_unusable_iio_device_is_refused(iio, name, text):
    (iio / name).write_text(text)
    with pytest.raises(InputError, match="not a usable IIO accelerometer"):
        IioSensor(iio, iio / "node")


def packet(number, counts):
    """Written from the table in docs/hardware.md."""
    body = b"\xa5\x5a" + struct.pack("<BIff", len(counts), number % 2**32, 4000.0, 0.5)
    body += np.array(counts, "<i2").tobytes()
    return body + struct.pack("<I", zlib.crc32(body))


@posix_only
def test_the_serial_stream_survives_noise_and_its_counter_wrapping():
    master, slave = os.openpty()
    sensor = SerialSensor(os.ttyname(slave))
    packets = [packet(-8 + 4 * k, [[k, 0x5AA5, -1]] * 4) for k in range(6)]
    packets[3] = packets[3][:20] + packets[3][21:]
    line, batches = random.Random(0).randbytes(300) + b"".join(packets), []
    for at in range(0, len(line), 23):
        os.write(master, line[at : at + 23])
        batches += sensor.read()
    wait_for(lambda: batches.extend(sensor.read()) or len(batches) == 5)
    sensor.close(), os.close(master), os.close(slave)
    assert [b.first - batches[0].first for b in batches] == [0, 4, 8, 16, 20]
    assert batches[-1].values_m_s2.tolist() == [[2.5, 0x5AA5 / 2, -0.5]] * 4
    assert (sensor.claimed_rate_hz, sensor.range_m_s2) == (4000, 16384)


@posix_only
def test_serial_samples_are_stamped_as_they_arrive_and_not_as_they_are_read():
    master, slave = os.openpty()
    sensor = SerialSensor(os.ttyname(slave))
    os.write(master, packet(0, [[1, 2, 3]]))
    wait_for(lambda: sensor._arrivals)
    read_at_ns = time.monotonic_ns()
    [batch] = sensor.read()
    sensor.close(), os.close(master), os.close(slave)
    assert batch.by_ns < read_at_ns


@pytest.mark.parametrize(
    ("source", "leap", "expected_s"),
    [
        ("PPS", "Normal", 23e-6),
        ("192.0.2.1", "Normal", math.nan),
        ("PPS", "Not synchronised", math.nan),
    ],
)
def test_only_a_pulse_per_second_counts_as_gnss_time(source, leap, expected_s):
    line = f"50505300,{source},1,1788459803.0,-0.000002,0,0,19.8,0,0,0.000002,0.00002,16,{leap}"
    assert pps_error_s(line) == pytest.approx(expected_s, nan_ok=True)
    assert math.isnan(pps_error_s("506 Cannot talk to daemon\n"))


def test_timesync_finds_drift_and_its_uncertainty_covers_its_error():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(30):
        drift, offset_ns = rng.normal(0, 30e-6), int(rng.integers(10**15))
        floors_s = 2e-3 * rng.dirichlet([1, 1])  # the two directions differ

        def agent_ns(station_ns, drift=drift, offset_ns=offset_ns):
            return offset_ns + station_ns + round(station_ns * drift)

        fit = ClockFit(agent_ns(0), 5 * 10**7)
        for sent_ns in range(0, 120 * 10**9, 4 * 10**8):
            up_ns, down_ns = ((floors_s + rng.exponential(2e-3, 2)) * 1e9).astype(int).tolist()
            fit.note_exchange(sent_ns, agent_ns(sent_ns + up_ns), sent_ns + up_ns + down_ns)
        assert fit.drift == pytest.approx(drift, abs=8e-6)
        assert fit.agent_ns(fit.station_ns(agent_ns(sent_ns))) == pytest.approx(
            agent_ns(sent_ns), abs=5
        )
        ratios.append((fit.station_ns(agent_ns(sent_ns)) - sent_ns) / 1e9 / fit.sd_s(sent_ns))
    assert 0.5 < np.sqrt(np.mean(np.square(ratios))) < 1.2


@pytest.mark.parametrize("slept_s", [2, 3600])
def test_a_laptops_sleep_is_not_taken_for_drift(slept_s):
    fit = ClockFit(0, 0)
    for sent_ns in range(0, 60 * 10**9, 4 * 10**8):
        agent_ns = sent_ns + 10**6 + slept_s * 10**9 * (sent_ns > 40 * 10**9)
        fit.note_exchange(sent_ns, agent_ns, sent_ns + 2 * 10**6)
    assert fit.drift == pytest.approx(0, abs=1e-6)
    assert fit.station_ns(agent_ns) == pytest.approx(sent_ns + 10**6, abs=1e4)


@posix_only
def test_an_iio_device_that_cannot_be_opened_is_left_as_it_was(iio):
    with pytest.raises(InputError, match="not a usable"):
        IioSensor(iio, iio / "absent")
    assert (iio / "buffer/enable").read_text() == "0\n"
