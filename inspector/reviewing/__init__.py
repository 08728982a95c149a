"""This package ranks the samples by how likely their labels are wrong. It only suspects, and changes nothing."""
