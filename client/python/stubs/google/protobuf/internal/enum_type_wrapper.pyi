from typing import Generic, TypeVar

_V = TypeVar("_V", bound=int)

class _EnumTypeWrapper(Generic[_V]):
    def Name(self, number: _V) -> str: ...
