"""What may be claimed, and on what evidence: "ship", "pass" and "faster"."""
