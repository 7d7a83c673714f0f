"""Every paper's experiment beside its published figure."""
