from tests.loader.mod_forms import notes_of

__all__ = ["notes_of"]
