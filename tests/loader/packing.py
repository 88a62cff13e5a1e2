"""Mods that say who they are, as files, folders and zips."""

import io
import zipfile


def lua(value='"hi"'):
    return f"function awake(mod)\n  mod.game:note({value})\nend\n"


def python(value='"hi"', imports=""):
    return f"{imports}\ndef awake(mod):\n    mod.game.note({value})\n"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo()
            entry.filename = name  # As it is, backslashes too.
            archive.writestr(entry, content, compression)
    return data.getvalue()


def fill(mods, files):
    for name, content in files.items():
        mods.write(name, content)


def states(host):
    return {id: record.state for id, record in host.mods.items()}
