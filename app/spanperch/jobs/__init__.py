"""Long work, and the processes or cluster that run it."""
