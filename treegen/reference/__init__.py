"""What a brain decides: a plain walk of the IR, which every other stage is checked against."""
