"""Do the papers hold? The experiments that `elmlab reproduce` runs."""
