"""Multi-girder, tee, box and slab decks (docs/deck-method.md)."""
