"""The parts of `peers.py`. Each row's module has `measure(seed)`, which yields its results."""
