"""Every other package builds on these small modules. They know nothing of datasets on disk."""
