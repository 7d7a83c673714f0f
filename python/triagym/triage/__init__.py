"""Mass-casualty triage, after Park and Cho (2023)."""
