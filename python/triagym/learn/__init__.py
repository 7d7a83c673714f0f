"""Trainers for any Gymnasium vector environment, and running many jobs."""
