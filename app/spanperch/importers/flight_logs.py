"""The accelerometers in PX4 ULog, ArduPilot BIN and MAVLink tlog files, in the airframe's axes."""

import io
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from spanperch.importers.source import Column, Table, array_reader
from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError

# Slower topics are status reports: a few samples, seconds apart.
_MIN_SHARE_OF_LONGEST = 0.1
_BATCH_SAMPLES = 32
_BATCH_ACCELEROMETER = 0
_ARDUPILOT = 3
_ULOG_NO_READING = 2**31 - 1
_LONGEST_FRAME_BYTES = 280


@dataclass(frozen=True)
class _Stream:
    """`rows` is [n, 4]: seconds, x, y and z."""

    name: str
    unit: str
    rows: Floats
    pause_s: float = np.inf


def read_ulog(path: Path) -> list[Table]:
    from pyulog import ULog

    with path.open("rb") as file, _hushed():
        log = ULog(file, ["sensor_combined", "sensor_accel", "sensor_accel_fifo"])
    topics = sorted(log.data_list, key=lambda topic: topic.name != "sensor_combined")
    return _tables([_ulog_stream(topic) for topic in topics], log.file_corruption)


def read_dataflash(path: Path) -> list[Table]:
    from pymavlink.DFReader import DFReader_binary

    class Reader(DFReader_binary):  # type: ignore[misc]
        # The indexer written in C prints a line for every bad byte, and cannot be hushed.
        init_arrays_fast = DFReader_binary.init_arrays

    rows: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
    batch, pauses_s = None, dict[str, float]()
    kinds = ["IMU", "IMU2", "IMU3", "ACC", "ACC1", "ACC2", "ACC3", "ISBH", "ISBD"]
    with _hushed() as complaints, closing(Reader(str(path))) as log:
        for message in _messages(log, kinds):
            kind = message.get_type()
            if kind == "ISBH":
                batch = message if message.type == _BATCH_ACCELEROMETER else None
            elif kind != "ISBD":
                fields = message.to_dict()
                time_us = fields.get("SampleUS") or fields.get(
                    "TimeUS", 1e3 * fields.get("TimeMS", 0)
                )
                name = f"{kind} {fields['I']}" if fields.get("I") else kind
                rows[name].extend((time_us / 1e6, message.AccX, message.AccY, message.AccZ))
            elif batch and batch.N == message.N:
                numbers = message.seqno * _BATCH_SAMPLES + np.arange(_BATCH_SAMPLES)
                times_s = batch.SampleUS / 1e6 + numbers / batch.smp_rate
                axes = np.array([message.x, message.y, message.z]) / batch.mul
                # The sampler rests between batches, so each is a pass, and none is half gaps.
                pauses_s[name := f"batch {batch.instance}"] = batch.smp_cnt / batch.smp_rate / 4
                rows[name].extend(np.vstack([times_s, axes]).T.ravel())
    streams = [
        _Stream(name, "m/s2", np.reshape(each, (-1, 4)), pauses_s.get(name, np.inf))
        for name, each in rows.items()
    ]
    return _tables(streams, complaints.count > 0)


def read_tlog(path: Path) -> list[Table]:
    rows: defaultdict[tuple[str, int, int], array[float]] = defaultdict(lambda: array("d"))
    ardupilots = set()
    kinds = ("RAW_IMU", "SCALED_IMU", "SCALED_IMU2", "SCALED_IMU3", "HIGHRES_IMU", "HEARTBEAT")
    for message in _tlog_messages(path, kinds):
        if message.get_type() != "HEARTBEAT":
            time_s = getattr(message, "time_usec", 1e3 * getattr(message, "time_boot_ms", 0)) / 1e6
            instance = message.id if "id" in message.fieldnames else 0
            key = message.get_type(), message.get_srcSystem(), instance
            rows[key].extend((time_s, message.xacc, message.yacc, message.zacc))
        elif message.autopilot == _ARDUPILOT:
            ardupilots.add(message.get_srcSystem())
    streams = []
    for (kind, system, instance), values in sorted(rows.items()):
        # MAVLink leaves RAW_IMU unscaled. ArduPilot sends milli-g in it.
        raw = kind == "RAW_IMU" and system not in ardupilots
        unit = "m/s2" if kind == "HIGHRES_IMU" else "counts" if raw else "mg"
        name = f"{kind} {system}" + (f".{instance}" if instance else "")
        streams.append(_Stream(name, unit, np.reshape(values, (-1, 4))))
    return _tables(streams, False)


