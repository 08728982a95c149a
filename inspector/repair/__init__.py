"""This package gives the noisy pixels of a mask the classes that their neighborhood suggests."""

from inspector.repair.repairer import Repair, repair

__all__ = ["Repair", "repair"]
