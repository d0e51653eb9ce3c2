"""From a specification to placed layers."""
