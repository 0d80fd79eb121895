"""enad.proto keeps to the usual protobuf style, and to what gRPC's dispatch relies on."""

import re

from harness import pb

FILE = pb.DESCRIPTOR
PASCAL_CASE = re.compile(r"([A-Z][a-z0-9]+)+")
SNAKE_CASE = re.compile(r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*")


def snake_case(name):
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def test_messages_are_in_pascal_case_and_their_fields_in_snake_case():
    for message in FILE.message_types_by_name.values():
        assert PASCAL_CASE.fullmatch(message.name), message.name
        for part in [*message.fields, *message.oneofs]:
            assert SNAKE_CASE.fullmatch(part.name), part.full_name


def test_lists_of_ids_are_named_so_that_json_gives_them_as_strings():
    for message in FILE.message_types_by_name.values():
        for field in message.fields:
            if field.type == field.TYPE_UINT64 and field.label == field.LABEL_REPEATED:
                assert field.name.split("_")[-1] in ("ids", "counts"), field.full_name


def test_enum_values_carry_their_type_and_zero_is_unspecified():
    for enum in FILE.enum_types_by_name.values():
        prefix = snake_case(enum.name).upper() + "_"
        assert PASCAL_CASE.fullmatch(enum.name), enum.name
        assert enum.values_by_number[0].name == prefix + "UNSPECIFIED"
        assert all(value.name.startswith(prefix) and value.name.isupper() for value in enum.values)


def test_each_method_has_messages_of_its_own_and_a_field_of_its_name_in_both_envelopes():
    methods = FILE.services_by_name["Planner"].methods
    calls = {field.name: field for field in pb.Request.DESCRIPTOR.oneofs_by_name["call"].fields}
    assert set(calls) == {snake_case(method.name) for method in methods}
    for method in methods:
        call = calls[snake_case(method.name)]
        result = pb.Response.DESCRIPTOR.fields_by_number[call.number]
        assert result.name == call.name
        assert call.message_type.name == method.input_type.name == f"{method.name}Request"
        assert result.message_type.name == method.output_type.name == f"{method.name}Response"
