"""The search for the witnesses that the kernel accepts or rejects."""
