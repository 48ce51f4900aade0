"""Users' files as text, tables and cells, and downloads. Nothing here knows of video or labels."""
