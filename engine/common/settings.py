"""Validated, immutable settings, and plain messages for the ones that are wrong."""

import difflib
import functools
import json
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, ValidationError, model_validator
from pydantic_core import ErrorDetails, core_schema

from engine.common.errors import InputError

Schema = dict[str, Any]


def one_of(names: Iterable[str]) -> GetPydanticSchema:
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(names)))


def stops(*values: float) -> Schema:
    """For a field whose slider stops at these values, rather than at those its range gives."""
    return {"stops": list(values)}


class Settings(BaseModel):
    """A field's title, description and range also drive the window's forms and the reference."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _freeze_lists(cls, values: Any) -> Any:
        if isinstance(values, dict):
            return {key: _frozen(value) for key, value in values.items()}
        return values

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(_explain(error.errors()[0], _root_schema(cls), values)) from None

    def changed(self, **changes: Any) -> Self:
        """A validated copy. (Pydantic's own `model_copy` would let any value in.)"""
        return self.parse({key: getattr(self, key) for key in self.model_fields_set} | changes)

    def has(self, key: str) -> bool:
        """Whether the key was given a value, rather than left at its default."""
        return key in self.model_fields_set

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        missing = {key: value for key, value in defaults.items() if not self.has(key)}
        return self.changed(**missing) if missing else self


@functools.cache
def field_schemas(kind: type[Settings]) -> Schema:
    return dict(_root_schema(kind)["properties"])


def _root_schema(kind: type[Settings]) -> Schema:
    """The schema of settings that can hold their own kind is only a reference, until followed."""
    schema = kind.model_json_schema()
    return schema | schema["$defs"][kind.__name__] if "$ref" in schema else schema


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def allowed_values(schema: Schema) -> str:
    """A JSON schema in words."""
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        return ", or ".join(map(allowed_values, options))
    if "const" in schema:
        return f'"{schema["const"]}"' if isinstance(schema["const"], str) else str(schema["const"])
    if "enum" in schema:
        return "one of " + ", ".join(
            each if each.isidentifier() else json.dumps(each) for each in schema["enum"]
        )
    bounds = {
        "minimum": "from",
        "exclusiveMinimum": "above",
        "maximum": "up to",
        "exclusiveMaximum": "to below",
    }
    limits = "".join(
        f" {word} {schema[key]:,.12g}" for key, word in bounds.items() if key in schema
    )
    match schema.get("type"):
        case "integer":
            return "a whole number" + limits
        case "number":
            return "a number" + limits
        case "boolean":
            return "true or false"
        case "string":
            return "text"
        case "array":
            most = schema.get("maxItems")
            count = f" of {most}" if most and most == schema.get("minItems") else ""
            count = count or (f" of at most {most:,}" if most else "")
            return f"a list{count}, each {allowed_values(schema['items'])}"
    return "a table"


def _explain(error: ErrorDetails, root: Schema, values: Mapping[str, Any]) -> str:
    keys, schema, value = _follow(error["loc"], root, values)
    key = ".".join(keys)
    match error["type"]:
        case "extra_forbidden":
            unknown, known = str(error["loc"][-1]), list(schema["properties"])
            guess = difflib.get_close_matches(unknown, known, n=1)
            hint = f" Did you mean {guess[0]}?" if guess else ""
            name = ".".join([*keys, unknown])
            return f"{name} is not a setting.{hint} The settings here are {', '.join(known)}."
        case "union_tag_invalid" | "union_tag_not_found":
            return f"{key}.kind must be one of {', '.join(schema['discriminator']['mapping'])}."
        case "missing":
            return f"{key} is missing. It must be {allowed_values(schema)}."
        case "value_error":
            return f"{key}: {error['ctx']['error']}" if key else str(error["ctx"]["error"])
    shown = repr(value)
    shown = shown if len(shown) < 60 else shown[:57] + "..."
    return f"{key} cannot be {shown}. It must be {allowed_values(schema)}."


def _follow(path: Iterable[str | int], root: Schema, value: Any) -> tuple[list[str], Schema, Any]:
    """Walk an error's location as far as it names keys that the user could have written."""
    keys: list[str] = []
    schema = root
    for part in path:
        if part in schema.get("properties", ()):
            schema, value = schema["properties"][part], dict(value).get(part)
            keys.append(str(part))
        elif isinstance(part, int) and "items" in schema and isinstance(value, list | tuple):
            schema, value = schema["items"], value[part]
            keys.append(str(part))
        elif part in schema.get("discriminator", {}).get("mapping", ()):
            schema = {"$ref": schema["discriminator"]["mapping"][part]}
        else:
            break
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    return keys, schema, value
