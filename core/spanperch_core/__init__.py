"""The nouns, the leapfrog plan, the recording format and signal basics."""
