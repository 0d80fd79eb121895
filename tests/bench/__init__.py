"""Times enad beside its peers. docs/internals/results.md has the method."""
