"""Models other than the optimum: an early iterate of the descent, and maps of low rank."""
