"""Each page of the window has a package here."""
