"""Safety-culture surveys: domain scores, the paper's A3C classifier, and a short form."""
