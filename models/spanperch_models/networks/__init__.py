"""What the neural networks share: the WaveNet, and the training loop."""
