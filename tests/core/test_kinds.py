import copy
import json
from dataclasses import replace

import h5py
import pytest
from pydantic import TypeAdapter

from findings import DAMAGED, INCONCLUSIVE, PIERS
from spanperch.kinds.options import Options
from spanperch.kinds.overview import Overview
from spanperch.kinds.planner import Planner
from spanperch.kinds.wording import Wording
from spanperch.records.stored_finding import StoredFinding
from spanperch.views.kinds.drawing import Drawing
from spanperch.views.kinds.form import Form
from spanperch.views.kinds.planting import Planting
from spanperch_core.bridge import KINDS, MODELLED_KINDS, implementation
from spanperch_core.errors import InputError, Phrase, in_window, phrase
from spanperch_core.finding import Finding
from spanperch_core.hdf5_reader import read_recording
from spanperch_core.hdf5_writer import write_recording
from spanperch_core.location import Location
from spanperch_models.method import Method
from spanperch_sim.frame_inspection import simulate_frame_inspection


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "interface", [Method, Overview, Planner, Options, Wording, Drawing, Form, Planting]
)
def test_every_kind_has_every_part(kind, interface):
    if interface in (Options, Wording, Planting) and kind not in MODELLED_KINDS:
        with pytest.raises(ModuleNotFoundError):
            implementation(interface, kind)
        return
    assert interface in implementation(interface, kind).__mro__[1:]


@pytest.mark.parametrize("place", [2.5, 0.0, (2.5, 1.0), "pier1-top"])
def test_a_location_is_the_same_once_written_as_json(place):
    location = Location.of(place)
    assert location and Location.of(json.loads(json.dumps(location.place))) == location


@pytest.mark.parametrize("finding", [DAMAGED, INCONCLUSIVE, PIERS, Finding("a", "inconclusive")])
def test_a_stored_finding_is_the_same_with_or_without_its_method_named(finding):
    adapter = TypeAdapter(StoredFinding)
    stored = json.loads(adapter.dump_json(finding))
    assert adapter.validate_python(stored) == finding
    # As 0.3 stored it: every key of every method, and no name.
    stored.pop("method", None)
    blank = dict.fromkeys(("damage", "wavenet", "piers", "cnn", "scenario", "crack_probability"))
    assert adapter.validate_python(blank | stored) == finding


def test_the_reader_gives_a_pass_its_facts(tmp_path):
    recording = simulate_frame_inspection(record_s=5)
    noted = replace(recording.passes[0], temperature_c=-3.0)
    write_recording(replace(recording, passes=(noted,)), path := tmp_path / "frame.h5")
    with h5py.File(path) as file:
        assert dict(file["passes/001"].attrs) == {"direction": 1, "temperature_c": -3}
    read = read_recording(path)
    assert (read.passes[0].excitation, read.temperature_c) == ("ground", -3)


def test_a_message_keeps_the_windows_words_through_wrapping_and_pickling():
    error = InputError(phrase(t"{1.5:.0f} rows; give {Phrase('--rate', 'a Rate')}"))
    wrapped = copy.deepcopy(InputError(phrase(t"a.csv: {error}")))
    assert str(wrapped) == "a.csv: 2 rows; give --rate"
    assert in_window(wrapped) == "a.csv: 2 rows; give a Rate"
