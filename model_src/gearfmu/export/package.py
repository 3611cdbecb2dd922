"""One FMU: what goes into it, and the archive."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from gearfmu import codegen, shell, slaves
from gearfmu.assembly.system import System
from gearfmu.export import compiler, description
from gearfmu.export.archive import zipped
from gearfmu.export.cache import digest
from gearfmu.export.documentation import documentation
from gearfmu.export.identity import Identity, file_stem
from gearfmu.export.platforms import PLATFORMS, Layout, platforms_of, universal_binary
from gearfmu.export.slave_packing import slave_resources
from gearfmu.export.traces import Case, trace_members


@dataclass(frozen=True)
class Package:
    """An FMU but for the slow work, which may run on any thread."""

    identity: Identity
    layout: Layout
    members: dict[str, bytes]
    c_source: str
    slave_source: str  # empty in a native FMU

    @classmethod
    def of(
        cls, system: System, target: str, layout: Layout, cases: Sequence[Case] = (), sources: bool = True
    ) -> "Package":
        interface = system.interface
        identity = Identity.of(interface.name, target, repr(interface), codegen.c_source(system))
        identity = replace(identity, has_sources=sources)
        members = {"modelDescription.xml": description.model_description(interface, identity)}
        names = [case.name for case in cases]
        members |= documentation(system.drivetrain, interface, identity, platforms_of(layout), names)
        members |= trace_members(cases, f"{file_stem(interface.name)}.fmu")
        if interface.terminals:
            members["terminalsAndIcons/terminalsAndIcons.xml"] = description.terminals(interface)
        if not identity.native:
            bridge = shell.bridge_source(system, identity.guid, identity.module)
            return cls(identity, layout, members, bridge, slaves.slave_source(system))
        source = shell.native_source(system, identity.guid, identity.fmi_version, identity.identifier)
        if sources:
            members[f"sources/{identity.identifier}.c"] = source.encode()
            members["sources/buildDescription.xml"] = description.build_description(identity)
        return cls(identity, layout, members, source, "")

    @property
    def key(self) -> str:
        """A hash of all that decides how the FMU behaves."""
        flags = (*compiler.model_flags(), *compiler.LIBRARY_FLAGS)
        return digest(repr(self.layout), self.c_source, self.slave_source, *flags, *self.members.values())

    def archive(self, workers: Executor) -> bytes:
        name = self.identity.identifier
        libraries = {
            platform: workers.submit(compiler.library, self.c_source, name, platform)
            for platform in platforms_of(self.layout)
        }
        members = dict(self.members)
        if self.slave_source:
            members |= workers.submit(slave_resources, self.slave_source, self.identity.module).result()
        for folder, platforms in self.layout.items():
            slices = [libraries[platform].result().read_bytes() for platform in platforms]
            binary = universal_binary(slices) if len(slices) > 1 else slices[0]
            members[f"binaries/{folder}/{name}{PLATFORMS[platforms[0]].suffix}"] = binary
        return zipped(members)
