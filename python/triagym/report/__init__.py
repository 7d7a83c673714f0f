"""Paired statistics, charts and the HTML page."""
