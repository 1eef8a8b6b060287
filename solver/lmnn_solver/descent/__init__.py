"""Our own solver: projected subgradient descent, its targets, start and step sizes."""
