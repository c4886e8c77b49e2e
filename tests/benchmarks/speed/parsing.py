"""Samples from bytes to arrays with checksums verified, beside pymavlink on the same datagrams."""

import numpy as np
from link_load import record_fleet
from pymavlink.dialects.v20 import ardupilotmega

from spanperch_firmware_bridge import wire
from spanperch_firmware_bridge.framing import FrameParser, Sender, heartbeat
from speed.results import Figure, Growth, Race
from speed.timing import cost, race

TITLE = "Samples from bytes to arrays, beside pymavlink"
TARGET = 2
RECORD_S = 4
# In a V2_EXTENSION frame, the samples follow the header, the envelope and the block's own numbers.
FIRST_BYTE = 10 + 5 + 9
BLOCK_BYTES = 6 * wire.BLOCK_SAMPLES


def datagrams(drones, seconds, frames_each, rng):
    """And the counts in them. Each drone also sends a heartbeat a second."""
    shape = (seconds * wire.BLOCKS_PER_S, drones, wire.BLOCK_SAMPLES, 3)
    counts = rng.normal((0, 0, 8192), rng.uniform(2, 300), shape).astype("<i2")
    senders = [Sender(drone + 1, wire.AGENT_COMPONENT) for drone in range(drones)]
    frames = []
    for block, drone in np.ndindex(shape[:2]):
        message = wire.Samples(drone, block, False, counts[block, drone].tobytes())
        frames.append(senders[drone].frame(*wire.pack(message)))
        if block % wire.BLOCKS_PER_S == 0:
            frames.append(senders[drone].frame(*heartbeat(ardupilotmega.MAV_TYPE_GENERIC)))
    starts = range(0, len(frames), frames_each)
    return [b"".join(frames[k : k + frames_each]) for k in starts], counts.reshape(-1, 3)


def as_array(blocks):
    return np.frombuffer(b"".join(blocks), "<i2").reshape(-1, 3)


def ours(received):
    parser = FrameParser()
    messages = (wire.unpack(frame) for data in received for frame in parser.push(data))
    return as_array([each.counts for each in messages if isinstance(each, wire.Samples)])


def theirs(received):
    """Slicing the frame is quicker than going through the list of numbers that pymavlink makes."""
    parser = ardupilotmega.MAVLink(None)
    return as_array(
        [
            message.get_msgbuf()[FIRST_BYTE:-2].ljust(BLOCK_BYTES, b"\0")
            for data in received
            for message in parser.parse_buffer(data)
            if message.id == wire.V2_EXTENSION and message.message_type == wire.Samples.TYPE
        ]
    )


def beside(name, drones, seconds, frames_each, rng):
    received, counts = datagrams(drones, seconds, frames_each, rng)
    (ours_s, one), (theirs_s, other) = race(lambda: ours(received), lambda: theirs(received))
    agree = np.array_equal(one, counts) and np.array_equal(other, counts)
    words = f"{name}{drones} drones for {seconds} s, in datagrams of {frames_each}"
    answers = f"Both give all {len(counts):,} samples, bit for bit"
    result = Race(words, "API", ours_s, theirs_s, TARGET, answers, agree)
    return result, cost(lambda: ours(received), ours_s)


def measure(seed):
    usual, large = (beside("", drones, 10, 5, np.random.default_rng(0)) for drones in (3, 30))
    rng = np.random.default_rng(seed)
    shape = rng.integers((2, 5, 1), (12, 20, 6)).tolist()
    yield from (usual[0], large[0], beside("Fresh: ", *shape, rng)[0])
    yield Growth("Bytes to arrays", 10, usual[1], large[1])
    loads = [record_fleet(RECORD_S, drones) for drones in (3, 30)]
    yield Growth("`spanperch record`", 10, *(load.cost for load in loads))
    for load in loads:
        yield Figure(
            f"`spanperch record` and `fleet` of {load.drones} drones",
            f"Started in {load.record_start_s:.1f} and {load.fleet_start_s:.1f} s; "
            f"{load.whole} channels whole",
            "3 s, and nothing lost",
            max(load.record_start_s, load.fleet_start_s) < 3 and load.whole == load.drones,
        )
