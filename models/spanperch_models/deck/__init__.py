"""Multi-girder, tee, box and slab decks (docs/decks.md)."""
