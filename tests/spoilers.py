"""Ways in which a pass goes wrong in the field. Each spoils the second pass's first sensor, or the
whole second pass, and is named by the kinds of fault that would be a fair report of it."""

from dataclasses import replace

import numpy as np
from scipy.signal import bilinear, istft, lfilter, stft

G = 9.80665


def with_pass(recording, change, index=1):
    passes = list(recording.passes)
    passes[index] = change(passes[index])
    return replace(recording, passes=tuple(passes))


def with_every_channel(recording, change, index=1):
    return with_pass(
        recording, lambda p: replace(p, channels=tuple(map(change, p.channels))), index
    )


def with_channel(recording, change):
    return with_pass(
        recording, lambda p: replace(p, channels=(change(p.channels[0]), *p.channels[1:]))
    )


def moved(channel, change):
    """Apply `change` to the motion about rest, in m/s²."""
    rest = channel.samples[:1000].mean(axis=0)
    motion = change((channel.samples - rest) * channel.scale_m_s2)
    counts = np.clip(np.rint(rest + motion / channel.scale_m_s2), -32768, 32767)
    return replace(channel, samples=counts.astype(np.int16))


def on_motion(change):
    return lambda recording, rng: with_channel(
        recording, lambda channel: moved(channel, lambda motion: change(motion, rng))
    )


def springy(motion, rng):
    omega = 2 * np.pi * rng.uniform(40, 250)
    mount = bilinear([0.1 * omega, omega**2], [1, 0.1 * omega, omega**2], 5000)
    # The mount shakes with the bridge, not with the sensor's own noise.
    spectra = stft(motion.T, nperseg=512)[2]
    bridge = istft(spectra * (np.abs(spectra) > 4 * np.median(np.abs(spectra))))[1].T[: len(motion)]
    return motion + lfilter(*mount, bridge, axis=0) - bridge


def rattling(motion, rng):
    return motion + 0.4 * np.abs(motion) * rng.normal(size=motion.shape)


def slipping(motion, rng):
    return motion + np.outer(np.arange(len(motion)) > len(motion) / 2, [0.05 * G, 0, 0])


def humming(motion, rng):
    turns = 2 * np.pi * rng.uniform(50, 180) * np.arange(len(motion)) / 5000
    return motion + rng.uniform(0.1, 1) * (np.sin(turns) + 0.4 * np.sin(2 * turns))[:, None]


def clipping(motion, rng):
    limit = rng.uniform(0.3, 0.7) * np.abs(motion).max()
    return np.clip(motion, -limit, limit)


def deaf(motion, rng):
    return rng.normal(0, 0.03, motion.shape)


def gap(recording, rng):
    def lose(channel):
        first = int(rng.integers(3000, len(channel.samples) - 2000))
        last = first + int(rng.integers(50, 1500))
        samples = channel.samples.copy()
        samples[first:last] = 0
        return replace(channel, samples=samples, gaps=np.array([[first, last]]))

    return with_channel(recording, lose)


def second_vehicle(recording, rng):
    late = int(rng.uniform(0.9, 1.5) * 5000)

    def echo(motion):
        return motion + 0.6 * np.pad(motion, ((late, 0), (0, 0)))[: len(motion)]

    return with_every_channel(recording, lambda channel: moved(channel, echo))


def on_channel(change):
    return lambda recording, rng: with_channel(recording, change)


def swapped(recording, rng):
    def swap(one):
        a, b, *rest = one.channels
        pair = replace(a, position_m=b.position_m), replace(b, position_m=a.position_m)
        return replace(one, channels=(*pair, *rest))

    return with_pass(recording, swap)


def from_the_wrong_end(recording, rng):
    def mirror(channel):
        return replace(channel, position_m=recording.bridge.span_m - channel.position_m)

    for index in range(len(recording.passes)):
        recording = with_every_channel(recording, mirror, index)
    return recording


SPOILERS = {
    "springy perch": (on_motion(springy), {"position", "loose perch", "rate", "unit"}),
    "rattling perch": (on_motion(rattling), {"loose perch"}),
    "slipping perch": (on_motion(slipping), {"loose perch"}),
    "rotor": (on_motion(humming), {"rotor"}),
    "clipping": (on_motion(clipping), {"clipping"}),
    "frozen sensor": (on_motion(lambda motion, rng: 0 * motion), {"dead"}),
    "deaf sensor": (on_motion(deaf), {"dead"}),
    "gap": (gap, {"gap"}),
    "second vehicle": (second_vehicle, {"second vehicle", "ring-down"}),
    "no vehicle": (
        lambda r, rng: with_every_channel(r, lambda c: moved(c, lambda motion: deaf(motion, rng))),
        {"no vehicle"},
    ),
    "wrong position": (
        on_channel(lambda c: replace(c, position_m=c.position_m - 1.5)),
        {"position"},
    ),
    "swapped drones": (swapped, {"position"}),
    "wrong direction": (
        lambda r, rng: with_pass(r, lambda p: replace(p, direction=-p.direction)),
        {"direction"},
    ),
    "positions from the wrong end": (from_the_wrong_end, {"direction"}),
    "wrong unit": (on_channel(lambda c: replace(c, scale_m_s2=c.scale_m_s2 / G)), {"unit"}),
    "one wrong rate": (on_channel(lambda c: replace(c, rate_hz=4800.0)), {"rate"}),
    "a pass's wrong rate": (
        lambda r, rng: with_every_channel(r, lambda c: replace(c, rate_hz=4000.0)),
        {"rate"},
    ),
}
