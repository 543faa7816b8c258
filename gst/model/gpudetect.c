/* The gpudetect element.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gpudetect
 *
 * Finds objects with an ONNX model of the YOLO, YOLOX or DETR families, and passes the same frames
 * on with them. Elements with the same model and device share it, and its batches.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! gpudetect model=detr/ ! gpurectfill mode=outline ! \
 *   gpufontoverlay ! autovideosink
 * ```
 */

#include "observer.h"

#define DEFAULT_MAX_OBJECTS 300

G_DECLARE_FINAL_TYPE (GstGpuDetect, gst_gpu_detect, GST, GPU_DETECT, GstGpuObserver)

struct _GstGpuDetect
{
  GstGpuObserver parent;

  GstGpuDecoder decoder;
  gdouble iou_threshold;
  guint max_objects;

  /* The streaming thread's: the last answer that was asked for, and the frames that have had it. */
  GstGpuFindings *last;
  guint n_served;
};

G_DEFINE_TYPE (GstGpuDetect, gst_gpu_detect, GST_TYPE_GPU_OBSERVER)
GST_ELEMENT_REGISTER_DECLARE (gpudetect);
GST_ELEMENT_REGISTER_DEFINE (gpudetect, "gpudetect", GST_RANK_NONE, gst_gpu_detect_get_type ());

static void
gst_gpu_detect_forget (GstGpuObserver *observer)
{
  g_clear_pointer (&GST_GPU_DETECT (observer)->last, gst_gpu_findings_unref);
}

static void
gst_gpu_detect_plan (GstGpuObserver *observer, GstGpuFrame *frame, const GstVideoRectangle *visible)
{
  GstGpuDetect *self = GST_GPU_DETECT (observer);

  if (!self->last || self->n_served >= observer->interval) {
    gst_gpu_detect_forget (observer);
    self->last = gst_gpu_findings_ref (gst_gpu_frame_look_at (frame, visible).findings);
    self->n_served = 0;
    /* Whoever lowers it wants only the likeliest. */
    frame->too_many = self->max_objects >= DEFAULT_MAX_OBJECTS ? self->max_objects : 0;
  }
  self->n_served++;
  gst_gpu_frame_add_note (frame, (GstGpuNote){ self->last });
}

static gboolean
gst_gpu_detect_annotate (GstGpuFrame *frame, GError **error)
{
  const GPtrArray *objects = g_array_index (frame->notes, GstGpuNote, 0).findings->objects;

  if (frame->parts->len == 0)
    gst_gpu_buffer_set_objects_repeated (frame->buffer, TRUE);
  return gst_gpu_buffer_add_detections (
      frame->buffer, (GstGpuDetection *const *) objects->pdata, objects->len, frame->meta, error);
}

static void
gst_gpu_detect_class_init (GstGpuDetectClass *klass)
{
  static const gchar *const setting_names[] = { "decoder", "iou-threshold", "max-objects", NULL };
  GstGpuObserverClass *observer_class = &klass->parent_class;
  const GstGpuProperty table[] = {
    { GST_GPU_MEMBER (GstGpuDetect, decoder),
        g_param_spec_enum ("decoder", "Decoder",
            "How to read the model's outputs; auto goes by its metadata and their shapes",
            GST_TYPE_GPU_DECODER, GST_GPU_DECODER_AUTO, GST_GPU_PARAM_FLAGS) },
    { GST_GPU_MEMBER (GstGpuDetect, iou_threshold),
        g_param_spec_double ("iou-threshold", "IoU threshold",
            "Drop a box that overlaps a likelier one of its class by more than this; DETR and "
            "end-to-end models need none dropped",
            0, 1, 0.45, GST_GPU_PARAM_FLAGS) },
    { GST_GPU_MEMBER (GstGpuDetect, max_objects),
        g_param_spec_uint ("max-objects", "Most objects", "Keep only so many, the likeliest", 1,
            G_MAXINT, DEFAULT_MAX_OBJECTS, GST_GPU_PARAM_FLAGS) },
  };

  gst_gpu_properties_install (klass, 0, table, G_N_ELEMENTS (table));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "GPU object detector",
      "Filter/Analyzer/Video/Hardware", "Finds objects with an ONNX model, with ONNX Runtime",
      GST_GPU_AUTHORS);
  observer_class->task = GST_GPU_TASK_DETECT;
  observer_class->setting_names = setting_names;
  observer_class->plan = gst_gpu_detect_plan;
  observer_class->forget = gst_gpu_detect_forget;
  observer_class->annotate = gst_gpu_detect_annotate;
}

static void
gst_gpu_detect_init (GstGpuDetect *self)
{
}
