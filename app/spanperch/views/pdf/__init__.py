"""The printed documents: the inspection report and the run sheet."""
