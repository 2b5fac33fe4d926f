"""Formula, design matrix and the least-squares core."""
