<?xml version='1.0' encoding='utf-8'?>
<testsuites name="pconv-edge compare" tests="8" failures="4" errors="0" skipped="0">
  <testsuite name="pconv-edge compare" tests="8" failures="4" errors="0" skipped="0">
    <testcase classname="onnx-int8" name="p50 latency, ms">
      <failure type="fail" message="from 0.45 to 0.71, a ratio of 1.601 (1.186–2.162), where +5% is allowed" />
      <system-out>Before: 0.45; After: 0.71; Ratio (interval): 1.601 (1.186–2.162); Limit: +5%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="mAP50">
      <system-out>Before: 0.874; After: 0.873; Ratio (interval): 0.999; Limit: -1%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="mAP50-95">
      <failure type="fail" message="from 0.516 to 0.497, a ratio of 0.965, where -2% is allowed" />
      <system-out>Before: 0.516; After: 0.497; Ratio (interval): 0.965; Limit: -2%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="Pd">
      <failure type="fail" message="from 0.878 to 0.857, a ratio of 0.977, where -2% is allowed" />
      <system-out>Before: 0.878; After: 0.857; Ratio (interval): 0.977; Limit: -2%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="recall up to 16 px">
      <failure type="fail" message="from 0.860 to 0.837, a ratio of 0.973, where -2% is allowed" />
      <system-out>Before: 0.860; After: 0.837; Ratio (interval): 0.973; Limit: -2%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="false alarms per frame">
      <system-out>Before: 0.083; After: 0.083; Ratio (interval): 1.000; Limit: +10%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="peak memory, MB">
      <system-out>Before: 104; After: 106; Ratio (interval): 1.026; Limit: +10%</system-out>
    </testcase>
    <testcase classname="onnx-int8" name="model size, MB">
      <system-out>Before: 0.07; After: 0.06; Ratio (interval): 0.807; Limit: +5%</system-out>
    </testcase>
  </testsuite>
</testsuites>
