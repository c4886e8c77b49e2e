"""Drone to station: wire format, links, clocks, missions and the onboard agent."""
