"""Several runs or models side by side: races, sweeps and cross-validation."""
