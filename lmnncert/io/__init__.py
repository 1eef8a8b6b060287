"""Writing and reading runs and proofs."""
