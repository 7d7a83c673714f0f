"""Mass-casualty triage: the paper's model, and the field model that goes past it."""
