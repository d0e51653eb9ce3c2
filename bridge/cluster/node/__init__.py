"""The service as one node: it answers gateways alone, and tells them how much room it has."""
