"""Exact rewrites of the captured graph, one a file. `options` lists them, and `manager` runs them.

A pass edits the graph in place. It returns how many places it rewrote, and a sentence that says what it did or why
it did nothing.
"""
