"""The girder paper's study as a folder: running it, and its tables and figures (docs/study.md)."""
