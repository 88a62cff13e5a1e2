"""The JSON Schema of `mod.toml`."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import NullableSchema

from modhost.cli.sdkgen.docstrings import NOTICE
from modhost.loader.manifests.manifest import Manifest


class TomlSchemaGenerator(GenerateJsonSchema):
    """A schema generator that writes no titles and no nulls."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # TOML has no null.


def manifest_schema() -> str:
    schema = Manifest.model_json_schema(
        ref_template="#/definitions/{model}", schema_generator=TomlSchemaGenerator
    )
    models, keys = schema.pop("$defs"), schema["properties"]
    for key in models["Setting"]["properties"].values():
        if key.get("default", ...) is None:
            del key["default"]

    # The loader fills in missing keys and expands short forms before the model sees them.
    del schema["required"]
    keys["version"]["type"] = ["string", "integer"]
    for key in keys.values():
        if key.get("type") == "array":
            key["type"] = ["array", "string"]
    bare_default = models["Setting"]["properties"]["default"]["anyOf"]
    setting = keys["settings"]["additionalProperties"]
    keys["settings"]["additionalProperties"] = {"anyOf": [setting, *bare_default]}

    # Draft 7 is the newest that the TOML editors read.
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "$comment": NOTICE}
    return json.dumps({**head, **schema, "definitions": models}, indent=2, sort_keys=True) + "\n"
