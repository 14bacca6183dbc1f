"""The part of JSON Schema that the tools' output schemas and the format of cases use."""

from collections.abc import Iterator

from .patterns import Json, brief

TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
KEYWORDS = {"type", "enum", "anyOf", "items", "properties", "additionalProperties", "required"}


def violations(schema: Json, value: Json, where: str) -> Iterator[str]:
    for keyword in schema.keys() - KEYWORDS - {"description"}:
        yield f"the judge cannot check the keyword `{keyword}`"
    if "type" in schema and type(value) not in TYPES[schema["type"]]:
        yield f"{where} is {brief(value)}, not of type {schema['type']}"
    if value not in schema.get("enum", [value]):
        yield f"{where} is {brief(value)}, not one of {brief(schema['enum'])}"
    reasons = [next(violations(choice, value, where), "") for choice in schema.get("anyOf", [])]
    if reasons and all(reasons):
        yield "; or ".join(reasons)
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from violations(schema.get("items", {}), item, f"{where}[{index}]")
    if isinstance(value, dict):
        for key in schema.get("required", []):
            if key not in value:
                yield f"{where} lacks `{key}`"
        for key, item in value.items():
            inner = schema.get("properties", {}).get(key, schema.get("additionalProperties", {}))
            if inner is False:
                yield f"{where} has the unknown key `{key}`"
            else:
                yield from violations(inner, item, f"{where}.{key}")
