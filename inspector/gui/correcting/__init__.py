"""These tools correct the mask in sight. The Inspect and the Review page share them."""
