"""The hand-written searches, and the tally to which every search reports."""
