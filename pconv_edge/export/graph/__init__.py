"""The captured graph: capturing it, reading and editing its nodes, and counting its arithmetic."""
