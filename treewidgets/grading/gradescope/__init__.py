"""An autograder for Gradescope: `export` writes its zip, and `autograder` runs in its container."""
