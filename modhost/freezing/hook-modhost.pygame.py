"""Bundle the overlay's words."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("modhost.pygame")
