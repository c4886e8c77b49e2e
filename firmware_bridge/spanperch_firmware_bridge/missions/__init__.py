"""From a plan and a site to missions, their files, and their upload (docs/missions.md)."""
