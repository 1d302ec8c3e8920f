"""Pascal VOC XML."""

from pathlib import Path
from xml.etree import ElementTree

from pconv_edge.data.labels.rows import LARGEST_LABEL_FILE, Rows, as_rows, class_number, labelled_size, row_of
from pconv_edge.errors import InputError
from pconv_edge.storage import check_size


def read_voc(path: Path, image: Path, classes: list[str]) -> Rows:
    check_size(path, LARGEST_LABEL_FILE, "a label file")
    place, rows = "", []
    try:
        # Text that is not UTF-8 is mostly in the paths that a labelling tool records, and those are not used.
        root = ElementTree.fromstring(path.read_text("utf-8-sig", errors="replace").strip())
        if root.tag != "annotation":
            raise ValueError("its root element is not <annotation>, so it is not Pascal VOC")
        size = labelled_size(image, root.findtext("size/height"), root.findtext("size/width"))
        for number, target in enumerate(root.findall("object"), start=1):
            place = f", object {number}"
            if target.find("bndbox") is None and target.find("polygon") is None and target.find("robndbox") is None:
                continue  # as in SIRST-v2's background frames
            edges = [target.findtext(f"bndbox/{edge}") for edge in ("xmin", "ymin", "xmax", "ymax")]
            if not all(edges):
                raise ValueError("it needs a <bndbox> with xmin, ymin, xmax and ymax")
            x1, y1, x2, y2 = map(float, filter(None, edges))
            box = x1, y1, x2 + (x1 == x2), y2 + (y1 == y2)  # a target of one pixel
            rows.append(row_of(class_number(target.findtext("name", ""), classes), box, size))
    except (ElementTree.ParseError, ValueError, OverflowError) as problem:
        raise InputError(f"{path}{place}: {problem}. Correct the file or the dataset's YAML.") from None
    return as_rows(rows)
