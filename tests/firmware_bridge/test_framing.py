import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v10 import ardupilotmega as version_1

from link_rig import KEY
from spanperch_core.errors import InputError
from spanperch_firmware_bridge import signing, wire
from spanperch_firmware_bridge.framing import FrameParser, Sender, mavlink
from spanperch_firmware_bridge.signing import Signer


def sample_frames(count, signer=None):
    """Counts near zero, whose high bytes are often a start marker."""
    rng, sender = np.random.default_rng(0), Sender(1, wire.AGENT_COMPONENT)
    frames = []
    for block in range(count):
        counts = rng.normal(-300, 300, (40, 3)).astype("<i2").tobytes()
        frame = sender.frame(*wire.pack(wire.Samples(7, block, False, counts)), bool(signer))
        frames.append(signer.sign(frame, 0) if signer else frame)
    return frames


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("fault", ["lost", "flipped"])
def test_one_bad_byte_costs_at_most_two_frames(signed, fault):
    frames = sample_frames(8, Signer(KEY) if signed else None)
    line = b"".join(frames)
    for at in range(len(frames[0]), 3 * len(frames[0])):
        for bit in range(8) if fault == "flipped" else [None]:
            bad = b"" if bit is None else bytes([line[at] ^ 1 << bit])
            heard = FrameParser().push(line[:at] + bad + line[at + 1 :])
            checker = Signer(KEY)
            good = [frame.raw for frame in heard if not signed or checker.accepts(frame)]
            assert len(good) >= len(frames) - 2
            assert set(good) <= set(frames)


@given(st.lists(st.integers(1, 400), min_size=1))
def test_frames_do_not_depend_on_how_bytes_arrive(sizes):
    frames = sample_frames(6)
    line, parser, heard = b"".join(frames), FrameParser(), []
    for size in [*sizes, len(line)]:
        heard += parser.push(line[:size])
        line = line[size:]
    assert [frame.raw for frame in heard] == frames


def test_pymavlink_reads_and_verifies_our_frames():
    theirs = mavlink.MAVLink(None)
    theirs.signing.secret_key = KEY
    messages = theirs.parse_buffer(b"".join(sample_frames(3, Signer(KEY))))
    assert [(m.get_type(), m.message_type, m.get_signed()) for m in messages] == 3 * [
        ("V2_EXTENSION", wire.Samples.TYPE, True)
    ]


def test_we_read_pymavlinks_frames_in_both_versions_and_verify_its_signature():
    old, new = version_1.MAVLink(None, 4, 1), mavlink.MAVLink(None, 5, 1)
    new.signing.secret_key, new.signing.sign_outgoing = KEY, True
    new.signing.timestamp = 2**46
    line = b"".join(mav.timesync_encode(0, 99).pack(mav) for mav in (old, new, old))
    frames, signer = FrameParser().push(line), Signer(KEY)
    assert [(f.system_id, f.decode().ts1, signer.accepts(f)) for f in frames] == [
        (4, 99, False),
        (5, 99, True),
        (4, 99, False),
    ]


@pytest.mark.parametrize("zeros", [1, 6, 239, 240])
def test_a_payload_that_ends_in_zeros_comes_back_whole(zeros):
    sent = wire.Samples(0, 0, False, (b"\x01" * 240)[: 240 - zeros].ljust(240, b"\0"))
    raw = Sender(1, 1).frame(*wire.pack(sent))
    assert len(raw) <= 266 - zeros
    assert wire.unpack(FrameParser().push(raw)[0]) == sent


def test_signed_frames_are_accepted_once_in_any_order_and_not_when_stale(monkeypatch):
    frames = FrameParser().push(b"".join(sample_frames(4, Signer(KEY))))
    signer = Signer(KEY)
    assert [signer.accepts(frames[k]) for k in (2, 0, 2, 1, 0)] == [True, True, False, True, False]
    assert not Signer(KEY[::-1]).accepts(frames[3])
    later = signing.time.monotonic() + signing.FRESH_S + 1
    monkeypatch.setattr(signing.time, "monotonic", lambda: later)
    assert not signer.accepts(frames[3])


def test_a_drone_with_no_date_catches_up_with_the_station(monkeypatch):
    station = Signer(KEY)
    with monkeypatch.context() as patch:
        patch.setattr(signing.time, "time", lambda: 0.0)
        drone = Signer(KEY)

    def frame_from(signer):
        return FrameParser().push(sample_frames(1, signer)[0])[0]

    assert not station.accepts(frame_from(drone))
    assert drone.accepts(frame_from(station))
    assert station.accepts(frame_from(drone))


@pytest.mark.parametrize("text", [b"", b"zz" * 32, b"ab" * 31, b"00" * 32, b"\xff" * 64])
def test_a_bad_key_is_refused_without_being_shown(text):
    with pytest.raises(InputError, match=r"^here: not a Spanperch key[^:]*$"):
        signing.parse_key(text, "here")


def test_fuzzed_bytes_neither_crash_the_parser_nor_pile_up():
    rng, parser = random.Random(0), FrameParser()
    frames, sender = sample_frames(20), Sender(1, 1)
    message_ids = list(mavlink.mavlink_map)
    decoded = 0
    tracemalloc.start()
    for _ in range(1500):
        valid = sender.frame(rng.choice(message_ids), rng.randbytes(rng.randrange(256)))
        junk = (rng.randbytes(200), b"\xfd\xfe"[rng.randrange(2) :] * 40, rng.choice(frames), valid)
        data = bytearray(rng.choice(junk))
        for _ in range(rng.randrange(2)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        for frame in parser.push(bytes(data[: rng.choice([None, rng.randrange(300)])])):
            wire.unpack(frame)
            decoded += frame.decode().id == frame.message_id
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert decoded > 200
    assert peak_bytes < 200_000


@given(st.integers(0, 2**45), st.integers(-(2**31), 2**31 - 1))
def test_block_numbers_unwrap(near, offset):
    assert wire.unwrap((near + offset) % wire.WRAP, near) == near + offset


def test_the_documented_example_is_what_we_send(request):
    command = wire.Command(stream=0x11223344, number=1, order=wire.Order.PERCH, position_m=2.5)
    raw = Sender(wire.STATION_SYSTEM, wire.STATION_COMPONENT).frame(*wire.pack(command, 3))
    page = (request.config.rootpath / "docs/wire-format.md").read_text(encoding="utf-8")
    assert raw.hex(" ") in page
