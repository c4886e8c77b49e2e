"""Fit the bundled networks to one bridge, vehicle and plan (docs/training.md).

The calibrated bridge only makes training examples. No verdict rests on it, so nothing that a
calibration gets wrong can hide damage from the physics fit.
"""
