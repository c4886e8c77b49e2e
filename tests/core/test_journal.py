import io
import json
import os
import random
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from link_rig import numbered
from spanperch.records.opening import open_recording
from spanperch_core.errors import InputError
from spanperch_core.files import journal_path
from spanperch_core.girder import PAPER_GIRDER
from spanperch_core.journal import SAMPLES_HEAD, JournalWriter, Kind, encode_record, read_records
from spanperch_core.journal_reader import JournalContents
from spanperch_core.journal_recovery import SET_ASIDE, finish, recover
from spanperch_core.recording import Channel, Pass, Recording
from spanperch_core.vehicle import Vehicle

ABOUT = Recording((), PAPER_GIRDER, Vehicle(), simulated=True, attributes={"note": "橋 <b>"})
CHANNEL = Channel("1", numbered(0, 0), 5000.0, 0.5, 0.001, 2.0, clock_sd_s=1e-4)


def start(path, name="001", attributes=None, **options):
    writer = JournalWriter(path, ABOUT, **options)
    add_pass(writer, 0, name, attributes)
    return writer


def add_pass(writer, number, name, attributes=None):
    writer.describe_pass(Pass(name, (), -1, attributes or {}))
    writer.describe_channel(number, name, CHANNEL, 0)
    for first in range(0, 400, 40):
        writer.add_samples(number, first, numbered(first, 40).tobytes())
        writer.flush()


def die(writer):
    writer.stop()
    writer.file.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "visit.h5"


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    path = tmp_path_factory.mktemp("journal") / "a.h5"
    die(start(path))
    return journal_path(path).read_bytes()


def assert_only_true_samples(channel):
    first = round((channel.start_s - 0.5) * 5000)
    real = ~channel.is_filler()
    np.testing.assert_array_equal(channel.samples[real], numbered(first, len(real))[real])


def test_a_finished_journal_is_a_version_1_recording(path):
    assert finish(start(path))
    assert list(path.parent.iterdir()) == [path]
    with h5py.File(path) as file:
        np.testing.assert_array_equal(file["passes/001/1"], numbered(0, 400))
        assert file["passes/001"].attrs["direction"] == -1
    recording = open_recording(path)
    assert (recording.bridge, recording.vehicle) == (ABOUT.bridge, ABOUT.vehicle)
    assert recording.simulated
    assert recording.attributes["note"] == "橋 <b>"
    assert recording.passes[0].channels[0].clock_sd_s == 1e-4


@given(
    st.lists(st.tuples(st.integers(0, 300), st.integers(1, 50)), min_size=1), st.integers(0, 400)
)
def test_pieces_in_any_order_give_their_samples_and_gaps_elsewhere(journal, pieces, length):
    kinds = dict(read_records(io.BytesIO(journal)))
    channel = json.dumps(json.loads(kinds[Kind.CHANNEL]) | {"length": length}).encode()
    data = encode_record(Kind.CHANNEL, channel)
    present = np.zeros(max(length, *(first + count for first, count in pieces)), bool)
    for first, count in pieces:
        samples = SAMPLES_HEAD.pack(0, first) + numbered(first, count).tobytes()
        data += encode_record(Kind.SAMPLES, samples)
        present[first : first + count] = True
    [channel] = JournalContents(io.BytesIO(data)).load().passes[0].channels
    np.testing.assert_array_equal(channel.is_filler(), ~present[present.argmax() :])
    assert_only_true_samples(channel)


