"""A rigid frame on piers."""
