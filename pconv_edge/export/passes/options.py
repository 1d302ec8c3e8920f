"""The choices that shape an artifact's graph."""

from enum import Enum

from pydantic import BaseModel

# Every pass, in the order in which they run. Each is the function of that name in the file of that name.
PASS_NAMES = (
    "fold_masks",
    "fold_batchnorm",
    "split_to_slices",
    "fold_input",
    "merge_pairs",
    "crop_kernels",
    "join_blades",
    "share_blades",
    "pair_columns",
    "split_crosses",
    "unpack_attention",
    "split_filters",
    "rejoin_slices",
    "delay_upsampling",
    "sum_concats",
    "detach_boxes",
)


class Reparam(str, Enum):
    auto = "auto"
    always = "always"
    never = "never"


class HeadChoice(str, Enum):
    auto = "auto"
    dense = "dense"
    sparse = "sparse"


class PassOptions(BaseModel, frozen=True):
    reparam: Reparam = Reparam.auto
    head: HeadChoice = HeadChoice.auto
    integers: bool = False  # a sparse head then also keeps the boxes in float, so auto always picks it
    without: tuple[str, ...] = ()  # the passes that do not pay on this engine
    skipped: tuple[str, ...] = ()  # those that --skip-pass names

    def why_left_out(self, name: str) -> str | None:
        if name in self.skipped:
            return "left out by --skip-pass"
        return "left out, as it does not pay on this engine" if name in self.without else None
