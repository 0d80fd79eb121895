"""Calls the daemon through grpcio."""

import subprocess
import tempfile

import grpc
from google.protobuf import descriptor_pb2, message_factory

from .programs import PATIENCE_SECONDS
from .schema import pb

PLANNER = pb.DESCRIPTOR.services_by_name["Planner"]
# By the name of the call's field in Request.
METHODS = {
    field.name: method.name
    for field in pb.Request.DESCRIPTOR.fields
    for method in PLANNER.methods
    if field.message_type == method.input_type
}
HEALTH_CHECK = "/grpc.health.v1.Health/Check"
HEALTH_WATCH = "/grpc.health.v1.Health/Watch"
CHANNEL_OPTIONS = {
    "grpc.enable_http_proxy": 0,
    "grpc.max_receive_message_length": 16 << 20,
    # Otherwise channels to one address share a connection.
    "grpc.use_local_subchannel_pool": 1,
}


def compile_standard_messages():
    files = ["grpc/health/v1/health.proto", "grpc/reflection/v1/reflection.proto"]
    with tempfile.NamedTemporaryFile() as output:
        command = ["protoc", f"--descriptor_set_out={output.name}", *files]
        subprocess.run(command, cwd="/usr/share/grpc-proto", check=True)
        return message_factory.GetMessages(
            descriptor_pb2.FileDescriptorSet.FromString(output.read()).file
        )


STANDARD = compile_standard_messages()
HealthRequest = STANDARD["grpc.health.v1.HealthCheckRequest"]
HealthResponse = STANDARD["grpc.health.v1.HealthCheckResponse"]
ReflectionRequest = STANDARD["grpc.reflection.v1.ServerReflectionRequest"]
ReflectionResponse = STANDARD["grpc.reflection.v1.ServerReflectionResponse"]


def path(method):
    return f"/{PLANNER.full_name}/{method}"


def request_type(method):
    return getattr(pb, PLANNER.methods_by_name[method].input_type.name)


def response_type(method):
    return getattr(pb, PLANNER.methods_by_name[method].output_type.name)


class GrpcClient:
    """One connection. If the daemon has credentials, calls carry the token of `name`, or none."""

    def __init__(self, daemon, name="admin"):
        options = list(CHANNEL_OPTIONS.items())
        self._credentials = daemon.credentials
        if daemon.credentials:
            trust = grpc.ssl_channel_credentials(daemon.credentials.certificate.read_bytes())
            self.channel = grpc.secure_channel(daemon.address, trust, options)
        else:
            self.channel = grpc.insecure_channel(daemon.address, options)
        self.metadata = self.bearer(name) if daemon.credentials and name else ()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.channel.close()

    def bearer(self, name):
        return [("authorization", f"Bearer {self._credentials.token(name)}")]

    def stub(self, kind, method_path, response):
        """`kind` names a method of grpc.Channel, such as unary_unary."""
        return getattr(self.channel, kind)(
            method_path, lambda request: request.SerializeToString(), response.FromString
        )

    def start(self, method, message=None, /, options=None, **fields):
        """Returns a future or, for a stream, an iterator."""
        request = request_type(method)(**fields) if message is None else message
        options = {"metadata": self.metadata, "timeout": PATIENCE_SECONDS, **(options or {})}
        if method == "WatchInhibitions":
            return self.stub("unary_stream", path(method), response_type(method))(
                request, **options
            )
        stub = self.stub("unary_unary", path(method), response_type(method))
        return stub.future(request, **options)

    def call(self, method, message=None, /, options=None, **fields):
        return self.start(method, message, options, **fields).result()

    def health(self, service=""):
        check = self.stub("unary_unary", HEALTH_CHECK, HealthResponse)
        return check(HealthRequest(service=service), timeout=PATIENCE_SECONDS).status

    def watch_health(self, service=""):
        watch = self.stub("unary_stream", HEALTH_WATCH, HealthResponse)
        return watch(HealthRequest(service=service), timeout=PATIENCE_SECONDS)

    def reflect(self, *questions, version="v1"):
        """Each question is a dict of fields. They share one stream."""
        method = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
        requests = (ReflectionRequest(**question) for question in questions)
        stub = self.stub("stream_stream", method, ReflectionResponse)
        return list(stub(requests, metadata=self.metadata, timeout=PATIENCE_SECONDS))
