from tests.services.till import do, host, language, play, write_till

__all__ = ["do", "host", "language", "play", "write_till"]
