channels: 1
names:
- target
train: images/train
val: images/test
