"""The label formats of published infrared datasets. Each is read into YOLO-style rows."""
