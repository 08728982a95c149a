"""The Batches page: will my DataLoader crash, or feed the model something else than I think?"""
