"""From a download to each student's stored files.

1. `archive` lists the files of a directory or zip file.
2. `layouts` groups them by sender, with the file-name grammar of each of the `platforms`.
3. `identity` resolves each sender to a student id, and `class_list` to lines of the platform's
   grade sheet. Both compare names with `names`.
4. `store` copies the files, and `attempts` decides which of a student's attempts counts.
"""
