"""The size, time and resource limits of grading."""

MB = 1024**2
GB = 1024**3

# A download that exceeds one of these is refused.
MAX_SUBMISSIONS = 2_000
MAX_UNPACKED_BYTES = 4 * GB

# A notebook that exceeds one of these is not graded.
MAX_NOTEBOOK_BYTES = 50 * MB
MAX_CELLS = 2_000

# A cell that exceeds one of these fails. The timeout is in seconds.
DEFAULT_CELL_TIMEOUT = 60
# This timeout applies where the course's configuration disables nbgrader's.
UNLIMITED_CELL_TIMEOUT = 3_600
MAX_MEMORY_BYTES = 2 * GB
MAX_PROCESSES = 64
MAX_WRITTEN_FILE_BYTES = 1 * GB

# Output beyond these is discarded.
MAX_CELL_TEXT_CHARACTERS = 20_000
MAX_CELL_OUTPUTS = 100
MAX_NOTEBOOK_IMAGE_BYTES = 16 * MB
