"""How often the reward agrees with judgements of which of two imperfect rebuilds looks closer to its target."""
