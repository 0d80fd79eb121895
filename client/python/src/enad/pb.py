"""The messages and enums of enad.proto.

They are built from descriptors, because protoc's Python code is tied to a range of protobuf
releases. The pool is private, so that a program may also load gRPC stubs of the same schema.
"""

from importlib import resources

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.internal import builder

_schema = resources.files("enad").joinpath("schema.binpb").read_bytes()
(_file,) = descriptor_pb2.FileDescriptorSet.FromString(_schema).file
_pool = descriptor_pool.DescriptorPool()
DESCRIPTOR = _pool.AddSerializedFile(_file.SerializeToString())
builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
