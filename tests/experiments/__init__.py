"""The paper's experiments, simulated and run through the daemon. docs/paper.md has the method."""
