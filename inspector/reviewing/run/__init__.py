"""These parts of a review need torch. Only the torch process and a cluster's workers import them."""
