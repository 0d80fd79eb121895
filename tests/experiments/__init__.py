"""The paper's experiments, simulated and run through the daemon. See docs/internals/results.md."""
