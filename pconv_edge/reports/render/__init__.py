"""How it is shown: in the terminal, or as HTML, Markdown, CSV or JUnit."""
