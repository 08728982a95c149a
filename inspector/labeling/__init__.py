"""This package looks at a scan through a palette: labels, class coverage, statistics and open questions."""
