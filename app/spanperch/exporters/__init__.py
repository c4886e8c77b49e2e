"""A recording to CSV, UFF or MATLAB, in m/s², with no resampling (docs/import.md)."""
