"""A ground station for bridge inspection with perching drones."""
