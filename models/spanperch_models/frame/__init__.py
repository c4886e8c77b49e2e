"""Pier damage on a rigid frame: encoded images and a CNN, checked by a fit of the frame itself."""
