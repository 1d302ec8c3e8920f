"""What the user asked to export."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml

from pconv_edge import packages
from pconv_edge.artifacts.spec import ArtifactSpec, Interface, Precision
from pconv_edge.data.scale import Scale
from pconv_edge.data.yaml_file import read_yaml
from pconv_edge.errors import InputError
from pconv_edge.export.formats import CAPTURE_MODULES, DEFAULT_FORMATS, FORMATS, Format
from pconv_edge.export.passes.options import HeadChoice, PassOptions
from pconv_edge.export.targets import Target
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.models.files import check_is_checkpoint, source_files
from pconv_edge.storage import hash_file, hash_own_code, hash_values


@dataclass(frozen=True)
class ExportRequest:
    checkpoint: Path
    size: tuple[int, int] | None = None  # height and width; None for the training size
    formats: tuple[str, ...] | None = None  # None for the default ones that can be made here
    precisions: tuple[Precision, ...] = (Precision.fp32,)
    precisions_named: bool = True  # by the user; if not, one that cannot be made is only skipped
    preset: Target | None = None
    calib: Path | None = None
    max_drop: float = DEFAULT_MAX_DROP
    code: Path | None = None
    model_yaml: Path | None = None
    scale: Scale | None = None
    nms_free: bool = False
    gray: bool = False
    slim: bool = False  # a slim artifact is made beside each of the others
    drop_in: bool = False  # and a drop-in artifact beside each of those
    passes: PassOptions = field(default_factory=PassOptions)
    command: str | None = None  # the command line that repeats it

    def check(self) -> None:
        """Refuse at once what would otherwise fail after torch has loaded."""
        check_is_checkpoint(self.checkpoint)
        if self.code and not source_files(self.code):
            raise InputError(
                f"There is no Python source at {self.code}. Give --code a .py file, or a folder with some."
            )
        if self.model_yaml and not self.model_yaml.is_file():
            raise InputError(f"There is no file {self.model_yaml}. Give --model-yaml the YAML that built the model.")
        if self.model_yaml:
            read_yaml(self.model_yaml, yaml.SafeLoader)
        packages.require("open a checkpoint", packages.why_missing(CAPTURE_MODULES, "export"))

    def check_artifacts(self) -> None:
        unmade = set(self.precisions) - {precision for _, precision in self.pairs()}
        if not self.pairs() or (unmade and self.precisions_named):
            owners = [name for name, entry in FORMATS.items() if min(unmade) in entry.precisions]
            raise InputError(f"Only {', '.join(owners)} can be {min(unmade)}. Change --formats or --precisions.")
        if self.drop_in and not any(entry.has_drop_in for entry, _ in self.pairs()):
            owners = [name for name, entry in FORMATS.items() if entry.has_drop_in]
            raise InputError(f"Only {', '.join(owners)} can be drop-ins. Change --formats, or leave out --drop-in.")

    def pairs(self) -> list[tuple[Format, Precision]]:
        """Each format in each of the precisions that it has."""
        formats = [FORMATS[name] for name in self.formats or DEFAULT_FORMATS]
        unreal = self.preset.without if self.preset and not self.precisions_named else {}
        return [
            (entry, precision)
            for entry in formats
            for precision in self.precisions
            if precision in entry.precisions and precision not in unreal.get(entry.name, ())
        ]

    def artifacts(self, input_size: tuple[int, int]) -> list[ArtifactSpec]:
        """The size is known only once the checkpoint is open."""
        interfaces: list[Interface] = ["native", "dropin"] if self.drop_in else ["native"]
        return [
            ArtifactSpec(format=entry.name, precision=precision, slim=slim, interface=interface, input_size=input_size)
            for slim in dict.fromkeys([False, self.slim])
            for interface in interfaces
            for entry, precision in self.pairs()
            if interface == "native" or entry.has_drop_in
        ]

    def pass_options_for(self, spec: ArtifactSpec) -> PassOptions:
        entry, head = FORMATS[spec.format], self.passes.head
        scheme = entry.scheme_for(spec)
        is_for_accelerators = entry.source or (scheme and scheme.is_for_accelerators)
        if spec.interface == "dropin" or (head is HeadChoice.auto and is_for_accelerators):
            head = HeadChoice.dense
        without = entry.without + (scheme.without if scheme else ())
        return self.passes.model_copy(update={"head": head, "integers": scheme is not None, "without": without})

    def tools(self) -> dict[str, str]:
        return packages.versions(packages.PROJECT, *CAPTURE_MODULES, "ultralytics-opencv-headless")

    def companions_sha256(self) -> str | None:
        files = [*(source_files(self.code) if self.code else []), *filter(None, [self.model_yaml])]
        return hash_values([(path.name, hash_file(path)) for path in files]) if files else None

    def reference_key(self) -> str:
        checkpoint = self.checkpoint.name, hash_file(self.checkpoint), self.companions_sha256()
        return hash_values(checkpoint, self.size, self.scale, self.nms_free, self.gray, self.tools(), hash_own_code())
