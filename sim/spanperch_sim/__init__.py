"""Physics that makes recordings: bridges, vehicles, roads and sensors."""
