"""What passes to and from a learning management system: hand-ins, sheets and feedback.

`system.py` is the interface, and each system that `systems.py` lists is one small module.
"""