class _Complaints(io.StringIO):
    count = 0

    def write(self, text: str) -> int:
        self.count += 1
        return len(text)


@contextmanager
def _hushed() -> Iterator[_Complaints]:
    """The log libraries print what they cannot read. One note says so instead."""
    complaints = _Complaints()
    with redirect_stdout(complaints), redirect_stderr(complaints):
        yield complaints


def _ulog_stream(topic: Any) -> _Stream:
    data = topic.data
    name = f"{topic.name} {topic.multi_id}" if topic.multi_id else topic.name
    times_s = data.get("timestamp_sample", data["timestamp"]) / 1e6
    if topic.name == "sensor_combined":
        axes = [data[f"accelerometer_m_s2[{axis}]"] for axis in range(3)]
        # The message bears the gyroscope's time.
        later_us = data.get("accelerometer_timestamp_relative", 0)
        times_s = np.where(later_us == _ULOG_NO_READING, np.nan, times_s + later_us / 1e6)
    elif topic.name == "sensor_accel":
        axes = [data[axis] for axis in "xyz"]
    else:
        # A message holds a burst, and is stamped with the time of its last sample.
        places = np.arange(sum(field.startswith("x[") for field in data))
        behind = data["samples"].astype(int)[:, None] - 1 - places
        bursts = [np.column_stack([data[f"{axis}[{k}]"] for k in places]) for axis in "xyz"]
        axes = [(burst * data["scale"][:, None])[behind >= 0] for burst in bursts]
        times_s = (times_s[:, None] - behind * data["dt"][:, None] / 1e6)[behind >= 0]
    return _Stream(name, "m/s2", np.column_stack([times_s, *axes]))


def _tlog_messages(path: Path, kinds: tuple[str, ...]) -> Iterator[Any]:
    """The parser steps over the log's own timestamps and bad frames, as it does over noise."""
    from spanperch_firmware_bridge.framing import FrameParser, mavlink

    wanted = {getattr(mavlink, f"MAVLINK_MSG_ID_{kind}") for kind in kinds}
    parser = FrameParser()
    with path.open("rb") as file:
        # The padding settles a false start near the end, which would hold back the last frames.
        for data in chain(iter(lambda: file.read(1 << 20), b""), [bytes(_LONGEST_FRAME_BYTES)]):
            yield from (frame.decode() for frame in parser.push(data) if frame.message_id in wanted)


def _messages(log: Any, kinds: list[str]) -> Iterator[Any]:
    while message := log.recv_match(type=kinds):
        yield message


def _tables(streams: list[_Stream], damaged: bool) -> list[Table]:
    if not streams:
        raise InputError("this log holds no accelerometer samples")
    longest = max(len(stream.rows) for stream in streams)
    clocks: dict[bytes, list[_Stream]] = {}
    for number, stream in enumerate(streams):
        if not number or len(stream.rows) >= _MIN_SHARE_OF_LONGEST * longest:
            clocks.setdefault(stream.rows[:, 0].tobytes(), []).append(stream)
    tables = []
    for members in clocks.values():
        columns = [
            Column(f"{s.name} {axis}", s.unit, sensor=s.name) for s in members for axis in "xyz"
        ]
        arrays = [members[0].rows[:, 0], *(axis for s in members for axis in s.rows.T[1:])]
        tables.append(
            Table(
                (Column("time", "s", "time"), *columns),
                array_reader(arrays),
                name=members[0].name,
                pause_s=members[0].pause_s,
                notes=("parts of the log are damaged, and were skipped",) if damaged else (),
            )
        )
    return tables
