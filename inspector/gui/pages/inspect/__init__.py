"""The Inspect page: what is in my masks, and which class is each color?"""
