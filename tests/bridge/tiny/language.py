from modhost.bridge.languages import Language

LANGUAGE = Language("tiny", "Tiny", "modhost.tiny.runtime:TinyRuntime", ".tiny")
