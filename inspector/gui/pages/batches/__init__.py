"""The Batches page shows whether a DataLoader would crash, and what it would feed the model."""
