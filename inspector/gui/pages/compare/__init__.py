"""The Predictions tab holds predicted masks, or another mask set, against the labels."""
