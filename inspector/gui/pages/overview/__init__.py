"""The Overview page: what is wrong with this dataset, and how are its classes and sizes spread?"""
