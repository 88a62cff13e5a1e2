"""Bundle the tower's maps and sprites."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("modhost.tower")
