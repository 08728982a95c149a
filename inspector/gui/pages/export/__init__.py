"""The Export page shows what an export would write and what it would lose, and runs it."""
