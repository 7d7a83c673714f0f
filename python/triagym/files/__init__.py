"""Reading users' tables and settings, and writing a run's folder."""
