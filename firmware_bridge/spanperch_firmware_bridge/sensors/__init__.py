"""Real sensors, and the way from their own rates to 5 kHz on the agent's clock."""
