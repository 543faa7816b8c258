<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/bench">
    <file>peer_bytetrack.py</file>
    <file>peer_cvcuda.py</file>
    <file>peer_opencv_labels.py</file>
    <file>peer_pytorch.py</file>
  </gresource>
</gresources>
