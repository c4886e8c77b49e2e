"""The girder paper's own recipe, for comparison: its cases, its two networks and its study."""
