"""One module for each subcommand, named after it (`import_` for a Python keyword).

A module's docstring is its help. It defines `add_arguments(parser)` and `run(arguments)`, and
imports anything slow inside `run`, since every module here is loaded for `--help`.
"""
