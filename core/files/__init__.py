"""Reading and writing: worksheets, tables, printouts and reports."""
