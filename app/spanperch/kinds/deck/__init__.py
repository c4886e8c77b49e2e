"""A deck: a slab, perhaps on girders."""
