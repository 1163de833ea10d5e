"""Questions about a brain that need more than one decision: tests, proofs and differences."""
