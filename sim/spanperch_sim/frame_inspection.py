"""A whole simulated visit to a frame: the ground shakes every base alike, along the bridge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError, require_between
from spanperch_core.frame import PAPER_FRAME, Frame, pier_points
from spanperch_core.frame_evidence import PierState
from spanperch_core.frame_plan import SHORTEST_RECORD_S
from spanperch_core.location import Configuration
from spanperch_core.piers import FRAME_RATE_HZ, state_losses
from spanperch_core.plan import MAX_PERCH_S
from spanperch_core.recording import SAMPLE_RATE_HZ, Channel, Pass, Recording, pass_name
from spanperch_sim.conditions import Range
from spanperch_sim.frame import FrameModes, FrameStructure, frame_modes
from spanperch_sim.sensor import Accelerometer, SensorGrade

GROUND_M_S2 = 0.05  # root mean square, white up to 50 Hz
_HIGHEST_MODE_HZ = 200.0
_SETTLING_TIME_CONSTANTS = 7
_LONGEST_SETTLING_S = 600.0
_PASS_INTERVAL_S = 400.0


@dataclass(frozen=True)
class FrameConditions:
    """The defaults are the pier paper's. `noise` is each channel's, as a share of its signal.

    With a `sensor`, channels are triaxial counts at 5 kHz; without, plain values at 100 Hz.
    A `_spread` is a uniform ± share. Footings are springs drawn evenly on a logarithmic scale.
    """

    noise: float = 1.0
    sensor: SensorGrade | None = None
    modulus_spread: float = 0.0
    damping: Range = (0.03, 0.03)
    damping_spread: float = 0.0  # from mode to mode
    deck_spread: float = 0.0  # of its modulus and its mass
    shear: Range = (0.0, 0.0)
    rocking_n_m_rad: Range | None = None
    sway_n_m: Range | None = None

    def draw_structure(
        self, frame: Frame, losses: Sequence[float], rng: np.random.Generator
    ) -> FrameStructure:
        spreads = np.array([self.modulus_spread, self.deck_spread, self.deck_spread])
        modulus, deck_modulus, deck_mass = 1 + spreads * rng.uniform(-1, 1, 3)
        shear = rng.uniform(*self.shear)
        rocking, sway = (
            1 / np.exp(rng.uniform(*np.log(springs))) if springs else 0.0
            for springs in (self.rocking_n_m_rad, self.sway_n_m)
        )
        return FrameStructure(
            frame,
            tuple(losses),
            modulus,
            deck_modulus,
            deck_mass,
            shear,
            float(shear > 0),
            (rocking,),
            (sway,),
        )


PAPER = FrameConditions()
_FIELD = FrameConditions(sensor=SensorGrade(), modulus_spread=0.05, damping=(0.02, 0.04))
_ASBUILT = replace(
    _FIELD,
    damping_spread=0.2,
    deck_spread=0.05,
    shear=(1.0, 2.0),
    rocking_n_m_rad=(1e11, 1e13),
    sway_n_m=(1e10, 1e12),
)
FRAME_CONDITIONS = {
    "paper": PAPER,
    "ideal": FrameConditions(noise=0.0),
    "field": _FIELD,
    "asbuilt": _ASBUILT,
}


def simulate_frame_inspection(
    frame: Frame = PAPER_FRAME,
    states: Sequence[PierState] = (),
    configurations: Sequence[Configuration] | None = None,
    record_s: float = 60.0,
    conditions: FrameConditions = PAPER,
    seed: int = 0,
) -> Recording:
    """One pass for each configuration; by default, one with a sensor at every point."""
    rng = np.random.default_rng(seed)
    structure = conditions.draw_structure(frame, state_losses(frame, states), rng)
    return simulate_frame_visit(structure, configurations, record_s, conditions, rng)


def simulate_frame_visit(
    structure: FrameStructure,
    configurations: Sequence[Configuration] | None,
    record_s: float,
    conditions: FrameConditions,
    rng: np.random.Generator,
) -> Recording:
    require_between("the length of a record", record_s, SHORTEST_RECORD_S, MAX_PERCH_S, "s")
    points = pier_points(structure.frame)
    configurations = configurations or [dict(enumerate(points, 1))]
    if strays := {str(at) for each in configurations for at in each.values()} - set(points):
        raise InputError(f"{min(strays)!r} is not a pier top or base of this frame")
    modes = audible(frame_modes(structure))
    scatter = 1 + conditions.damping_spread * rng.uniform(-1, 1, len(modes.frequencies_hz))
    damping_ratios = rng.uniform(*conditions.damping) * scatter
    passes = []
    for index, configuration in enumerate(configurations):
        motions = shaken_records(modes, damping_ratios, record_s, conditions.noise, rng)
        channels = []
        for drone in sorted(configuration):
            point = str(configuration[drone])
            motion = motions[points.index(point)].astype(np.float32)
            plain = Channel(
                str(drone), motion, FRAME_RATE_HZ, index * _PASS_INTERVAL_S, point=point
            )
            channels.append(_sensed(plain, conditions.sensor, rng) if conditions.sensor else plain)
        passes.append(Pass(pass_name(index), tuple(channels)))
    return Recording(tuple(passes), structure.frame, simulated=True)


def audible(modes: FrameModes) -> FrameModes:
    """Without the modes too high to matter below 50 Hz."""
    kept = modes.frequencies_hz < max(_HIGHEST_MODE_HZ, 2 * modes.frequencies_hz[0])
    return FrameModes(modes.frequencies_hz[kept], modes.residues[:, kept])


def shaken_records(
    modes: FrameModes,
    damping_ratios: Floats,
    record_s: float,
    noise: float,
    rng: np.random.Generator,
) -> Floats:
    """[point, sample] at 100 Hz, from a frame that was already shaking when the record began."""
    count = round(record_s * FRAME_RATE_HZ)
    lead = _settling_samples(modes, damping_ratios, FRAME_RATE_HZ)
    ground = rng.normal(0, GROUND_M_S2, lead + count)
    motions = respond_to_ground(modes, damping_ratios, ground, FRAME_RATE_HZ)[:, lead:]
    strengths = noise * motions.std(axis=1, keepdims=True)
    noisy: Floats = motions + strengths * rng.standard_normal(motions.shape)
    return noisy


def respond_to_ground(
    modes: FrameModes, damping_ratios: Floats, ground_m_s2: Floats, rate_hz: float
) -> Floats:
    """Absolute accelerations from rest, [point, sample]. Exact for a band-limited ground motion."""
    count = len(ground_m_s2)
    padded = fft.next_fast_len(count + _settling_samples(modes, damping_ratios, rate_hz), real=True)
    transfer = modes.transfer(fft.rfftfreq(padded, 1 / rate_hz), damping_ratios)
    motions: Floats = fft.irfft(transfer.T * fft.rfft(ground_m_s2, padded), padded)[:, :count]
    return motions


def _settling_samples(modes: FrameModes, damping_ratios: Floats, rate_hz: float) -> int:
    slowest_decay = float(np.min(2 * np.pi * modes.frequencies_hz * damping_ratios))
    return round(min(_SETTLING_TIME_CONSTANTS / slowest_decay, _LONGEST_SETTLING_S) * rate_hz)


def _sensed(plain: Channel, grade: SensorGrade, rng: np.random.Generator) -> Channel:
    """The same motion as a perched drone gives it, with its x axis roughly along the bridge."""
    sensor = Accelerometer.draw(grade, rng)
    axis = np.array([1.0, 0.0, 0.0]) - sensor.up[0] * sensor.up
    axis /= np.linalg.norm(axis)
    count = round(plain.duration_s * SAMPLE_RATE_HZ)
    at_hz = fft.rfftfreq(len(plain.samples), 1 / plain.rate_hz)
    spectrum = fft.rfft(plain.samples, norm="forward")
    spectrum *= np.exp(2j * np.pi * at_hz * sensor.clock_offset_s)
    along = fft.irfft(spectrum, count, norm="forward")
    # The sensor model gives gravity, bias and noise. Sway is at right angles to its vertical.
    at_rest = sensor.measure(np.zeros(count), rng)
    sway = np.rint(np.outer(along, sensor.gains * axis / grade.scale_m_s2))
    return replace(
        plain,
        samples=np.clip(at_rest + sway, -32768, 32767).astype(np.int16),
        rate_hz=SAMPLE_RATE_HZ,
        scale_m_s2=grade.scale_m_s2,
        axis=tuple(axis.tolist()),
    )
