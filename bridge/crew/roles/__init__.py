"""The planner, the builder, the critic and the arbiter, and the models behind them."""
