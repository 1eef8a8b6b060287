"""Results as sentences and as pages."""
