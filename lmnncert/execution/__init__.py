"""Where and for how long the work runs."""
