"""The Export page: what will I get, and what will it lose?"""
