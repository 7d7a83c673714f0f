"""Hypothesis ranking: from a knowledge graph and comparisons to the best few."""
