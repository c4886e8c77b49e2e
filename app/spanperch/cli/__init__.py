"""The `spanperch` command."""
