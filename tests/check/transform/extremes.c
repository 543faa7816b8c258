/* Ratios, rates and crops at the ends of their ranges.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scenario.h"

#define GREY 200

/* Whatever part of a flat picture is shown, borders of its colour keep it flat. */
static void
assert_flat_output (TestRig *rig, const char *ratio)
{
  TestVideo input = test_video ("GRAY8", 64, 48);

  test_rig_set_input_caps (rig,
      "video/x-raw,format=GRAY8,width=64,height=48,pixel-aspect-ratio=%s,framerate=%s", ratio,
      ratio);
  g_autoptr (GstBuffer) output = test_rig_process (rig, frame_of_bytes (&input, GREY));
  g_autoptr (TestImage) actual = test_rig_unpack (rig, output);
  g_autoptr (TestImage) expected = test_image_new_flat (&actual->video, GREY, GREY, GREY);
  test_assert_close (actual, expected);

  g_autoptr (GstCaps) caps = test_rig_output_caps (rig);
  int n = 0, d = 0;
  gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "pixel-aspect-ratio", &n, &d);
  test_assert (n > 0 && d > 0, "the output's pixels are %d/%d", n, d);
}

static void
test_ratios_and_crops (void)
{
  static const char *const ratios[] = { "2147483647/1", "1/2147483647", "2147483647/2147483646" };
  static const char *const sizes[] = { "width=100,height=3", "width=3,height=100" };
  static const char *const properties[] = {
    "",
    "fit=contain video-direction=90r",
    "fit=cover crop-fraction=0.01 method=lanczos",
    "crop=<-2147483648,-2147483648,1e300,1e300>",
    "crop=<63,47,2147483647,2147483647>",
  };

  for (gsize p = 0; p < G_N_ELEMENTS (properties); p++) {
    for (gsize s = 0; s < G_N_ELEMENTS (sizes); s++) {
      g_autoptr (TestRig) rig =
          test_rig_new ("gpuresize border-color=0xffc8c8c8 %s", properties[p]);

      test_rig_set_output_caps (rig, "video/x-raw,%s", sizes[s]);
      for (gsize r = 0; r < G_N_ELEMENTS (ratios); r++) {
        test_context ("%s to %s with %s", ratios[r], sizes[s], properties[p]);
        assert_flat_output (rig, ratios[r]);
      }
    }
  }
}

TEST_MAIN ({ "ratios-and-crops", test_ratios_and_crops, TEST_EACH_BACKEND })
