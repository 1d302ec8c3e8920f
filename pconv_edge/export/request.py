"""What the user asked to export."""

from dataclasses import dataclass, field
from pathlib import Path

import yaml

from pconv_edge import packages
from pconv_edge.data.scale import Scale
from pconv_edge.data.yaml_file import read_yaml
from pconv_edge.errors import InputError
from pconv_edge.export.formats import CAPTURE_MODULES, CPU_FORMATS, FORMATS, Format
from pconv_edge.export.options import Head, Rewrites
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP
from pconv_edge.models.files import check_is_checkpoint, source_files
from pconv_edge.runtimes.output_folder import TargetDevice
from pconv_edge.storage import hash_file, hash_own_code, hash_values


@dataclass(frozen=True)
class ExportRequest:
    checkpoint: Path
    size: tuple[int, int] | None = None  # height and width; None for the training size
    formats: tuple[str, ...] | None = None  # None for those for CPUs that can be made here
    precisions: tuple[str, ...] = ("fp32",)
    precisions_named: bool = True  # by the user; if not, one that cannot be made is only skipped
    commands: dict[str, str] = field(default_factory=dict)  # see Target
    target: TargetDevice | None = None
    calib: Path | None = None
    max_drop: float = DEFAULT_MAX_DROP
    code: Path | None = None
    model_yaml: Path | None = None
    scale: Scale | None = None
    nms_free: bool = False
    gray: bool = False
    rewrites: Rewrites = field(default_factory=Rewrites)
    command: str | None = None  # as it was typed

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
        unmade = set(self.precisions) - {precision for _, precision in self.artifacts()}
        if not self.artifacts() or (unmade and self.precisions_named):
            owners = [name for name, entry in FORMATS.items() if min(unmade) in entry.precisions]
            raise InputError(f"Only {', '.join(owners)} can be {min(unmade)}. Change --formats or --precisions.")

    def artifacts(self) -> list[tuple[Format, str]]:
        """Each format in each of the precisions that it has."""
        formats = [FORMATS[name] for name in self.formats or CPU_FORMATS]
        return [
            (entry, precision) for entry in formats for precision in self.precisions if precision in entry.precisions
        ]

    def rewrites_for(self, entry: Format, precision: str = "fp32") -> Rewrites:
        scheme, head = entry.schemes.get(precision), self.rewrites.head
        if head is Head.auto and (entry.source or (scheme and scheme.is_for_accelerators)):
            head = Head.dense
        without = self.rewrites.without + entry.without + (scheme.without if scheme else ())
        return Rewrites(reparam=self.rewrites.reparam, head=head, integers=scheme is not None, without=without)

    def tools(self) -> dict[str, str]:
        return packages.versions(packages.PROJECT, *CAPTURE_MODULES, "ultralytics-opencv-headless")

    def companions_sha256(self) -> str | None:
        files = [*(source_files(self.code) if self.code else []), *filter(None, [self.model_yaml])]
        return hash_values([(path.name, hash_file(path)) for path in files]) if files else None

    def reference_key(self) -> str:
        checkpoint = self.checkpoint.name, hash_file(self.checkpoint), self.companions_sha256()
        return hash_values(checkpoint, self.size, self.scale, self.nms_free, self.gray, self.tools(), hash_own_code())
