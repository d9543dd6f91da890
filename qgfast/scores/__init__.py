"""From log-odds to scores: arithmetic, calibration, and the columns beside a batch."""
