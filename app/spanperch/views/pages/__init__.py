"""The window's pages, one for each step of the inspector's day. Each is built when first shown."""
