"""Everything around the learner: choosing inputs, declaring them, and judging the result."""
