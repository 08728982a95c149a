"""This package is the frame around the pages: the main window, its menus and its bars."""
