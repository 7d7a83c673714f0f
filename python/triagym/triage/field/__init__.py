"""Field triage: vital signs, time, theatres, and the protocols that responders use."""
