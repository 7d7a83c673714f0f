"""The Gymnasium faces of a simulation that is written once, for a batch."""
