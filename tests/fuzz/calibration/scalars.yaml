%YAML:1.0
Camera.type: "PinHole"
Camera.width: 640
Camera.height: 480
Camera1.fx: 612.5
Camera1.fy: 610.0
Camera1.cx: 318.25
Camera1.cy: 241.75
Camera1.k1: -0.28
Camera1.k2: 0.09
Camera1.p1: 0.0005
Camera1.p2: -3.0e-05
right:
  intrinsics: {fx: 600, fy: 601, cx: 320, cy: 240}
  distortion: {model: equidistant, k1: 0.1, k2: 0, k3: 0, k4: 0.01}
