"""Other people's files to a recording (docs/import.md).

`formats.open_source` describes a file as tables, whatever its format. `selection.select` applies
the user's `Mapping` to a table, and `convert.import_sources` streams the result to a recording.
"""
