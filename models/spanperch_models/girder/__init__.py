"""Cracks in a simply supported girder (docs/girder-method.md)."""