def test_every_truncation_keeps_every_whole_record(journal):
    record_bytes = len(encode_record(Kind.SAMPLES, bytes(SAMPLES_HEAD.size + 240)))
    for lost in range(0, 9 * record_bytes, 7):
        contents = JournalContents(io.BytesIO(journal[: len(journal) - lost]))
        [channel] = contents.load().passes[0].channels
        assert not contents.damaged
        np.testing.assert_array_equal(
            channel.samples, numbered(0, 400 + -lost // record_bytes * 40)
        )


def test_a_flipped_byte_costs_one_record_and_the_journal_is_kept(path, journal):
    damaged = bytearray(journal)
    damaged[-1000] ^= 1
    journal_path(path).write_bytes(damaged)
    [channel] = open_recording(path).passes[0].channels
    assert channel.is_filler().sum() == 40
    assert_only_true_samples(channel)
    assert (path.parent / "visit-damaged.bin").read_bytes() == damaged


def test_fuzzed_journals_never_crash_or_invent_samples(journal):
    rng = random.Random(0)
    for _ in range(500):
        data = bytearray(journal)
        for _ in range(rng.randrange(1, 6)):
            at = rng.randrange(len(data))
            junk = rng.choice(
                [rng.randbytes(rng.randrange(30)), b"SPJ1" * 20, journal[at // 2 : at]]
            )
            data[at : at + rng.randrange(40)] = junk
        for one in JournalContents(io.BytesIO(data)).load().passes:
            assert_only_true_samples(one.channels[0])


def test_fuzzed_records_with_good_checksums_are_recovered_or_refused(tmp_path, journal):
    rng = random.Random(0)
    odd = [None, -1, 2**70, 1e308, float("nan"), "", "a/b", "\0", "\ud800", [], [[1]], {}, True]
    outcomes = set()
    for count in range(150):
        records = list(read_records(io.BytesIO(journal)))
        index = rng.randrange(4)
        kind, payload = records[index]
        if kind == Kind.SAMPLES:
            payload = SAMPLES_HEAD.pack(0, rng.getrandbits(64) | 1 << 40) + payload[12:]
        else:
            values = place = json.loads(payload)
            while isinstance(place[key := rng.choice(list(place))], dict) and place[key]:
                place = place[key]
            place[key] = rng.choice(odd)
            payload = json.dumps(values).encode()
        records[index] = kind, payload
        path = tmp_path / f"{count}.h5"
        journal_path(path).write_bytes(b"".join(encode_record(*record) for record in records))
        try:
            outcomes.add(len(open_recording(path).passes))
        except InputError:
            outcomes.add("refused")
            assert journal_path(path).exists() or path.exists()
    assert outcomes == {1, "refused"}


def test_recovery_refuses_while_the_writer_lives(path):
    writer = start(path)
    with pytest.raises(InputError, match="still being recorded"):
        open_recording(path)
    with pytest.raises(InputError, match="unfinished"):
        JournalWriter(path, ABOUT, force=True)
    die(writer)
    assert len(open_recording(journal_path(path)).passes[0].channels[0].samples) == 400


@pytest.mark.parametrize("obstacle", ["read-only", "full"])
def test_opening_where_nothing_can_be_written_writes_nothing(path, journal, monkeypatch, obstacle):
    journal_path(path).write_bytes(journal)
    if obstacle == "full":
        usage = shutil.disk_usage(path.parent)._replace(free=100)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
        with pytest.raises(InputError, match=r"disk is full.*samples are safe"):
            recover(path)
    else:
        monkeypatch.setattr(os, "access", lambda *_: False)
    touched_ns = path.parent.stat().st_mtime_ns
    np.testing.assert_array_equal(
        open_recording(path).passes[0].channels[0].samples, numbered(0, 400)
    )
    assert path.parent.stat().st_mtime_ns == touched_ns
    assert journal_path(path).read_bytes() == journal


def test_recovery_overwrites_no_other_file_and_deletes_no_foreign_one(path, journal):
    path.write_text("mine")
    journal_path(path).write_bytes(journal)
    with pytest.raises(InputError, match="another file has taken"):
        recover(path)
    journal_path(path).write_text("somebody's diary, and not a journal of ours")
    with pytest.raises(InputError, match="not a Spanperch journal"):
        recover(path)
    assert path.read_text() == "mine"
    assert journal_path(path).exists()


def test_extending_keeps_earlier_passes_once_even_if_finishing_is_interrupted(path):
    writer = start(path)
    add_pass(writer, 1, "002", {SET_ASIDE: "clipped"})
    finish(writer)
    die(start(path, "003", extend=True))
    journal = journal_path(path).read_bytes()
    for _ in range(2):
        journal_path(path).write_bytes(journal)  # as if it died just before removing this
        assert [one.name for one in open_recording(path).passes] == ["001", "003"]
    with h5py.File(path) as file:
        assert file["set_aside/001"].attrs[SET_ASIDE] == "clipped"
        np.testing.assert_array_equal(file["set_aside/001/1"], numbered(0, 400))


def test_a_journal_with_no_samples_leaves_no_file(path):
    die(JournalWriter(path, replace(ABOUT, bridge=None)))
    with pytest.raises(InputError, match="before any sample"):
        open_recording(path)
    assert not list(path.parent.iterdir())
