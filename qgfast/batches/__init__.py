"""From what users pass to blocks of work: checks, parsing, windows and ranking."""
