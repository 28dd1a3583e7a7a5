"""The output files: the grade sheet, the sheet for upload, the feedback pages and the summary."""
