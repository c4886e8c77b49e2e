"""What is kept beside the recordings: bridge folders, reviews and preferences. No Qt.

docs/bridge-folders.md gives the formats. Nothing here ever writes to a recording.
"""
