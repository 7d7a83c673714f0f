"""Imports ML-Agents' generated `*_pb2` modules, which current protobuf refuses to run.

Each one holds its schema as a serialized descriptor. We build the module from that, as current protoc would.
"""

import ast
import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.internal import builder

from triagym.bridge.install import install_mlagents

_PACKAGE = "mlagents_envs.communicator_objects."


class _DescriptorImporter(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not (fullname.startswith(_PACKAGE) and fullname.endswith("_pb2")):
            return None
        found = PathFinder.find_spec(fullname, path)
        return found and ModuleSpec(fullname, self, origin=found.origin)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        serialized = _serialized_descriptor(Path(module.__spec__.origin))
        for dependency in descriptor_pb2.FileDescriptorProto.FromString(serialized).dependency:
            importlib.import_module(dependency.removesuffix(".proto").replace("/", ".") + "_pb2")
        descriptor = descriptor_pool.Default().AddSerializedFile(serialized)
        vars(module)["DESCRIPTOR"] = descriptor
        builder.BuildMessageAndEnumDescriptors(descriptor, vars(module))
        builder.BuildTopDescriptorsAndMessages(descriptor, module.__name__, vars(module))


def _serialized_descriptor(source: Path) -> bytes:
    nodes = ast.walk(ast.parse(source.read_bytes()))
    value = next(node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "serialized_pb")
    if isinstance(value, ast.Call):  # older protoc wrote _b("..."), meaning Latin-1
        return ast.literal_eval(value.args[0]).encode("latin-1")
    return ast.literal_eval(value)


def make_importable() -> None:
    """After this, `import mlagents_envs` works in this process."""
    if not any(isinstance(finder, _DescriptorImporter) for finder in sys.meta_path):
        sys.path.insert(0, str(install_mlagents()))
        sys.meta_path.insert(0, _DescriptorImporter())
