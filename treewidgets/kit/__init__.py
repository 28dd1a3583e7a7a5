"""Give a student a copy of the course and a configured JupyterLab, locally or on a JupyterHub."""
